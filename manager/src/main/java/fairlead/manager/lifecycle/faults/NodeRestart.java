package fairlead.manager.lifecycle.faults;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.integrations.Gangs;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodStatuses;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.CarriedOver;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.NodeFault;
import fairlead.api.protocol.PodHealth;
import fairlead.api.worker.AnnotationSetting;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides, from an attempt's report, whether its job restarts for a node fault, and which of its failures are its own. */
public record NodeRestart(HubJob job, HubWorkload workload, AttemptReport report, QueueCatalog catalog) {
    private static final String PAST_THE_LIMIT =
            "%s It is not restarted, since it has had the %d restarts that %s allows.";
    private static final String TOO_LATE =
            "%s The job has failed of that, which cannot be undone in a hub-local queue. Submit it again, with more retries or to a queue that dispatches.";

    /** Why a running attempt must make way for a new one now. */
    public Optional<Problem> due(Instant now) {
        // On the hub a failure is on the job itself, where nothing can take it back.
        return excusable()
                .filter(fault -> (hasFailed() || fault.failedAt() != 0)
                        ? !isOnHub() && explainsFailure(fault)
                        : breaksGang(fault, now))
                .map(this::why);
    }

    /** The reason to give a readiness timeout, if a node is why the job has not been ready since then. */
    public Optional<Problem> insteadOfTimeout(Instant unreadySince) {
        return excusable()
                .filter(fault -> fault.losses().explains(unreadySince.getEpochSecond()))
                .map(this::why);
    }

    /** Whether the copy has ended with a failure that is not the job's result. */
    public boolean overridesResult() {
        return hasFailed()
                && (isUnderWay() || excusable().filter(this::explainsFailure).isPresent());
    }

    /** The write that begins the restart. */
    public Step.Write evict(StatusPatch status, Problem why, Instant now) {
        NodeFault fault = Objects.requireNonNull(report.nodeFault());
        // A Job on the hub has the refund in its own backoffLimit.
        int shownWrongly = isOnHub()
                ? 0
                : Math.max(
                        0,
                        job.kind().progress(job.object()).failed()
                                - ownProgress().failed());
        PastFaults past = PastFaults.of(workload)
                .after(
                        workload.worker().orElse(Destination.HUB_CLUSTER),
                        fault.losses().nodes(),
                        shownWrongly,
                        now);
        return status.condition(PastFaults.CONDITION, true, past.toCondition()).evict(why);
    }

    /** What to say of a job that has failed with a node and is not restarted. */
    public Optional<Problem> fatal() {
        return Optional.ofNullable(report.nodeFault())
                .filter(fault -> isOnHub() || !hasRestartsLeft())
                .filter(fault -> (job.isGroup() && !isOnHub()) ? !fault.suspected() : explainsFailure(fault))
                .map(fault -> Eviction.Reason.NODE_FAILURES.because(
                        hasRestartsLeft()
                                ? TOO_LATE.formatted(describe(fault))
                                : PAST_THE_LIMIT.formatted(
                                        describe(fault), limit(), Names.MAX_NODE_RESTARTS_ANNOTATION)));
    }

    /** The copy's progress, less the failures that are not the job's. */
    public Progress ownProgress() {
        Progress all = job.kind().progressIn(report.status());
        // The agent may have restarted before it could note the fault on the copy.
        return excusable().map(this::ownProgress).orElseGet(() -> isUnderWay() ? all.withoutFailures() : all);
    }

    /** The status for the hub job to show. A job that fails for good shows all its failures. */
    public ObjectNode ownStatus() {
        if (report.nodeFault() == null || !job.kind().carriesProgress() || hasFailed()) {
            return report.status();
        }
        return report.status()
                .deepCopy()
                .remove(List.of("failed", "failedIndexes", "uncountedTerminatedPods"))
                .setAll(ownProgress().toStatus());
    }

    /** Whether a member of a group that is being stopped has failed of the fault, so that it runs again and the hub must not show its end. */
    public boolean excuses(ReportedPod member) {
        NodeFault fault = report.nodeFault();
        if ((!isUnderWay() && excusable().isEmpty())
                || !PodStatuses.phase(member.status()).equals("Failed")) {
            return false;
        }
        return fault == null
                || member.status().findValuesAsString("finishedAt").stream()
                        .map(time -> Conditions.instant(time).getEpochSecond())
                        .max(Long::compare)
                        .filter(end -> end < fault.losses().since())
                        .isEmpty();
    }

    /** Raises, in place, the backoffLimit of a new copy by the failed pods that it inherits and that are not the job's. */
    public static void refundRetries(ObjectNode copy, HubWorkload workload) {
        if (PastFaults.of(workload).excused() > 0) {
            copy.withObjectProperty("spec").put("backoffLimit", backoffLimit(copy, workload));
        }
    }

    private boolean isUnderWay() {
        return isUnderWay(workload);
    }

    /** Whether the attempt is being stopped for a node fault. */
    public static boolean isUnderWay(HubWorkload workload) {
        return workload.eviction()
                .filter(eviction -> eviction.reason() == Eviction.Reason.NODE_FAILURES)
                .isPresent();
    }

    private Optional<NodeFault> excusable() {
        return Optional.ofNullable(report.nodeFault()).filter(any -> isExcusable());
    }

    boolean isExcusable() {
        return isUnderWay() || hasRestartsLeft();
    }

    int admittedPods() {
        return sum(admission().counts().values());
    }

    private boolean isOnHub() {
        return workload.worker().isEmpty();
    }

    private boolean hasRestartsLeft() {
        return restarts() < limit();
    }

    private int restarts() {
        return workload.evictionsFor(Eviction.Reason.NODE_FAILURES);
    }

    int limit() {
        return AnnotationSetting.MAX_NODE_RESTARTS
                .of(job.meta().annotations(), catalog.annotationsOf(admission().clusterQueue()))
                .orElse(AnnotationSetting.DEFAULT_NODE_RESTARTS);
    }

    /** A pod or a member whose copy was deleted has no controller on the worker to replace it. */
    private boolean breaksGang(NodeFault fault, Instant now) {
        // On the hub the lost pod was the user's own, and Fairlead has nothing to make it from.
        if (!fault.losses().explains(now.getEpochSecond()) || (isOnHub() && job.isGated())) {
            return false;
        }
        if (report.phase() == Phase.INTERRUPTED) {
            return job.isGroup() || job.kind() instanceof PodKind;
        }
        return report.phase() == Phase.RUNNING
                && !fault.suspected()
                && Gangs.needsEveryPod(job.kind(), live())
                && !isWholeAgain();
    }

    private boolean isWholeAgain() {
        PodHealth health = report.health();
        int needed = job.kind().carriesProgress() || job.isGroup()
                ? sum(job.kind().podsNeeded(live(), admission().counts()).values())
                : admittedPods();
        // A lost pod counts as well until the watch shows its end, so a pod that is reported as failed overrules the
        // count.
        return health != null
                && health.unwell().isEmpty()
                && health.well() >= needed
                && ReportedPod.in(report.status()).stream()
                        .noneMatch(pod -> PodStatuses.phase(pod.status()).equals("Failed"));
    }

    /** Whether the job would not have failed without the fault. */
    private boolean explainsFailure(NodeFault fault) {
        JsonNode status = report.status();
        Progress own = ownProgress(fault);
        boolean isRecent = fault.losses().explains(fault.failedAt());
        if (!job.kind().carriesProgress()) {
            return isRecent && !status.findValuesAsString("reason").contains("DeadlineExceeded");
        }
        Conditions conditions = Conditions.of(status);
        JsonNode spec = job.object().path("spec");
        return switch (conditions.reason(conditions.isTrue("Failed") ? "Failed" : "FailureTarget")) {
            // Under OnFailure the limit is also reached by restarts of containers, which the status does not count.
            case "BackoffLimitExceeded" ->
                own.failed() <= backoffLimit(job.object(), workload)
                        && (isRecent
                                || Json.text(spec.at("/template/spec/restartPolicy"))
                                        .equals("Never"));
            case "FailedIndexes" -> own.finished() < Progress.of(status).finished();
            case "MaxFailedIndexesExceeded" ->
                own.finished() - own.succeeded()
                        <= spec.path("maxFailedIndexes").asInt(0);
            default -> false;
        };
    }

    private Progress ownProgress(NodeFault fault) {
        int carried = job.hasStarted(workload.attempt())
                ? CarriedOver.of(job.object()).failed()
                : job.kind().progress(job.object()).failed();
        int peers = Gangs.hasRanks(job.object()) ? 0 : fault.peerFailures();
        return job.kind()
                .progressIn(report.status())
                .withFailures(
                        carried + fault.ownFailures() + peers, fault.losses().indexes());
    }

    /** How many pods may fail, besides those that the current attempt has lost. */
    private static int backoffLimit(JsonNode batchJob, HubWorkload workload) {
        long own = (long) RefundedRetries.backoffLimit(batchJob)
                - RefundedRetries.of(batchJob).in(workload.attempt());
        return (int) Math.min(Integer.MAX_VALUE, own + PastFaults.of(workload).excused());
    }

    private boolean hasFailed() {
        return report.phase() == Phase.ENDED
                && job.kind().outcome(live()).filter(end -> !end.succeeded()).isPresent();
    }

    private JsonNode live() {
        return Json.object().setAll(job.object()).set("status", report.status());
    }

    private Admission admission() {
        return Objects.requireNonNull(workload.admission());
    }

    private Problem why(NodeFault fault) {
        String text = "%s This is not the job's fault, so it restarts without spending a retry (%d of %d).";
        return Eviction.Reason.NODE_FAILURES.because(text.formatted(describe(fault), restarts() + 1, limit()));
    }

    private String describe(NodeFault fault) {
        return "In attempt %d on %s, %s"
                .formatted(
                        workload.attempt().number(),
                        workload.worker().map("cluster "::concat).orElse("the hub"),
                        fault.losses().describe());
    }

    private static int sum(Collection<Integer> counts) {
        return counts.stream().mapToInt(Integer::intValue).sum();
    }
}
