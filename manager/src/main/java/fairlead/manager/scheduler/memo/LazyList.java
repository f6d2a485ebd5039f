package fairlead.manager.scheduler.memo;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;

/** The results of a pure function for each element of a list. Each is computed on first use. */
public final class LazyList<S, T> extends AbstractList<T> implements RandomAccess {
    private final List<S> sources;
    private final Function<S, T> compute;
    private final AtomicReferenceArray<T> results;

    public LazyList(List<S> sources, Function<S, T> compute) {
        this.sources = sources;
        this.compute = compute;
        this.results = new AtomicReferenceArray<>(sources.size());
    }

    @Override
    public T get(int index) {
        T known = results.get(index);
        if (known == null) {
            known = compute.apply(sources.get(index));
            results.lazySet(index, known);
        }
        return known;
    }

    @Override
    public int size() {
        return sources.size();
    }
}
