package fairlead.api.nodes;

import fairlead.api.Json;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A pod's toleration. An empty key or effect matches any key or effect. */
public record PodToleration(String key, boolean anyValue, String value, String effect) {
    public static final PodToleration ANY = new PodToleration("", true, "", "");

    public PodToleration {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(effect, "effect");
    }

    public static List<PodToleration> parseAll(JsonNode tolerations) {
        return tolerations
                .valueStream()
                .map(toleration -> new PodToleration(
                        Json.text(toleration.path("key")),
                        Json.text(toleration.path("operator")).equals("Exists"),
                        Json.text(toleration.path("value")),
                        Json.text(toleration.path("effect"))))
                .toList();
    }

    boolean tolerates(NodeTaint taint) {
        return (effect.isEmpty() || effect.equals(taint.effect()))
                && (key.isEmpty() || key.equals(taint.key()))
                && (anyValue || value.equals(taint.value()));
    }
}
