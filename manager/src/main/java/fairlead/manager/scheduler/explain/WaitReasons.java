package fairlead.manager.scheduler.explain;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.WorkloadNames;
import java.util.Optional;

/** The words for why a job waits, where they depend on more than its own plan. */
public final class WaitReasons {
    private WaitReasons() {}

    public static Problem behind(ClusterQueueInfo queue, PendingWorkload head, ObjectKey waiting) {
        return new Problem(
                "PendingEvaluation",
                "ClusterQueue %s is StrictFIFO, and %s is ahead. The job's turn comes when that one starts."
                        .formatted(queue.name(), WorkloadNames.of(head.key(), waiting)));
    }

    /** The plan, unless it is to start while no job may. */
    public static Plan unlessBlocked(Plan plan, WorkloadView view) {
        Optional<ObjectKey> starting = plan instanceof Plan.Start ? view.blocker() : Optional.empty();
        String text = "Jobs start one at a time, by waitForPodsReady.blockAdmission. The next starts when %s is ready.";
        return starting.isEmpty()
                ? plan
                : new Plan.Wait(
                        new Problem(
                                "WaitingForPodsReady",
                                text.formatted(WorkloadNames.of(starting.get(), view.applicant.key()))),
                        false);
    }

    public static Problem forVictims(Plan.Preempt plan, ObjectKey preemptor) {
        String where = plan.fit().map(fit -> " on cluster " + fit.cluster()).orElse("");
        String text = "The job starts%s once these have stopped: %s. What they free is kept for it.";
        return new Problem(
                "WaitingForPreemptedWorkloads", text.formatted(where, WorkloadNames.of(plan.makingWay(), preemptor)));
    }

    /** With a note of what is set aside for the job. */
    public static Problem of(Plan.Wait plan, Optional<Nominations.Nomination> own) {
        Problem why = plan.why();
        return own.map(earmark -> new Problem(why.reason(), why.message() + note(earmark)))
                .orElse(why);
    }

    private static String note(Nominations.Nomination earmark) {
        if (earmark.preempts()) {
            return " What its victims have freed is kept for it.";
        }
        return earmark.fit().isEmpty()
                ? " It has waited long, so quota that comes free is held for it."
                : " It has waited long, so room that comes free on cluster %s is held for it."
                        .formatted(earmark.cluster());
    }
}
