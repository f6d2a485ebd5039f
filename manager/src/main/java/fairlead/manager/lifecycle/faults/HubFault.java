package fairlead.manager.lifecycle.faults;

import fairlead.api.Problem;
import fairlead.api.faults.Disruption;
import fairlead.api.faults.FailurePolicies;
import fairlead.api.faults.FailurePolicies.Action;
import fairlead.api.faults.PodEnd;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.NodeFault.Losses;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Names the node fault of which a hub-local job has failed. The failure is on the job itself, so it cannot be undone. */
public final class HubFault {
    private static final String REMEDY =
            " Fairlead cannot restart a job in a hub-local queue. Submit it again, and use a queue that dispatches or give a Job a podFailurePolicy that ignores DisruptionTarget.";

    private HubFault() {}

    /** Empty if the failure is the job's own. {@code lost} are the pods whose own status blames their node. */
    public static Optional<Problem> behindFailure(HubJob job, HubWorkload workload, List<PodEnd> lost, Instant now) {
        JsonNode status = job.object().path("status");
        Conditions conditions = Conditions.of(status);
        // A Job fails only once its last pod has gone, which may be long after the decision.
        long failedAt = (conditions.isTrue("FailureTarget")
                        ? conditions.since("FailureTarget")
                        : job.kind().endedAt(job.object()).orElse(now))
                .getEpochSecond();
        FailurePolicies policies = FailurePolicies.of(job.object());
        List<PodEnd> latestFirst = lost.stream()
                .filter(pod -> pod.at() <= failedAt && policies.actionFor(pod) == Action.NONE)
                .sorted(Comparator.comparingLong(PodEnd::at).reversed())
                .toList();
        if (latestFirst.isEmpty()) {
            return Optional.empty();
        }
        Losses losses = summary(latestFirst);
        Progress own = job.kind().progressIn(status).withFailures(0, losses.indexes());
        return Optional.of(Eviction.Reason.NODE_FAILURES.because("On the hub, " + losses.describe() + REMEDY))
                .filter(any -> NodeRestart.explainsFailure(job, workload, status, own, losses.explains(failedAt)));
    }

    private static Losses summary(List<PodEnd> latestFirst) {
        PodEnd last = latestFirst.get(0);
        Disruption why = Objects.requireNonNull(last.disruption());
        return new Losses(
                why.cause(),
                last.name(),
                why.evidence(),
                latestFirst.stream().map(PodEnd::node).toList(),
                latestFirst.stream().map(PodEnd::index).reduce("", Progress::bothIndexes),
                latestFirst.get(latestFirst.size() - 1).at(),
                last.at());
    }
}
