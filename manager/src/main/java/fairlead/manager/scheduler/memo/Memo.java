package fairlead.manager.scheduler.memo;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The results of one pure function. Users can make up any number of keys, so it starts over when it is full. */
public final class Memo<K, V> {
    private final Map<K, V> results = new ConcurrentHashMap<>();
    private final int limit;

    public Memo(int limit) {
        this.limit = limit;
    }

    public V get(K key, Function<K, V> compute) {
        V known = results.get(key);
        if (known == null) {
            if (results.size() >= limit) {
                results.clear();
            }
            known = compute.apply(key);
            results.put(key, known);
        }
        return known;
    }
}
