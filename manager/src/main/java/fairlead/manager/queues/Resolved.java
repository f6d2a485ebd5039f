package fairlead.manager.queues;

import fairlead.api.Problem;
import java.util.Optional;
import java.util.function.Function;

/** What a chain of references leads to, or where it breaks. */
public sealed interface Resolved<T> {
    record Found<T>(T value) implements Resolved<T> {}

    record Broken<T>(Problem problem) implements Resolved<T> {}

    static <T> Resolved<T> broken(String reason, String message) {
        return new Broken<>(new Problem(reason, message));
    }

    default Optional<T> found() {
        return this instanceof Found<T> found ? Optional.of(found.value()) : Optional.empty();
    }

    default Optional<Problem> fault() {
        return this instanceof Broken<T> broken ? Optional.of(broken.problem()) : Optional.empty();
    }

    /** Replaces the reason of a fault, since each object on the chain reports the same fault under its own reason. */
    default Resolved<T> withReason(String reason) {
        return this instanceof Broken<T> broken
                ? broken(reason, broken.problem().message())
                : this;
    }

    /** Breaks the chain if the value that it leads to has this fault. */
    default Resolved<T> unless(Function<T, Optional<Problem>> fault) {
        return found().flatMap(fault).<Resolved<T>>map(Broken::new).orElse(this);
    }

    default <U> Resolved<U> map(Function<T, U> next) {
        return flatMap(value -> new Found<>(next.apply(value)));
    }

    default <U> Resolved<U> flatMap(Function<T, Resolved<U>> next) {
        return found().map(next).orElseGet(() -> new Broken<>(fault().orElseThrow()));
    }
}
