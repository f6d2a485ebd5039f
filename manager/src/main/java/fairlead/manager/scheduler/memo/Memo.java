package fairlead.manager.scheduler.memo;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The results of one pure function. Users can make up any number of keys, so it starts over when it is full. */
public final class Memo<K, V> {
    private final Map<K, V> results = new ConcurrentHashMap<>();
    private final int limit;

    public Memo(int limit) {
        this.limit = limit;
    }

    public V get(K key, Function<K, V> compute) {
        V known = find(key);
        if (known == null) {
            known = compute.apply(key);
            put(key, known);
        }
        return known;
    }

    public @Nullable V find(K key) {
        return results.get(key);
    }

    public void put(K key, V result) {
        if (results.size() >= limit) {
            results.clear();
        }
        results.put(key, result);
    }
}
