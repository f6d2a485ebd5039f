package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The status that an object should have. It starts from the stored status, so other writers' fields are kept. */
public final class DesiredStatus {
    private final ResourceType type;
    private final ObjectNode object;
    private final JsonNode stored;
    private final ObjectNode wanted;
    private final Instant now;

    DesiredStatus(ResourceType type, ObjectNode object, Instant now) {
        this.type = type;
        this.object = object;
        this.stored = object.path("status");
        this.wanted = stored instanceof ObjectNode status ? Json.object().setAll(status) : Json.object();
        this.now = now;
    }

    String id() {
        return StatusWriteLimiter.id(type, ObjectKey.of(object));
    }

    /** Set or remove whole fields only, since their values are shared with the stored object. */
    ObjectNode fields() {
        return wanted;
    }

    DesiredStatus condition(String name, boolean status, Problem why) {
        Conditions conditions = Conditions.of(wanted).with(name, status, why, Meta.of(object), now);
        wanted.set("conditions", conditions.toJson());
        return this;
    }

    /** Sets the condition to False with the fault or, if there is none, to True with {@code otherwise}. */
    DesiredStatus condition(String name, Optional<Problem> fault, Problem otherwise) {
        return condition(name, fault.isEmpty(), fault.orElse(otherwise));
    }

    /** A condition that is there only while it is true. */
    DesiredStatus warning(String name, Optional<Problem> why) {
        if (why.isPresent()) {
            return condition(name, true, why.get());
        }
        if (Conditions.of(wanted).has(name)) {
            wanted.set("conditions", Conditions.of(wanted).without(name).toJson());
        }
        return this;
    }

    DesiredStatus ignoring(List<String> fields) {
        String text = "Fairlead does not act on " + String.join(", ", fields) + ". Remove them, or expect no effect.";
        return warning(
                "FieldsIgnored", fields.isEmpty() ? Optional.empty() : Optional.of(new Problem("Unsupported", text)));
    }

    /** Tries the cheap comparison first, since usually nothing has changed. */
    boolean differs() {
        return !stored.equals(wanted) && !Json.canonical(stored).equals(Json.canonical(wanted));
    }

    /** Users watch conditions, and jobs wait for their attempts to be listed as lost. Counts can wait. */
    boolean isUrgent() {
        return !Json.canonical(stored.path("conditions")).equals(Json.canonical(wanted.path("conditions")))
                || wanted.path("lostAttempts").size()
                        > stored.path("lostAttempts").size();
    }

    Request write() {
        return Request.patchStatus(type, Meta.of(object), Json.mergePatch(stored, wanted));
    }
}
