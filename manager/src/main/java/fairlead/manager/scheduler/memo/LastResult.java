package fairlead.manager.scheduler.memo;

import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The latest result of one pure function, for a question that is mostly repeated with the same argument. */
public final class LastResult<K, V> {
    private volatile Map.@Nullable Entry<K, V> last;

    public V get(K key, Function<K, V> compute) {
        Map.Entry<K, V> known = last;
        if (known == null || !known.getKey().equals(key)) {
            known = Map.entry(key, compute.apply(key));
            last = known;
        }
        return known.getValue();
    }
}
