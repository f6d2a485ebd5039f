package fairlead.manager.scheduler;

import fairlead.api.resources.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** Quota in use, by flavor. */
public record Usage(Map<String, Resources> byFlavor) {
    public static final Usage NONE = new Usage(Map.of());

    public Resources of(String flavor) {
        return byFlavor.getOrDefault(flavor, Resources.NONE);
    }

    public Usage plus(Usage other) {
        return combine(other, Resources::plus);
    }

    Usage plus(String flavor, Resources amount) {
        return plus(new Usage(Map.of(flavor, amount)));
    }

    Usage minus(Usage other) {
        return combine(other, Resources::minus);
    }

    /** Whether a sum has stopped at the largest long, so that subtracting from it would give too little. */
    boolean isCapped() {
        return byFlavor.values().stream().anyMatch(used -> used.amounts().containsValue(Long.MAX_VALUE));
    }

    private Usage combine(Usage other, BiFunction<Resources, Resources, Resources> operator) {
        Map<String, Resources> result = new HashMap<>(byFlavor);
        other.byFlavor.forEach((flavor, amount) -> result.put(flavor, operator.apply(of(flavor), amount)));
        result.values().removeIf(Resources.NONE::equals);
        return new Usage(Map.copyOf(result));
    }
}
