package fairlead.manager.scheduler.quota;

import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Amounts of quota. Sums stop at the largest long. */
public record Usage(Map<FlavorResource, Long> amounts) {
    public static final Usage NONE = new Usage(Map.of());

    public static Usage of(String flavor, Resources resources) {
        Map<FlavorResource, Long> amounts = new HashMap<>();
        resources.amounts().forEach((resource, amount) -> amounts.put(new FlavorResource(flavor, resource), amount));
        return new Usage(amounts);
    }

    public long get(FlavorResource item) {
        return amounts.getOrDefault(item, 0L);
    }

    public Usage plus(Usage other) {
        Map<FlavorResource, Long> total = new HashMap<>(amounts);
        other.amounts.forEach((item, amount) -> total.merge(item, amount, Usage::sum));
        return new Usage(total);
    }

    public static Usage total(Stream<Usage> parts) {
        Map<FlavorResource, Long> total = new HashMap<>();
        parts.forEach(part -> part.amounts.forEach((item, amount) -> total.merge(item, amount, Usage::sum)));
        return new Usage(total);
    }

    /** Empty if a sum has stopped at the largest long, since what it lost is not known. */
    public Optional<Usage> minus(Usage part) {
        if (amounts.containsValue(Long.MAX_VALUE)) {
            return Optional.empty();
        }
        Map<FlavorResource, Long> rest = new HashMap<>(amounts);
        part.amounts.forEach((item, amount) -> rest.merge(item, -amount, Long::sum));
        return Optional.of(new Usage(rest));
    }

    /** Such as "2 cpu, 8 nvidia.com/gpu of flavor a100". */
    public String describe() {
        Map<String, Set<String>> byFlavor = new TreeMap<>();
        amounts.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(FlavorResource::resource)))
                .forEach(entry -> byFlavor.computeIfAbsent(entry.getKey().flavor(), first -> new LinkedHashSet<>())
                        .add(Quantities.format(entry.getKey().resource(), entry.getValue()) + " "
                                + entry.getKey().resource()));
        return byFlavor.isEmpty()
                ? "nothing that counts"
                : byFlavor.entrySet().stream()
                        .map(flavor -> String.join(", ", flavor.getValue()) + " of flavor " + flavor.getKey())
                        .collect(Collectors.joining("; "));
    }

    public Set<FlavorResource> items() {
        return amounts.keySet();
    }

    public boolean isWithin(ToLongFunction<FlavorResource> limit) {
        for (Map.Entry<FlavorResource, Long> amount : amounts.entrySet()) {
            if (amount.getValue() > limit.applyAsLong(amount.getKey())) {
                return false;
            }
        }
        return true;
    }

    public static long sum(long a, long b) {
        return b > 0 && a > Long.MAX_VALUE - b ? Long.MAX_VALUE : a + b;
    }
}
