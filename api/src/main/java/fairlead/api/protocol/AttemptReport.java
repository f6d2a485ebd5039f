package fairlead.api.protocol;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.node.ObjectNode;

/**
 * The state of one attempt on a worker.
 *
 * @param job the copy's key; its name is empty if only pods are left
 * @param status the copy's status, as the worker wrote it
 * @param unbound by pod set, the pods that the copy needs and no node holds yet
 * @param stalled whether it needs pods, and none has ever been bound
 * @param note what stands in the attempt's way, if anything
 */
public record AttemptReport(
        Attempt attempt,
        ObjectKey job,
        Phase phase,
        ObjectNode status,
        Map<String, Integer> unbound,
        boolean stalled,
        String note) {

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
        note = Text.oneLine(Objects.requireNonNullElse(note, ""));
    }

    public static AttemptReport of(Attempt attempt, ObjectKey job, Phase phase, String note) {
        return new AttemptReport(attempt, job, phase, Json.object(), Map.of(), false, note);
    }
}
