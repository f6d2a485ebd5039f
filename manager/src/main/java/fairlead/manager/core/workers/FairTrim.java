package fairlead.manager.core.workers;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses what to drop from a store that tenants share, so that one team's burst does not take another team's logs. */
public final class FairTrim {
    private FairTrim() {}

    /** The items beyond the limit. Each is the oldest item of the tenant that has most at that point. */
    public static <T> List<T> surplus(
            Collection<T> items, int limit, Function<T, String> tenant, Function<T, Instant> time) {
        Map<String, Deque<T>> byTenant = items.stream()
                .sorted(Comparator.comparing(time))
                .collect(Collectors.groupingBy(tenant, TreeMap::new, Collectors.toCollection(ArrayDeque::new)));
        return Stream.generate(() -> Collections.max(byTenant.values(), Comparator.comparingInt(Deque::size))
                        .remove())
                .limit(Math.max(0, items.size() - limit))
                .toList();
    }
}
