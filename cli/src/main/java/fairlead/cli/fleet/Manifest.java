package fairlead.cli.fleet;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.cli.ApiPath;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** An object that a command wants to exist. */
record Manifest(ResourceType type, ObjectNode object) {
    ObjectKey key() {
        return ObjectKey.of(object);
    }

    ApiPath path() {
        return ApiPath.of(type, key());
    }

    ApiPath collection() {
        return ApiPath.of(type).in(key().namespace());
    }

    boolean is(ResourceType other) {
        return type.equals(other);
    }

    Manifest labelled(Map<String, String> labels) {
        ObjectNode copy = object.deepCopy();
        labels.forEach(copy.withObject("/metadata/labels")::put);
        return new Manifest(type, copy);
    }

    /** Never its content, which may be secret. */
    @Override
    public String toString() {
        return type.kind().toLowerCase(Locale.ROOT) + "/" + key().name();
    }
}
