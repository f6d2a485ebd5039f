package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The status that an object should have. It starts as the stored one, so fields of others stay as they are. */
public final class DesiredStatus {
    private final ResourceType type;
    private final Meta meta;
    private final JsonNode stored;
    private final ObjectNode wanted;
    private final Instant now;

    DesiredStatus(ResourceType type, ObjectNode object, Instant now) {
        this.type = type;
        this.meta = Meta.of(object);
        this.stored = object.path("status");
        this.wanted = stored instanceof ObjectNode status ? status.deepCopy() : Json.object();
        this.now = now;
    }

    String id() {
        return StatusWriteLimiter.id(type, meta.key());
    }

    ObjectNode fields() {
        return wanted;
    }

    DesiredStatus condition(String name, boolean status, Problem why) {
        wanted.set(
                "conditions",
                Conditions.of(wanted).with(name, status, why, meta, now).toJson());
        return this;
    }

    /** True with the given words unless there is a fault. */
    DesiredStatus condition(String name, Optional<Problem> fault, Problem otherwise) {
        return condition(name, fault.isEmpty(), fault.orElse(otherwise));
    }

    /** A condition that is there only while it is true. */
    DesiredStatus warning(String name, Optional<Problem> why) {
        wanted.set(
                "conditions",
                why.isPresent()
                        ? Conditions.of(wanted).toJson()
                        : Conditions.of(wanted).without(name).toJson());
        return why.map(problem -> condition(name, true, problem)).orElse(this);
    }

    DesiredStatus ignoring(List<String> fields) {
        return warning(
                "FieldsIgnored",
                fields.isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Problem(
                                "Unsupported",
                                "Fairlead does not act on %s. Remove them, or expect no effect."
                                        .formatted(String.join(", ", fields)))));
    }

    /** Asked of every object at every tick, and as a rule nothing has changed. */
    boolean differs() {
        return !stored.equals(wanted) && !Json.canonical(stored).equals(Json.canonical(wanted));
    }

    /** Conditions are news, and jobs wait for the note of their lost attempts; figures can wait. */
    boolean isUrgent() {
        return !Json.canonical(stored.path("conditions")).equals(Json.canonical(wanted.path("conditions")))
                || wanted.path("lostAttempts").size()
                        > stored.path("lostAttempts").size();
    }

    Request write() {
        return Request.patchStatus(type, meta, Json.mergePatch(stored, wanted));
    }
}
