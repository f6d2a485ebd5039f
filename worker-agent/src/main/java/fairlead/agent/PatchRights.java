package fairlead.agent;

import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.KubeClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The kinds of job that the agent's account may patch. The role of an earlier release, or of a custom kind, may not. */
final class PatchRights {
    private static final Duration ASK_AGAIN = Duration.ofSeconds(30);

    private final KubeClient kube;
    private final Set<ResourceType> granted = new HashSet<>();
    private final Set<ResourceType> denied = new HashSet<>();
    private final Map<ResourceType, Instant> askedAt = new HashMap<>();
    private int unanswered;

    PatchRights(KubeClient kube) {
        this.kube = kube;
    }

    /** Asks about each of these that is not known to be granted, and has not been asked about lately. */
    void review(Collection<ResourceType> types, Instant now) {
        for (ResourceType type : types) {
            if (!granted.contains(type)
                    && !now.isBefore(askedAt.getOrDefault(type, Instant.MIN).plus(ASK_AGAIN))) {
                askedAt.put(type, now);
                unanswered++;
                kube.send(Permissions.review("patch", type)).onSuccess(reply -> answered(type, reply));
            }
        }
    }

    /** The worker has refused a patch, so the right may have been taken away. */
    void doubt(ResourceType type) {
        granted.remove(type);
    }

    boolean isSettled() {
        return unanswered == 0;
    }

    Set<ResourceType> granted() {
        return Set.copyOf(granted);
    }

    List<String> deniedAmong(List<ResourceType> types) {
        return types.stream()
                .filter(denied::contains)
                .map(ResourceType::qualifiedPlural)
                .toList();
    }

    private void answered(ResourceType type, Reply reply) {
        unanswered--;
        if (!(reply instanceof Reply.Ok ok)) {
            return;
        }
        if (ok.body().at("/status/allowed").asBoolean(false)) {
            granted.add(type);
            denied.remove(type);
        } else {
            denied.add(type);
        }
    }
}
