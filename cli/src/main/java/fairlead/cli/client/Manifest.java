package fairlead.cli.client;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.ApiPath;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** An object that a command wants to exist. */
public record Manifest(ResourceType type, ObjectNode object) {
    public ObjectKey key() {
        return ObjectKey.of(object);
    }

    public ApiPath path() {
        return pathOf(type, key());
    }

    /** For a name that a user typed, which the API server could take for part of a path. */
    static ApiPath pathOf(ResourceType type, ObjectKey key) {
        if (key.name().matches("\\.{0,2}|.*[/%].*")) {
            throw new CommandException(
                    ExitCode.USAGE, "\"%s\" cannot be the name of a %s.".formatted(key.name(), type.kind()));
        }
        return ApiPath.of(type, key);
    }

    public ApiPath collection() {
        return ApiPath.of(type).in(key().namespace());
    }

    public boolean is(ResourceType other) {
        return type.equals(other);
    }

    public Manifest labelled(Map<String, String> labels) {
        ObjectNode copy = object.deepCopy();
        labels.forEach(copy.withObject("/metadata/labels")::put);
        return new Manifest(type, copy);
    }

    /** Leaves out the object's content, which may be secret. */
    @Override
    public String toString() {
        return type.kind().toLowerCase(Locale.ROOT) + "/" + key().name();
    }
}
