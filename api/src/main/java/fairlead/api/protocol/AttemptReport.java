package fairlead.api.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The state of one attempt on a worker.
 *
 * @param job the copy's key; its name is empty if only pods are left
 * @param status the copy's status, as the worker wrote it
 * @param unbound by pod set, the pods that the copy needs and no node holds yet
 * @param bound by node, what its unfinished pods take there, which is the room that stopping it would free
 * @param stalled whether it has done no work yet, and cannot get all its pods on nodes
 * @param lacking whether it has done no work yet, and its pods need an object that the worker lacks; the note names it
 * @param note what stands in the attempt's way, if anything
 * @param failure the pod that failed first or cannot start, also if the job has got over that
 * @param lastPods by pod set, the pods that are still terminating, once no controller can make another; empty until then
 * @param provenance the annotation of that name on the copy; empty once the copy is being deleted before its end
 * @param health of a running attempt's pods; null if the agent does not say
 */
public record AttemptReport(
        Attempt attempt,
        ObjectKey job,
        Phase phase,
        ObjectNode status,
        Map<String, Integer> unbound,
        Map<String, Resources> bound,
        boolean stalled,
        boolean lacking,
        String note,
        @Nullable PodFailure failure,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Integer> lastPods,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String provenance,
        @Nullable PodHealth health) {

    public enum Phase {
        /** The create has not been answered yet. */
        CREATING,
        /** The worker would not take the copy. */
        REJECTED,
        RUNNING,
        /** The status is final. */
        ENDED,
        /** The copy was deleted or suspended before it ended. Pods may remain. */
        INTERRUPTED,
        /** No copy, unfinished pod or create in flight remains, and none will come. */
        GONE
    }

    public AttemptReport {
        Objects.requireNonNull(attempt, "attempt");
        Objects.requireNonNull(job, "job");
        Objects.requireNonNull(phase, "phase");
        status = Objects.requireNonNullElseGet(status, Json::object);
        unbound = Json.orEmpty(unbound);
        bound = Json.orEmpty(bound);
        note = Text.oneLine(Objects.requireNonNullElse(note, ""));
        lastPods = Json.orEmpty(lastPods);
        provenance = Objects.requireNonNullElse(provenance, "");
    }

    /** Of an attempt that may still get new pods. */
    public AttemptReport(
            Attempt attempt,
            ObjectKey job,
            Phase phase,
            ObjectNode status,
            Map<String, Integer> unbound,
            Map<String, Resources> bound,
            boolean stalled,
            boolean lacking,
            String note,
            @Nullable PodFailure failure) {
        this(attempt, job, phase, status, unbound, bound, stalled, lacking, note, failure, Map.of(), "", null);
    }

    /** With no pod that has failed. */
    public AttemptReport(
            Attempt attempt,
            ObjectKey job,
            Phase phase,
            ObjectNode status,
            Map<String, Integer> unbound,
            Map<String, Resources> bound,
            boolean stalled,
            boolean lacking,
            String note) {
        this(attempt, job, phase, status, unbound, bound, stalled, lacking, note, null);
    }

    public static AttemptReport of(Attempt attempt, ObjectKey job, Phase phase, String note) {
        return new AttemptReport(attempt, job, phase, Json.object(), Map.of(), Map.of(), false, false, note);
    }

    public AttemptReport withLastPods(Map<String, Integer> pods) {
        return new AttemptReport(
                attempt, job, phase, status, unbound, bound, stalled, lacking, note, failure, pods, provenance, health);
    }

    public AttemptReport withProvenance(String annotation) {
        return new AttemptReport(
                attempt,
                job,
                phase,
                status,
                unbound,
                bound,
                stalled,
                lacking,
                note,
                failure,
                lastPods,
                annotation,
                health);
    }

    public AttemptReport withHealth(PodHealth pods) {
        return new AttemptReport(
                attempt,
                job,
                phase,
                status,
                unbound,
                bound,
                stalled,
                lacking,
                note,
                failure,
                lastPods,
                provenance,
                pods);
    }
}
