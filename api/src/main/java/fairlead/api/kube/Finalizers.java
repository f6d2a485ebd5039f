package fairlead.api.kube;

import fairlead.api.Json;
import fairlead.api.Names;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Merge patches that add or remove Fairlead's finalizer, and keep those of others. */
public final class Finalizers {
    private Finalizers() {}

    public static ObjectNode adding(Meta object) {
        ObjectNode patch = removing(object);
        patch.withArray("/metadata/finalizers").add(Names.FINALIZER);
        return patch;
    }

    public static ObjectNode removing(Meta object) {
        ObjectNode patch = Json.object();
        ArrayNode others = patch.withArray("/metadata/finalizers");
        object.finalizers().stream()
                .filter(name -> !name.equals(Names.FINALIZER))
                .forEach(others::add);
        return patch;
    }
}
