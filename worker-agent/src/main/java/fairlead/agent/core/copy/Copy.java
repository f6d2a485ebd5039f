package fairlead.agent.core.copy;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.JobResults;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** A job on the worker that carries this hub's origin. */
public record Copy(JobKind kind, Meta meta, ObjectNode object) {
    public ObjectNode status() {
        return object.path("status") instanceof ObjectNode status ? status : Json.object();
    }

    /** This copy as it ended, unless it has not, or was deleted first. */
    Optional<Copy> result() {
        return JobResults.result(kind, object).map(ended -> new Copy(kind, meta, ended));
    }

    /** A finished copy is remembered for a day, and its spec is most of its size. */
    Copy withOnlyItsStatus() {
        return new Copy(kind, meta, Json.object().set("status", status()));
    }

    public Progress progress() {
        return kind.progressIn(status());
    }

    boolean isHeld() {
        return meta.finalizers().contains(Names.RESULT_FINALIZER);
    }

    public boolean hasFailed() {
        return kind.outcome(object).filter(outcome -> !outcome.succeeded()).isPresent();
    }
}
