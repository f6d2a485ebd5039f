package fairlead.manager.simulation.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The fake clock, the only source of randomness, and the record of what happened. Everything runs on one thread. */
public final class Timeline {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private record Task(Instant at, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            int byTime = at.compareTo(other.at);
            return byTime != 0 ? byTime : Long.compare(order, other.order);
        }
    }

    private record Note(Instant at, Supplier<String> text) {}

    private final Queue<Task> tasks = new PriorityQueue<>();
    private final List<Note> notes = new ArrayList<>();
    private final SplittableRandom random;
    private Instant now = START;
    private long scheduled;

    public Timeline(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public Instant now() {
        return now;
    }

    public void at(Instant time, Runnable action) {
        tasks.add(new Task(time.isBefore(now) ? now : time, scheduled++, action));
    }

    public void after(Duration delay, Runnable action) {
        at(now.plus(delay), action);
    }

    public void run(Duration span) {
        Instant end = now.plus(span);
        while (!tasks.isEmpty() && !tasks.peek().at().isAfter(end)) {
            Task task = tasks.remove();
            now = task.at();
            task.action().run();
        }
        now = end;
    }

    public boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** Both bounds are included. */
    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    public Duration millis(int least, int most) {
        return Duration.ofMillis(between(least, most));
    }

    public <T> Optional<T> pick(Stream<T> choices) {
        List<T> all = choices.toList();
        return all.isEmpty() ? Optional.empty() : Optional.of(all.get(random.nextInt(all.size())));
    }

    public String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** The text is made only if someone reads the history, so it must not depend on anything that changes. */
    public void note(Supplier<String> text) {
        notes.add(new Note(now, text));
    }

    public List<String> history() {
        return notes.stream()
                .map(note -> String.format(
                        Locale.ROOT,
                        "%8.3f %s",
                        Duration.between(START, note.at()).toMillis() / 1000.0,
                        note.text().get()))
                .toList();
    }
}
