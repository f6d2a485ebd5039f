package fairlead.api.fairness;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A queue in which namespaces take turns, so a flood in one delays another by one item. Within a namespace, items wait in
 * lanes, of which lane 0 is the most urgent. An item waits only once, however often it is added. Not thread-safe.
 */
public final class FairQueue<T> {
    /** After so many turns in a row, a lane leaves one to the less urgent lanes, so that they never starve. */
    private static final int TURNS_IN_A_ROW = 3;

    private static final class Lane<T> {
        final Set<T> items = new LinkedHashSet<>();
        int turnsInARow;
    }

    private final Function<T, String> namespaceOf;

    /** In the order of their turns. A namespace is left out while it has nothing, and its last lane is never empty. */
    private final Map<String, List<Lane<T>>> byNamespace = new LinkedHashMap<>();

    public FairQueue(Function<T, String> namespaceOf) {
        this.namespaceOf = namespaceOf;
    }

    public void add(T item) {
        add(item, 0);
    }

    /** An item that waits in this lane keeps its place, and one that waits in another lane moves. */
    public void add(T item, int lane) {
        List<Lane<T>> lanes = byNamespace.computeIfAbsent(namespaceOf.apply(item), first -> new ArrayList<>());
        while (lanes.size() <= lane) {
            lanes.add(new Lane<>());
        }
        for (int each = 0; each < lanes.size(); each++) {
            if (each == lane) {
                lanes.get(each).items.add(item);
            } else {
                lanes.get(each).items.remove(item);
            }
        }
        trim(lanes);
    }

    public void addAll(Iterable<T> items) {
        items.forEach(this::add);
    }

    public void remove(T item) {
        byNamespace.computeIfPresent(namespaceOf.apply(item), (same, lanes) -> {
            lanes.forEach(lane -> lane.items.remove(item));
            trim(lanes);
            return lanes.isEmpty() ? null : lanes;
        });
    }

    public boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    /** Every item, in no particular order. */
    public Stream<T> stream() {
        return byNamespace.values().stream().flatMap(List::stream).flatMap(lane -> lane.items.stream());
    }

    /** Removes the next items, up to the limit. */
    public List<T> take(int limit) {
        List<T> items = new ArrayList<>();
        while (items.size() < limit && !isEmpty()) {
            poll().ifPresent(items::add);
        }
        return items;
    }

    public Optional<T> poll() {
        return poll(any -> true);
    }

    /** Removes the next item of the first namespace that may have its turn. Those that are passed over keep their places. */
    public Optional<T> poll(Predicate<String> mayHaveTurn) {
        for (Map.Entry<String, List<Lane<T>>> turn : byNamespace.entrySet()) {
            if (mayHaveTurn.test(turn.getKey())) {
                return Optional.of(takeTurn(turn.getKey(), turn.getValue()));
            }
        }
        return Optional.empty();
    }

    private T takeTurn(String namespace, List<Lane<T>> lanes) {
        Iterator<T> oldestFirst = nextLane(lanes).items.iterator();
        T item = oldestFirst.next();
        oldestFirst.remove();
        trim(lanes);
        byNamespace.remove(namespace);
        if (!lanes.isEmpty()) {
            byNamespace.put(namespace, lanes);
        }
        return item;
    }

    private Lane<T> nextLane(List<Lane<T>> lanes) {
        for (Lane<T> lane : lanes.subList(0, lanes.size() - 1)) {
            if (!lane.items.isEmpty()) {
                if (lane.turnsInARow++ < TURNS_IN_A_ROW) {
                    return lane;
                }
                lane.turnsInARow = 0;
            }
        }
        return lanes.get(lanes.size() - 1);
    }

    private void trim(List<Lane<T>> lanes) {
        while (!lanes.isEmpty() && lanes.get(lanes.size() - 1).items.isEmpty()) {
            lanes.remove(lanes.size() - 1);
        }
    }
}
