package fairlead.manager.lifecycle.faults;

import fairlead.api.Json;
import fairlead.api.faults.Disruption;
import fairlead.api.faults.FailurePolicies;
import fairlead.api.faults.FailurePolicies.Action;
import fairlead.api.faults.PodEnd;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.integrations.Gangs;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.NodeFault;
import fairlead.api.protocol.NodeFault.Losses;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * The pods that a hub-local job has lost with their nodes, put as an agent would report them, so that {@link NodeRestart}
 * decides as it does for a copy.
 *
 * @param excusedPods the UIDs of the pods that the job's controller counts as failed, or soon will, that are not the job's failures
 */
public record HubFault(NodeRestart restart, List<String> excusedPods) {

    /** Empty unless a pod's own status blames its node. {@code ends} are the attempt's failed and lost pods. */
    public static Optional<HubFault> of(
            HubJob job, HubWorkload workload, List<PodEnd> ends, PodHealth health, QueueCatalog catalog, Instant now) {
        FailurePolicies policies = FailurePolicies.of(job.object());
        long failedAt = failedAt(job, now);
        List<PodEnd> unjudged = ends.stream()
                .filter(pod -> policies.actionFor(pod) == Action.NONE)
                .toList();
        List<PodEnd> lost = unjudged.stream()
                .filter(pod -> pod.disruption() != null && (failedAt == 0 || pod.at() <= failedAt))
                .sorted(Comparator.comparingLong(PodEnd::at).reversed())
                .toList();
        if (lost.isEmpty() || ends.stream().anyMatch(pod -> policies.actionFor(pod) == Action.FAIL_JOB)) {
            return Optional.empty();
        }
        Losses losses = summary(lost);
        List<PodEnd> others =
                unjudged.stream().filter(pod -> pod.disruption() == null).toList();
        List<PodEnd> peers = others.stream().filter(pod -> pod.follows(losses)).toList();
        int counted = (int) ends.stream()
                .filter(pod -> policies.actionFor(pod) == Action.COUNT)
                .count();
        AttemptReport report = new AttemptReport(
                        workload.attempt(),
                        job.meta().key(),
                        job.outcome().isPresent() ? Phase.ENDED : Phase.RUNNING,
                        job.object().path("status") instanceof ObjectNode status ? status : Json.object(),
                        Map.of(),
                        Map.of(),
                        false,
                        false,
                        "",
                        null)
                .withHealth(health)
                .withNodeFault(
                        new NodeFault(losses, false, failedAt, counted + others.size() - peers.size(), peers.size()));
        return Optional.of(new HubFault(
                new NodeRestart(job, workload, report, catalog),
                Stream.concat(lost.stream(), Gangs.hasRanks(job.object()) ? peers.stream() : Stream.empty())
                        .map(PodEnd::uid)
                        .toList()));
    }

    /**
     * The write that gives a batch Job a retry for each excused pod. A Job that is no gang never restarts on the hub, so the
     * retries are bounded too: by as many as its restarts could cost a gang of its size.
     */
    public Optional<Step.Write> refund() {
        HubJob job = restart.job();
        if (!job.kind().carriesProgress() || job.kind().isOutcomeDecided(job.object()) || !restart.isExcusable()) {
            return Optional.empty();
        }
        long most = (long) restart.limit() * restart.admittedPods();
        return RefundedRetries.patch(job.object(), restart.workload().attempt(), excusedPods, most)
                .map(patch -> Step.Write.of(Request.patch(job.kind().type(), job.meta(), patch))
                        .about(Step.Topic.RETRIES));
    }

    /** In epoch seconds; 0 if the job has not failed. A Job fails only once its last pod has gone, long after the decision. */
    private static long failedAt(HubJob job, Instant now) {
        Conditions conditions = Conditions.of(job.object().path("status"));
        if (conditions.isTrue("FailureTarget")) {
            return conditions.since("FailureTarget").getEpochSecond();
        }
        return job.outcome().isEmpty()
                ? 0
                : job.kind().endedAt(job.object()).orElse(now).getEpochSecond();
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
