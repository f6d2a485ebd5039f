package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One change in an API server's store.
 *
 * @param before a missing node for a create
 * @param after for a removal, the object's last state
 */
public record Commit(Actor actor, ResourceType type, JsonNode before, ObjectNode after, boolean removed) {
    public boolean isCreate() {
        return before.isMissingNode();
    }

    public boolean beginsDeletion() {
        return !Kube.isDeleting(before) && (removed || Kube.isDeleting(after));
    }

    @Override
    public String toString() {
        return "%s %s %s %s %s"
                .formatted(
                        actor,
                        removed ? "removes" : isCreate() ? "creates" : "changes",
                        type.kind(),
                        ObjectKey.of(after),
                        Json.mergePatch(before, after));
    }
}
