package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.resources.Resources;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import java.util.Optional;
import java.util.Set;

/** Notices pods that request more on their worker than the hub could tell from their job. */
public final class Undercharge {
    private Undercharge() {}

    public static Optional<JobEvent> of(ReconcileInput situation, HubJob job, HubWorkload workload) {
        Resources bound = situation.copy().in(Phase.RUNNING).stream()
                .flatMap(report -> report.bound().values().stream())
                .reduce(Resources.NONE, Resources::plus);
        Resources counted = workload.podSets().stream()
                .map(podSet -> podSet.shape().footprint().times(podSet.count()))
                .reduce(Resources.NONE, Resources::plus);
        Set<String> excess = bound.minus(counted).names();
        // More pods than were counted means that some are being replaced, which passes.
        if (excess.isEmpty() || excess.contains(Resources.PODS)) {
            return Optional.empty();
        }
        String text = "On cluster %s the job's pods request more %s than was counted. State their requests in the job,"
                + " or give the hub the same LimitRange and RuntimeClass as that cluster.";
        return Optional.of(new JobEvent(
                job,
                true,
                new Problem("RequestsNotCharged", text.formatted(workload.cluster(), String.join(", ", excess)))));
    }
}
