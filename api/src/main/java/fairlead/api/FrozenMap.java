package fairlead.api;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** An immutable map that is sorted by key and has no nulls. {@link #copyOf} returns it without copying. */
public final class FrozenMap<V> extends ArrayMap<V> {
    private final List<V> values;

    private FrozenMap(String[] keys, List<V> values) {
        super(keys);
        this.values = values;
    }

    public static <V> Map<String, V> copyOf(Map<String, V> map) {
        return map instanceof FrozenMap<V> ? map : of(map, value -> value);
    }

    /** A map with the same keys and converted values. */
    public static <T, V> Map<String, V> of(Map<String, T> map, Function<T, V> convert) {
        if (map.isEmpty()) {
            return Map.of();
        }
        String[] keys = map.keySet().toArray(String[]::new);
        Arrays.sort(keys);
        return new FrozenMap<>(
                keys,
                List.copyOf(Arrays.stream(keys)
                        .map(key -> convert.apply(Objects.requireNonNull(map.get(key), key)))
                        .toList()));
    }

    @Override
    protected V valueAt(int index) {
        return values.get(index);
    }
}
