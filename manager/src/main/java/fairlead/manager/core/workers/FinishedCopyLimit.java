package fairlead.manager.core.workers;

import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import java.util.Collection;
import java.util.List;

/** Bounds the finished copies on one worker, since each takes memory in its agent and space in every inventory. */
final class FinishedCopyLimit {
    private FinishedCopyLimit() {}

    /** Whether the hub has stored the attempt's result, so that its copy is only kept for its logs. */
    static boolean counts(AttemptReport report, HubWorkload workload) {
        return report.phase() == Phase.ENDED && workload.isFinished() && !workload.isResultPending();
    }

    /** The removals that bring a worker back under the limit, given the Workloads whose copies count. */
    static List<Message.Remove> surplus(Collection<HubWorkload> finished) {
        if (finished.size() <= Thresholds.MAX_FINISHED_COPIES) {
            return List.of();
        }
        return FairTrim.surplus(
                        finished,
                        Thresholds.FINISHED_COPIES_AFTER_TRIM,
                        FinishedCopyLimit::namespace,
                        HubWorkload::finishedAt)
                .stream()
                .map(workload -> new Message.Remove(workload.attempt(), namespace(workload), false))
                .toList();
    }

    private static String namespace(HubWorkload workload) {
        return workload.meta().key().namespace();
    }
}
