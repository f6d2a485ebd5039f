package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Deletes the pods of an attempt that should have ended by other means, and have not after a while. */
final class LeftoverPods {
    private final CopyTracker copy;
    private final AttemptPods pods;
    private final Duration grace;

    private @Nullable Instant since;

    LeftoverPods(CopyTracker copy, AttemptPods pods, Duration grace) {
        this.copy = copy;
        this.pods = pods;
        this.grace = grace;
    }

    /** The grace period counts from the first call. */
    Optional<Exchange> next(Instant now) {
        since = Objects.requireNonNullElse(since, now);
        if (now.isBefore(since.plus(grace))) {
            return Optional.empty();
        }
        return pods.stream()
                .filter(pod -> !pod.deleting() && !copy.deletedUids().contains(pod.uid()))
                .findFirst()
                .map(this::delete);
    }

    private Exchange delete(PodInfo pod) {
        return new Exchange(Request.delete(ResourceType.POD, pod.key(), pod.uid()), (reply, now) -> {
            if (reply.isAppliedOrStale()) {
                copy.deleted(pod.uid());
            }
            return reply.isAppliedOrStale();
        });
    }
}
