package fairlead.agent.core.copy;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.JobResults;
import fairlead.api.kinds.integrations.BuiltInKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** A job on the worker that carries this hub's origin. */
public record Copy(JobKind kind, Meta meta, ObjectNode object) {
    public ObjectNode status() {
        return object.path("status") instanceof ObjectNode status ? status : Json.object();
    }

    /** The copy as it ended, unless it has not ended or its timestamps show that it was deleted first. */
    Optional<Copy> result() {
        return JobResults.result(kind, object).map(ended -> new Copy(kind, meta, ended));
    }

    /** Drops the spec, which is most of a copy's size, since a finished copy may be remembered for a day. */
    Copy withOnlyItsStatus() {
        return new Copy(kind, meta, Json.object().set("status", status()));
    }

    /** A patch that applies only to this version of the copy. */
    public Request patch(ObjectNode patch) {
        return Request.patch(kind.type(), meta, patch);
    }

    /** The copy as it was admitted, if its parallelism is lowered while some of its pods terminate. */
    public Copy withFullParallelism() {
        String full = meta.annotations().get(Names.FULL_PARALLELISM_ANNOTATION);
        if (full == null || !full.matches("[0-9]{1,9}")) {
            return this;
        }
        ObjectNode whole = object.deepCopy();
        Json.put(whole, "/spec/parallelism", Integer.parseInt(full));
        return new Copy(kind, meta, whole);
    }

    public Progress progress() {
        return kind.progressIn(status());
    }

    boolean hasResultFinalizer() {
        return meta.finalizers().contains(Names.RESULT_FINALIZER);
    }

    /** Whether it has failed, or only waits for its last pods before it does. */
    public boolean isFailing() {
        return kind.outcome(object).filter(outcome -> !outcome.succeeded()).isPresent()
                || (isBatchJob() && Conditions.of(status()).isTrue("FailureTarget"));
    }

    /** A batch Job makes its pods itself, and makes no more once it is being deleted. Other kinds promise neither. */
    public boolean isBatchJob() {
        return kind.name().equals(BuiltInKinds.JOB.name());
    }
}
