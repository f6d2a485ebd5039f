package fairlead.agent.core.cluster;

import fairlead.agent.limits.Timeouts;
import fairlead.api.kube.AccessReview;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The kinds of job that the agent's account may patch. The role of an earlier release, or of a custom kind, may lack the right. */
public final class PatchRights {
    private final Set<ResourceType> answered = new HashSet<>();
    private final Set<ResourceType> granted = new HashSet<>();
    private final Set<ResourceType> denied = new HashSet<>();
    private final Map<ResourceType, Instant> nextReview = new HashMap<>();

    /** The reviews that are due. Each must be answered through {@link #reviewed}. */
    public List<AccessReview> takeReviews(List<ResourceType> types, Instant now) {
        List<AccessReview> due = new ArrayList<>();
        for (ResourceType type : types) {
            if (!granted.contains(type) && !now.isBefore(nextReview.getOrDefault(type, now))) {
                nextReview.put(type, Instant.MAX);
                due.add(new AccessReview("patch", type, AccessReview.ANYWHERE));
            }
        }
        return due;
    }

    public void reviewed(ResourceType type, Reply reply, Instant now) {
        if (reply.isTransient()) {
            nextReview.put(type, now.plus(Timeouts.RETRY_ACCESS_REVIEW));
            return;
        }
        answered.add(type);
        nextReview.put(type, now.plus(Timeouts.RECHECK_PATCH_RIGHT));
        if (AccessReview.isDenied(reply)) {
            denied.add(type);
        } else if (reply instanceof Reply.Ok) {
            granted.add(type);
            denied.remove(type);
        }
    }

    /** A forbidden patch may mean that the right was taken away, so it has to be reviewed again. */
    public void noteReply(Request request, Reply reply) {
        if (request.verb() == Request.Verb.PATCH && reply instanceof Reply.Refused refused && refused.code() == 403) {
            granted.remove(request.type());
        }
    }

    /** Until this holds, a new copy might be created without the finalizer that guards its result. */
    public boolean areKnownFor(List<ResourceType> types) {
        return answered.containsAll(types);
    }

    public Set<ResourceType> granted() {
        return Set.copyOf(granted);
    }

    public List<String> deniedAmong(List<ResourceType> types) {
        return types.stream()
                .filter(denied::contains)
                .map(ResourceType::qualifiedPlural)
                .toList();
    }
}
