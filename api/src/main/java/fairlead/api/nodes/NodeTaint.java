package fairlead.api.nodes;

import fairlead.api.Json;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A taint on a node, or on the nodes that a flavor stands for. */
public record NodeTaint(String key, String value, String effect) {
    public NodeTaint {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(effect, "effect");
    }

    public static List<NodeTaint> parseAll(JsonNode taints) {
        return taints.valueStream()
                .map(taint -> new NodeTaint(
                        Json.text(taint.path("key")), Json.text(taint.path("value")), Json.text(taint.path("effect"))))
                .toList();
    }

    /** PreferNoSchedule keeps no pod away. */
    public boolean repels(List<PodToleration> tolerations) {
        return !effect.equals("PreferNoSchedule")
                && tolerations.stream().noneMatch(toleration -> toleration.tolerates(this));
    }

    @Override
    public String toString() {
        return key + (value.isEmpty() ? "" : "=" + value) + ":" + effect;
    }
}
