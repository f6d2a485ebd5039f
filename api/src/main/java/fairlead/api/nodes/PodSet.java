package fairlead.api.nodes;

import fairlead.api.InvalidInputException;
import tools.jackson.databind.JsonNode;

/** A group of identical pods that must run at the same time. */
public record PodSet(String name, int count, PodShape shape) {
    public PodSet {
        if (count < 0) {
            throw new InvalidInputException("Pod set %s has count %d. Use 0 or more.".formatted(name, count));
        }
    }

    public static PodSet parse(String name, int count, JsonNode template) {
        return new PodSet(name, count, PodShape.parse(template.path("spec")));
    }

    public PodSet withCount(int pods) {
        return new PodSet(name, pods, shape);
    }

    public PodSet withShape(PodShape other) {
        return new PodSet(name, count, other);
    }
}
