package fairlead.api;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map backed by arrays. The manager keeps several maps for every node and job, and entry objects would
 * take most of its heap. A subclass holds the values.
 */
public abstract class ArrayMap<V> extends AbstractMap<String, V> {
    /** Never changed, so maps with the same keys can share it. */
    protected final String[] keys;

    protected ArrayMap(String[] keys) {
        this.keys = keys;
    }

    protected abstract V valueAt(int index);

    /** Negative if the key is absent. Override it unless the keys are sorted. */
    protected int indexOf(String key) {
        return Arrays.binarySearch(keys, key);
    }

    @Override
    public final int size() {
        return keys.length;
    }

    @Override
    public final boolean containsKey(Object key) {
        return key instanceof String name && indexOf(name) >= 0;
    }

    @Override
    public final @Nullable V get(Object key) {
        int index = key instanceof String name ? indexOf(name) : -1;
        return index < 0 ? null : valueAt(index);
    }

    @Override
    public final void forEach(BiConsumer<? super String, ? super V> action) {
        for (int i = 0; i < keys.length; i++) {
            action.accept(keys[i], valueAt(i));
        }
    }

    @Override
    public final Set<String> keySet() {
        return new View<>(index -> keys[index]) {
            @Override
            public boolean contains(Object key) {
                return containsKey(key);
            }
        };
    }

    @Override
    public final Set<Map.Entry<String, V>> entrySet() {
        return new View<>(index -> Map.entry(keys[index], valueAt(index))) {
            @Override
            public boolean contains(Object other) {
                return other instanceof Map.Entry<?, ?> entry
                        && containsKey(entry.getKey())
                        && entry.getValue().equals(get(entry.getKey()));
            }
        };
    }

    private class View<T> extends AbstractSet<T> {
        private final IntFunction<T> itemAt;

        View(IntFunction<T> itemAt) {
            this.itemAt = itemAt;
        }

        @Override
        public int size() {
            return keys.length;
        }

        @Override
        public Iterator<T> iterator() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < keys.length;
                }

                @Override
                public T next() {
                    return itemAt.apply(next++);
                }
            };
        }
    }
}
