package fairlead.api.resources;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import fairlead.api.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;
import tools.jackson.databind.JsonNode;

/**
 * Amounts by resource name, in the units of {@link Quantities}. Sums stop at the largest long and differences at
 * zero, so no request can wrap around into free quota. An amount of zero is the same as none.
 */
public record Resources(@JsonValue Map<String, Long> amounts) {
    public static final String CPU = "cpu";
    public static final String PODS = "pods";
    public static final Resources NONE = new Resources(Map.of());

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Resources {
        Map<String, Long> positive = new TreeMap<>(amounts);
        positive.values().removeIf(amount -> amount <= 0);
        amounts = Collections.unmodifiableMap(positive);
    }

    /** Reads a Kubernetes resource list, such as a container's requests. */
    public static Resources parse(JsonNode list) {
        return parse(Json.strings(list));
    }

    public static Resources parse(Map<String, String> quantities) {
        Map<String, Long> amounts = new HashMap<>();
        quantities.forEach((name, text) -> amounts.put(name, Quantities.parse(name, text)));
        return new Resources(amounts);
    }

    public long get(String resource) {
        return amounts.getOrDefault(resource, 0L);
    }

    public Set<String> names() {
        return amounts.keySet();
    }

    public Resources with(String resource, long amount) {
        Map<String, Long> next = new HashMap<>(amounts);
        next.put(resource, amount);
        return new Resources(next);
    }

    public Resources only(Collection<String> resources) {
        Map<String, Long> kept = new HashMap<>(amounts);
        kept.keySet().retainAll(resources);
        return new Resources(kept);
    }

    public Resources plus(Resources other) {
        return combine(other, (a, b) -> a > Long.MAX_VALUE - b ? Long.MAX_VALUE : a + b);
    }

    public Resources minus(Resources other) {
        return combine(other, (a, b) -> a - b);
    }

    public Resources max(Resources other) {
        return combine(other, Math::max);
    }

    public Resources times(long count) {
        return combine(NONE, (a, unused) -> count > 0 && a > Long.MAX_VALUE / count ? Long.MAX_VALUE : a * count);
    }

    /** One of {@code count} equal parts, rounded down. */
    public Resources per(long count) {
        return combine(NONE, (a, unused) -> a / count);
    }

    /** How many times {@code each} fits into this. */
    public long holds(Resources each) {
        long times = Long.MAX_VALUE;
        for (Map.Entry<String, Long> need : each.amounts.entrySet()) {
            times = Math.min(times, get(need.getKey()) / need.getValue());
        }
        return times;
    }

    public Map<String, String> toQuantities() {
        Map<String, String> quantities = new TreeMap<>();
        amounts.forEach((name, amount) -> quantities.put(name, Quantities.format(name, amount)));
        return quantities;
    }

    private Resources combine(Resources other, LongBinaryOperator operator) {
        Map<String, Long> result = new HashMap<>();
        amounts.forEach((name, amount) -> result.put(name, operator.applyAsLong(amount, other.get(name))));
        other.amounts.forEach((name, amount) -> result.putIfAbsent(name, operator.applyAsLong(0, amount)));
        return new Resources(result);
    }
}
