package fairlead.agent.core;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import tools.jackson.databind.node.ObjectNode;

/** A job on the worker that carries this hub's origin. */
record Copy(JobKind kind, Meta meta, ObjectNode object) {
    ObjectNode status() {
        return object.path("status") instanceof ObjectNode status ? status : Json.object();
    }

    /** A job whose pods are killed by its deletion may well report Failed, but that is not its result. */
    boolean hasResult() {
        return !meta.deleting() && kind.outcome(object).isPresent();
    }

    boolean hasFailed() {
        return kind.outcome(object).filter(outcome -> !outcome.succeeded()).isPresent();
    }
}
