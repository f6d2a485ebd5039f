package fairlead.api;

import java.nio.charset.StandardCharsets;
import tools.jackson.databind.node.ObjectNode;

/** Fixtures are written in YAML, as people write them for kubectl. */
public final class Manifests {

    private Manifests() {}

    public static ObjectNode yaml(String text) {
        return Yaml.read(text.getBytes(StandardCharsets.UTF_8), "The fixture");
    }
}
