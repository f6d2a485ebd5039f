package fairlead.manager.core.workloads;

import fairlead.api.InvalidInputException;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.Lifecycle;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.Observations;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;

/**
 * What a standby does in place of a workload's next step: it notes whether there is one. On taking over it then
 * reconciles only those workloads, and none that merely waits in its queue.
 */
public final class PostponedSteps {
    private final WorkloadCache cache;
    private final WorkloadReconciler reconciler;
    private final Set<ObjectKey> postponed = new LinkedHashSet<>();

    public PostponedSteps(WorkloadCache cache, WorkloadReconciler reconciler) {
        this.cache = cache;
        this.reconciler = reconciler;
    }

    /** Call after the workload's claims have been updated. */
    public void note(ObjectKey key, QueueCatalog catalog, Instant now) {
        WorkloadEntry entry = cache.get(key);
        // A standby cannot tell how far its watches lag, so a new leader starts every clock anew.
        entry.observations = Observations.NONE;
        HubWorkload workload = entry.workload();
        Optional<Lifecycle> atRest = workload != null && holdsQuotaOrCopy(workload)
                ? Optional.empty()
                : Optional.of(Lifecycle.of(reconciler.preview(key, entry.job(), workload, catalog, now)))
                        .filter(PostponedSteps::isAtRest);
        if (atRest.isPresent()) {
            postponed.remove(key);
        } else {
            postponed.add(key);
        }
        cache.reindex(entry, atRest.stream().flatMap(Lifecycle::alarms));
    }

    /** Makes the workloads due that have a step to take. */
    public void release() {
        postponed.forEach(cache::revisit);
        postponed.clear();
    }

    /** A leader follows such a workload even while it has no step to take, for the ledger and the workload's clocks. */
    private static boolean holdsQuotaOrCopy(HubWorkload workload) {
        return (workload.admission() != null || workload.isFinished()) && !workload.isReleased();
    }

    private static boolean isAtRest(Lifecycle lifecycle) {
        try {
            return lifecycle.next().equals(Step.none())
                    && lifecycle.phase().warning().isEmpty();
        } catch (InvalidInputException | JacksonException forTheLeaderToReport) {
            return false;
        }
    }
}
