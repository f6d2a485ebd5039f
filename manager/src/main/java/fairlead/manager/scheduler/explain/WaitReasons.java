package fairlead.manager.scheduler.explain;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.placement.Planner;
import fairlead.manager.scheduler.preemption.Targets;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.WorkloadNames;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Why pending workloads wait, as their Workloads' conditions say it. */
public final class WaitReasons {
    private WaitReasons() {}

    /**
     * The reasons on a snapshot that a cycle has left. A workload has none if it does not wait for quota, or if the next
     * cycle will admit it.
     */
    public static Map<ObjectKey, Problem> of(Snapshot snapshot, Collection<ObjectKey> workloads) {
        Map<ObjectKey, Optional<Problem>> byFirstOfClass = new HashMap<>();
        Map<ObjectKey, Problem> reasons = new LinkedHashMap<>();
        for (ObjectKey key : workloads) {
            snapshot.pending()
                    .get(key)
                    .filter(entry -> !entry.workload().hasQuota()
                            && snapshot.queues().containsKey(entry.workload().queue()))
                    .flatMap(entry -> behindHead(snapshot, entry.workload()).or(() -> {
                        PendingWorkload first =
                                snapshot.pending().firstLike(entry).workload();
                        return byFirstOfClass.computeIfAbsent(first.key(), same -> byPlan(snapshot, first));
                    }))
                    .ifPresent(why -> reasons.put(key, why));
        }
        return reasons;
    }

    public static Problem forTargets(Targets targets, ObjectKey preemptor) {
        String where = targets.fit().map(fit -> " on cluster " + fit.cluster()).orElse("");
        String text = "The job starts%s once these have stopped: %s. What they free is kept for it.";
        return new Problem(
                "WaitingForPreemptedWorkloads", text.formatted(where, WorkloadNames.of(targets.all(), preemptor)));
    }

    /** The plan's reason, with a note of what is nominated for the workload. */
    public static Problem of(Plan.Wait plan, Optional<Nomination> own) {
        Problem why = plan.why();
        return own.map(nomination -> new Problem(why.reason(), why.message() + note(nomination)))
                .orElse(why);
    }

    private static Optional<Problem> behindHead(Snapshot snapshot, PendingWorkload workload) {
        return snapshot.strictHeadAheadOf(workload)
                .map(head -> new Problem(
                        "PendingEvaluation",
                        "ClusterQueue %s is StrictFIFO, and %s is ahead. The job's turn comes when that one starts."
                                .formatted(workload.queue(), WorkloadNames.of(head.key(), workload.key()))));
    }

    private static Optional<Problem> byPlan(Snapshot snapshot, PendingWorkload workload) {
        Plan plan = Planner.planWithoutEvicting(Planner.viewFor(snapshot, workload));
        if (plan instanceof Plan.Preempt preempt && snapshot.hasHadItsTurn(workload)) {
            return Optional.of(forTargets(preempt.targets(), workload.key()));
        }
        return plan instanceof Plan.Wait wait
                ? Optional.of(of(wait, snapshot.nominations().of(workload.key())))
                : Optional.empty();
    }

    private static String note(Nomination nomination) {
        if (!nomination.isHold()) {
            return " What its victims have freed is kept for it.";
        }
        return nomination
                .cluster()
                .map(" It has waited long, so room that comes free on cluster %s is held for it."::formatted)
                .orElse(" It has waited long, so quota that comes free is held for it.");
    }
}
