package fairlead.manager.core.workloads;

import fairlead.manager.lifecycle.step.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Delays each of a workload's writes until it has been wanted for its whole delay. */
final class WriteDebouncer {
    /** Another delay means another kind of write, which does not inherit the time waited. */
    private record Key(Step.Topic topic, Duration delay) {
        static Key of(Step.Write write) {
            return new Key(write.topic(), write.delay());
        }
    }

    /** In the order of their turns. */
    private final Map<Key, Instant> dueAt = new LinkedHashMap<>();

    /** Takes in the writes that are wanted now, and returns the next write that has waited long enough. */
    Optional<Step.Write> due(Step step, Instant now) {
        Map<Key, Step.Write> wanted = new LinkedHashMap<>();
        step.writes().forEach(write -> wanted.put(Key.of(write), write));
        dueAt.keySet().retainAll(wanted.keySet());
        wanted.keySet().forEach(key -> dueAt.putIfAbsent(key, now.plus(key.delay())));
        return dueAt.keySet().stream()
                .filter(key -> !now.isBefore(dueAt.get(key)))
                .findFirst()
                .map(wanted::get);
    }

    void succeeded(Step.Write write) {
        dueAt.remove(Key.of(write));
    }

    /** A failed write stays due, but moves behind the others, since it may fail for ever. */
    void failed(Step.Write write) {
        Optional.ofNullable(dueAt.remove(Key.of(write))).ifPresent(time -> dueAt.put(Key.of(write), time));
    }

    /** When the first of the writes that are wanted will have waited long enough. */
    Optional<Instant> next() {
        return dueAt.values().stream().min(Comparator.naturalOrder());
    }
}
