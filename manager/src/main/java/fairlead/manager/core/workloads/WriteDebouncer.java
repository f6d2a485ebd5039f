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
    private record Wish(Step.Topic topic, Duration delay) {
        static Wish of(Step.Write write) {
            return new Wish(write.topic(), write.delay());
        }
    }

    /** In the order of their turns. */
    private final Map<Wish, Instant> wantedSince = new LinkedHashMap<>();

    /** Takes in the writes that are wanted now, and returns the next write that has waited long enough. */
    Optional<Step.Write> due(Step step, Instant now) {
        Map<Wish, Step.Write> wanted = new LinkedHashMap<>();
        step.writes().forEach(write -> wanted.put(Wish.of(write), write));
        wantedSince.keySet().retainAll(wanted.keySet());
        wanted.keySet().forEach(wish -> wantedSince.putIfAbsent(wish, now));
        return wantedSince.entrySet().stream()
                .filter(wish -> !now.isBefore(wish.getValue().plus(wish.getKey().delay())))
                .findFirst()
                .map(wish -> wanted.get(wish.getKey()));
    }

    void succeeded(Step.Write write) {
        wantedSince.remove(Wish.of(write));
    }

    /** A failed write stays due, but moves behind the others, since it may fail for ever. */
    void failed(Step.Write write) {
        Wish wish = Wish.of(write);
        Optional.ofNullable(wantedSince.remove(wish)).ifPresent(since -> wantedSince.put(wish, since));
    }

    /** When the first of the writes that are wanted will have waited long enough. */
    Optional<Instant> next() {
        return wantedSince.entrySet().stream()
                .map(wish -> wish.getValue().plus(wish.getKey().delay()))
                .min(Comparator.naturalOrder());
    }
}
