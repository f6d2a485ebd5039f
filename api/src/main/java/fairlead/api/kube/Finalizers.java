package fairlead.api.kube;

import fairlead.api.Json;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Merge patches that add or remove one finalizer, and keep the object's others. */
public final class Finalizers {
    private Finalizers() {}

    public static ObjectNode adding(Meta object, String finalizer) {
        ObjectNode patch = removing(object, finalizer);
        patch.withArray("/metadata/finalizers").add(finalizer);
        return patch;
    }

    public static ObjectNode removing(Meta object, String finalizer) {
        ObjectNode patch = Json.object();
        ArrayNode others = patch.withArray("/metadata/finalizers");
        object.finalizers().stream().filter(name -> !name.equals(finalizer)).forEach(others::add);
        return patch;
    }
}
