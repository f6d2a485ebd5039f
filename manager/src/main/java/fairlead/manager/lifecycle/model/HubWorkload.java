package fairlead.manager.lifecycle.model;

import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.api.kueue.workload.WorkloadStatus;
import fairlead.api.nodes.PodSet;
import fairlead.manager.queues.PodDefaults;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A Workload as stored: the durable record of a job's place in the queue, its admission and its attempts.
 *
 * @param stored its status, read into the model
 * @param podSets as they are charged, with its defaults; empty if someone has made them unreadable
 * @param written the same without the defaults, as its job has them
 */
public record HubWorkload(
        Meta meta,
        WorkloadSpec spec,
        JsonNode status,
        WorkloadStatus stored,
        List<PodSet> podSets,
        List<PodSet> written,
        PodDefaults defaults,
        @Nullable Admission admission) {

    public static final String PENDING_EVALUATION = "PendingEvaluation";

    public static final String QUOTA_RESERVED = "QuotaReserved";
    public static final String ADMITTED = "Admitted";
    public static final String EVICTED = "Evicted";
    public static final String REQUEUED = "Requeued";
    public static final String PODS_READY = "PodsReady";
    public static final String FINISHED = "Finished";
    public static final String PREEMPTED = "Preempted";

    /** Kueue's note that the Workload is about to be deactivated, which keeps the cause across the two writes. */
    public static final String DEACTIVATION_TARGET = "DeactivationTarget";
    /** Fairlead's own: the workload is admitted, and something on its worker keeps it from going on. */
    public static final String WAITING_FOR_WORKER = "WaitingForWorker";

    /** Fairlead's own: the attempt should have stopped by now, and something of it remains. */
    public static final String STOP_OVERDUE = "StopOverdue";

    /** Fairlead's own: other workloads were evicted for the current attempt. */
    public static final String PREEMPTED_OTHERS = "PreemptedOthers";

    /**
     * Fairlead's own: it has taken over the copy of a Workload that the hub had lost, and its attempts go on under that
     * one's UID. This is in the status, which a job's owner cannot write, so nobody can claim another team's copy.
     */
    public static final String ADOPTED = "Adopted";

    public static HubWorkload parse(ObjectNode object) {
        WorkloadSpec spec = Json.read(object.path("spec"), WorkloadSpec.class);
        for (int i = 0; i < spec.podSets().size(); i++) {
            // Reading has copied each template. Its parts are swapped for the object's own, which may be shared.
            if (spec.podSets().get(i).template() instanceof ObjectNode copy
                    && object.path("spec").path("podSets").path(i).path("template") instanceof ObjectNode own) {
                copy.setAll(own);
            }
        }
        WorkloadStatus status = Json.read(object.path("status"), WorkloadStatus.class);
        Meta meta = Meta.of(object);
        PodDefaults defaults = PodDefaults.recordedOn(meta);
        List<PodSet> written = podSets(spec, template -> template);
        return new HubWorkload(
                meta,
                spec,
                object.path("status"),
                status,
                defaults.equals(PodDefaults.NONE) ? written : podSets(spec, defaults::appliedTo),
                written,
                defaults,
                StoredAdmission.read(
                                status, Conditions.of(object.path("status")).isTrue(ADMITTED))
                        .orElse(null));
    }

    /** Evictions are counted in the write that ends an attempt, so the number holds while it is being stopped. */
    public Attempt attempt() {
        return new Attempt(
                attemptUid(),
                1
                        + evictions().stream()
                                .mapToInt(WorkloadStatus.Eviction::count)
                                .sum());
    }

    /** The condition names the Workload that it is about, so a status that is restored onto another means nothing. */
    public String adoptionPrefix() {
        return "Workload " + meta.uid() + " continues Workload ";
    }

    private String attemptUid() {
        String adopted = conditions().message(ADOPTED);
        return !adopted.isEmpty() && adopted.startsWith(adoptionPrefix())
                ? adopted.substring(adoptionPrefix().length())
                : meta.uid();
    }

    public ObjectKey localQueue() {
        return new ObjectKey(meta.key().namespace(), Objects.requireNonNullElse(spec.queueName(), ""));
    }

    /** The name of its job's kind. */
    public String kind() {
        return meta.annotations().getOrDefault(Names.JOB_KIND_ANNOTATION, "");
    }

    /** The worker that it is assigned to, or the empty string. */
    public String cluster() {
        return admission == null ? "" : admission.cluster();
    }

    public boolean isFinished() {
        return conditions().isTrue(FINISHED);
    }

    /** Finished, and its copy is confirmed gone: nothing more is expected of its cluster. */
    public boolean isReleased() {
        return isFinished() && !hasFinalizer();
    }

    public boolean isStopOverdue() {
        return admission != null && conditions().isTrue(STOP_OVERDUE);
    }

    public boolean isActive() {
        return !Boolean.FALSE.equals(spec.active());
    }

    /** The stored reason why it has no quota. */
    public String whyPending() {
        return conditions().has(QUOTA_RESERVED) ? conditions().reason(QUOTA_RESERVED) : PENDING_EVALUATION;
    }

    /** The same with its message. Both are empty if none is stored. */
    public Problem storedWait() {
        return conditions().why(QUOTA_RESERVED);
    }

    /** When it was created, or last came back to the queue. */
    public Instant queuedAt() {
        boolean isBack = admission == null && !evictions().isEmpty();
        return Collections.max(List.of(
                meta.created(),
                conditions().since(REQUEUED),
                isBack ? conditions().since(QUOTA_RESERVED) : Instant.EPOCH));
    }

    /** Why the current attempt is being stopped. */
    public Optional<Problem> eviction() {
        return admission != null && conditions().isTrue(EVICTED)
                ? Optional.of(conditions().why(EVICTED))
                : Optional.empty();
    }

    /** The part of its admission that still counts against quota. */
    public Optional<Admission> held() {
        return Optional.ofNullable(admission).map(whole -> whole.less(reclaimable()));
    }

    public Map<String, Integer> reclaimable() {
        Map<String, Integer> pods = new TreeMap<>();
        stored.reclaimablePods().forEach(podSet -> pods.put(podSet.name(), podSet.count()));
        return pods;
    }

    /** Before this it is not queued again. */
    public Instant backoffEnd() {
        return Conditions.instant(
                stored.requeueState() == null ? null : stored.requeueState().requeueAt());
    }

    /** How often its pods have not become ready in time. */
    public int timeouts() {
        return stored.requeueState() == null
                ? 0
                : Objects.requireNonNullElse(stored.requeueState().count(), 0);
    }

    public int pastSeconds() {
        return Objects.requireNonNullElse(stored.accumulatedPastExecutionTimeSeconds(), 0);
    }

    public List<WorkloadStatus.Eviction> evictions() {
        return stored.schedulingStats() == null
                ? List.of()
                : stored.schedulingStats().evictions();
    }

    public int evictionsFor(String reason) {
        return evictions().stream()
                .filter(eviction -> eviction.reason().equals(reason))
                .mapToInt(WorkloadStatus.Eviction::count)
                .sum();
    }

    public Conditions conditions() {
        return Conditions.of(status);
    }

    public boolean isOurs() {
        return meta.annotations().containsKey(Names.JOB_DIGEST_ANNOTATION);
    }

    public boolean isOnWorker() {
        return isOurs() && admission != null && !admission.cluster().isEmpty();
    }

    public boolean hasFinalizer() {
        return meta.finalizers().contains(Names.FINALIZER);
    }

    /** Whether this still says what the job asks for. */
    public boolean describes(HubJob job) {
        return hasDigestOf(job)
                && (job.unreadable() != null || (written.equals(job.podSets()) && asksAs(job.asks())))
                && localQueue().equals(job.localQueue());
    }

    /** Whether the job was scaled. The scale subresource gets past the webhook. */
    public boolean isOutgrownBy(HubJob job) {
        return job.unreadable() == null
                && !hasDigestOf(job)
                && !podSets.stream()
                        .map(PodSet::count)
                        .toList()
                        .equals(job.podSets().stream().map(PodSet::count).toList());
    }

    private boolean hasDigestOf(HubJob job) {
        return JobDigest.matches(job, meta.annotations().getOrDefault(Names.JOB_DIGEST_ANNOTATION, ""));
    }

    private boolean asksAs(HubJob.Asks asks) {
        return Objects.requireNonNullElse(spec.podSets().get(0).minCount(), 0)
                        == asks.minCount().orElse(0)
                && Objects.requireNonNullElse(spec.maximumExecutionTimeSeconds(), 0)
                        == asks.maxSeconds().orElse(0);
    }

    private static List<PodSet> podSets(WorkloadSpec spec, UnaryOperator<JsonNode> completed) {
        try {
            return spec.podSets().stream()
                    .map(podSet -> PodSet.parse(
                            podSet.name(),
                            Objects.requireNonNullElse(podSet.count(), 1),
                            completed.apply(Objects.requireNonNullElseGet(podSet.template(), Json::object))))
                    .toList();
        } catch (InvalidInputException unreadable) {
            return List.of();
        }
    }
}
