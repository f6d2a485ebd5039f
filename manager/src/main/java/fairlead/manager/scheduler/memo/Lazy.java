package fairlead.manager.scheduler.memo;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed on first use. Two threads may both compute it, so the computation must be pure. */
public final class Lazy<T> implements Supplier<T> {
    private final Supplier<T> compute;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> compute) {
        this.compute = compute;
    }

    @Override
    public T get() {
        T known = value;
        if (known == null) {
            known = compute.get();
            value = known;
        }
        return known;
    }
}
