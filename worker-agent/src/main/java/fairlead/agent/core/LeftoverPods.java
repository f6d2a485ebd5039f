package fairlead.agent.core;

import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Deletes the pods of an attempt that should have ended by other means, and have not after a while. */
final class LeftoverPods {
    private final KnownCopy copy;
    private final RunPods pods;
    private final Duration patience;

    private @Nullable Instant since;

    LeftoverPods(KnownCopy copy, RunPods pods, Duration patience) {
        this.copy = copy;
        this.pods = pods;
        this.patience = patience;
    }

    /** The patience counts from the first call. */
    Optional<Exchange> next(Instant now) {
        since = Objects.requireNonNullElse(since, now);
        if (now.isBefore(since.plus(patience))) {
            return Optional.empty();
        }
        return pods.stream()
                .filter(pod -> !pod.deleting() && !copy.deletedUids().contains(pod.uid()))
                .findFirst()
                .map(this::delete);
    }

    private Exchange delete(PodFacts pod) {
        return new Exchange(Request.delete(ResourceType.POD, pod.key(), pod.uid()), (reply, now) -> {
            if (KnownCopy.isAnswer(reply)) {
                copy.deleted(pod.uid());
            }
            return KnownCopy.isAnswer(reply);
        });
    }
}
