package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps a Job from replacing a pod that is still terminating, since only one of the two is charged. The copy's parallelism
 * is lowered meanwhile. {@code podReplacementPolicy: Failed} would do that too, but under it a drained pod that saves a
 * checkpoint and exits with 0 counts as succeeded.
 */
final class ReplacementDelay {
    private static final String PARALLELISM = "/spec/parallelism";

    /** How many pods were active in a list that was made to lower this version of the copy to {@code wanted}. */
    private record Listed(String version, int wanted, int active) {}

    private final Attempt attempt;
    private final CopyTracker copy;
    private final AttemptPods pods;
    private final Predicate<ResourceType> mayPatch;

    /** By the UID of each terminating pod. It counts from when the agent saw that, since the worker's clock may differ. */
    private final Map<String, Instant> placeKeptUntil = new HashMap<>();

    private @Nullable Listed listed;
    private boolean isRefused;

    ReplacementDelay(Attempt attempt, CopyTracker copy, AttemptPods pods, Predicate<ResourceType> mayPatch) {
        this.attempt = attempt;
        this.copy = copy;
        this.pods = pods;
        this.mayPatch = mayPatch;
    }

    Optional<Exchange> next(Copy running, Instant now) {
        if (!appliesTo(running)) {
            return Optional.empty();
        }
        noteTerminatingPods(now);
        Copy whole = running.withFullParallelism();
        int full = whole.object().at(PARALLELISM).asInt(1);
        int wanted = lowered(whole, now).orElse(full);
        int present = running.object().at(PARALLELISM).asInt(1);
        if (wanted >= present) {
            // Someone else may have put the value back. The annotation must still go, since it holds up resizing.
            boolean isNoteLeft =
                    wanted == full && running.meta().annotations().containsKey(Names.FULL_PARALLELISM_ANNOTATION);
            return wanted > present || isNoteLeft ? Optional.of(set(running, wanted, full)) : Optional.empty();
        }
        if (isRefused) {
            return Optional.empty();
        }
        // The controller deletes the active pods above the parallelism, and the watch may not show them all.
        String version = running.meta().resourceVersion();
        if (listed == null || !listed.version().equals(version) || listed.wanted() != wanted) {
            return Optional.of(countActivePods(version, wanted));
        }
        int safe = Math.max(wanted, listed.active());
        return safe < present ? Optional.of(set(running, safe, full)) : Optional.empty();
    }

    private Exchange countActivePods(String version, int wanted) {
        return new Exchange(copy.listPods(), (reply, now) -> {
            if (reply instanceof Reply.Ok ok) {
                long active = copy.podsIn(ok.body())
                        .filter(pod -> !PodInfo.isFinished(pod) && !Meta.of(pod).deleting())
                        .count();
                listed = new Listed(version, wanted, (int) active);
            }
            return reply instanceof Reply.Ok;
        });
    }

    /** The write names the copy's version, so it fails if the controller has reported another pod since the list. */
    private Exchange set(Copy running, int wanted, int full) {
        ObjectNode patch = Json.object();
        Json.put(patch, PARALLELISM, wanted);
        patch.withObject("/metadata/annotations")
                .put(Names.FULL_PARALLELISM_ANNOTATION, wanted < full ? Integer.toString(full) : null);
        return new Exchange(running.patch(patch), (reply, at) -> {
            // The worker's admission may refuse the value or rewrite it. The way back is tried until it works.
            boolean isRewritten =
                    reply instanceof Reply.Ok ok && ok.body().at(PARALLELISM).asInt(1) != wanted;
            boolean givesUp = wanted < full && (reply.forbidsChange() || isRewritten);
            isRefused |= givesUp;
            return (copy.changed(running, reply, at) && !isRewritten) || givesUp;
        });
    }

    /** The worker's Kueue would stop an inherited copy whose size changes. */
    private boolean appliesTo(Copy running) {
        return running.isBatchJob()
                && mayPatch.test(running.kind().type())
                && !attempt.isInherited()
                && !Json.text(running.object().at("/spec/podReplacementPolicy")).equals("Failed")
                && !running.kind().isOutcomeDecided(running.object());
    }

    /** The parallelism that leaves the terminating pods their places. Empty if it takes no change to do that. */
    private Optional<Integer> lowered(Copy whole, Instant now) {
        // An elastic Job also deletes pods by shrinking, and CopyResizer allows for those.
        boolean isElastic = whole.meta().annotations().containsKey(SizeOrder.REVISION_ANNOTATION);
        long leaving = pods.stream()
                .filter(pod -> now.isBefore(placeKeptUntil.getOrDefault(pod.uid(), Instant.MIN)))
                .filter(pod -> !isElastic || (pod.end() != null && pod.end().disruption() != null))
                .count();
        if (leaving == 0) {
            return Optional.empty();
        }
        int needed = whole.kind().podsNeeded(whole.object(), Copies.admittedPods(whole.meta())).values().stream()
                .mapToInt(Integer::intValue)
                .sum();
        long active = pods.stream().filter(pod -> !pod.deleting()).count();
        return Optional.of((int) Math.max(active, needed - leaving)).filter(most -> most < needed);
    }

    /** As for a ResourceQuota, a pod that outlasts its grace period no longer counts, since its node is probably dead. */
    private void noteTerminatingPods(Instant now) {
        Map<String, Instant> known = Map.copyOf(placeKeptUntil);
        placeKeptUntil.clear();
        pods.stream().filter(PodInfo::isBound).forEach(pod -> {
            if (pod.grace() != null) {
                Instant end = now.plus(pod.grace()).plus(Timeouts.AFTER_GRACE_PERIOD);
                placeKeptUntil.put(pod.uid(), known.getOrDefault(pod.uid(), end));
            }
        });
    }
}
