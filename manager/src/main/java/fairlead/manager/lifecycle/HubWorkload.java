package fairlead.manager.lifecycle;

import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.AdmissionCheckState;
import fairlead.api.kueue.WorkloadSpec;
import fairlead.api.kueue.WorkloadStatus;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.Admission;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A Workload as stored: the durable record of a job's place in the queue, its admission and its attempts.
 *
 * @param podSets empty if someone has made them unreadable
 */
public record HubWorkload(
        Meta meta,
        WorkloadSpec spec,
        JsonNode status,
        List<PodSet> podSets,
        @Nullable Admission admission,
        List<WorkloadStatus.Eviction> evictions) {

    static final String QUOTA_RESERVED = "QuotaReserved";
    static final String ADMITTED = "Admitted";
    static final String EVICTED = "Evicted";
    static final String REQUEUED = "Requeued";
    static final String PODS_READY = "PodsReady";
    static final String FINISHED = "Finished";
    /** Fairlead's own: the workload is admitted, and something on its worker keeps it from going on. */
    static final String WAITING_FOR_WORKER = "WaitingForWorker";

    public static HubWorkload parse(ObjectNode object) {
        WorkloadSpec spec = Json.read(object.path("spec"), WorkloadSpec.class);
        WorkloadStatus status = Json.read(object.path("status"), WorkloadStatus.class);
        return new HubWorkload(
                Meta.of(object),
                spec,
                object.path("status"),
                podSets(spec),
                admission(status),
                status.schedulingStats() == null
                        ? List.of()
                        : status.schedulingStats().evictions());
    }

    /** Evictions are counted in the write that ends an attempt, so the number holds while it is being stopped. */
    public Attempt attempt() {
        return new Attempt(
                meta.uid(),
                1 + evictions.stream().mapToInt(WorkloadStatus.Eviction::count).sum());
    }

    public ObjectKey localQueue() {
        return new ObjectKey(meta.key().namespace(), Objects.requireNonNullElse(spec.queueName(), ""));
    }

    /** The name of its job's kind. */
    public String kind() {
        return meta.annotations().getOrDefault(Names.JOB_KIND_ANNOTATION, "");
    }

    public boolean isFinished() {
        return conditions().isTrue(FINISHED);
    }

    /** Finished, and its copy is confirmed gone: nothing more is expected of its cluster. */
    public boolean isReleased() {
        return isFinished() && !hasFinalizer();
    }

    public boolean isActive() {
        return !Boolean.FALSE.equals(spec.active());
    }

    /** Why the current attempt is being stopped. */
    public Optional<Problem> eviction() {
        return admission != null && conditions().isTrue(EVICTED)
                ? Optional.of(conditions().why(EVICTED))
                : Optional.empty();
    }

    int evictionsFor(String reason) {
        return evictions.stream()
                .filter(eviction -> eviction.reason().equals(reason))
                .mapToInt(WorkloadStatus.Eviction::count)
                .sum();
    }

    Conditions conditions() {
        return Conditions.of(status);
    }

    boolean isOurs() {
        return meta.annotations().containsKey(Names.JOB_DIGEST_ANNOTATION);
    }

    boolean isOnWorker() {
        return isOurs() && admission != null && !admission.isOnHub();
    }

    boolean hasFinalizer() {
        return meta.finalizers().contains(Names.FINALIZER);
    }

    /** Whether this still says what the job asks for. */
    boolean describes(HubJob job) {
        return job.digest().equals(meta.annotations().get(Names.JOB_DIGEST_ANNOTATION))
                && (job.unreadable() != null || podSets.equals(job.podSets()))
                && localQueue().equals(job.localQueue());
    }

    /** Whether the job was scaled. The scale subresource gets past the webhook. */
    boolean isOutgrownBy(HubJob job) {
        return job.unreadable() == null
                && !job.digest().equals(meta.annotations().get(Names.JOB_DIGEST_ANNOTATION))
                && !podSets.stream()
                        .map(PodSet::count)
                        .toList()
                        .equals(job.podSets().stream().map(PodSet::count).toList());
    }

    private static List<PodSet> podSets(WorkloadSpec spec) {
        try {
            return spec.podSets().stream()
                    .map(podSet -> PodSet.parse(
                            podSet.name(),
                            Objects.requireNonNullElse(podSet.count(), 1),
                            Objects.requireNonNullElseGet(podSet.template(), Json::object)))
                    .toList();
        } catch (InvalidInputException unreadable) {
            return List.of();
        }
    }

    private static @Nullable Admission admission(WorkloadStatus status) {
        if (status.admission() == null) {
            return null;
        }
        List<Admission.Charge> charges = status.admission().podSetAssignments().stream()
                .map(assignment -> new Admission.Charge(
                        assignment.name(),
                        Objects.requireNonNullElse(assignment.count(), 0),
                        assignment.flavors(),
                        Resources.parse(Json.tree(assignment.resourceUsage()))))
                .toList();
        return new Admission(
                Objects.requireNonNullElse(status.admission().clusterQueue(), ""),
                status.admissionChecks().stream()
                        .findFirst()
                        .map(AdmissionCheckState::name)
                        .orElse(""),
                Objects.requireNonNullElse(status.clusterName(), ""),
                charges);
    }
}
