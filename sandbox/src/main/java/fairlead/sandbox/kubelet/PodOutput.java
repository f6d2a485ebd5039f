package fairlead.sandbox.kubelet;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one run of a simulated container prints: its text, its numbered lines, and then a step now and then. A line is
 * worked out when it is asked for, so a long log takes no memory.
 */
public record PodOutput(List<String> text, long numbered, Optional<Duration> stepEvery, Instant start) {
    public static final String PRINTS = "sandbox.fairlead.dev/prints";
    public static final String PRINT_LINES = "sandbox.fairlead.dev/print-lines";
    public static final String PRINT_EVERY = "sandbox.fairlead.dev/print-every";
    public static final String NEVER = "never";

    static PodOutput of(Pod pod, String container, Instant start) {
        Map<String, String> annotations = Json.orEmpty(pod.getMetadata().getAnnotations());
        String greeting = "simulated container %s has started on node %s"
                .formatted(container, pod.getSpec().getNodeName());
        return new PodOutput(
                annotations.getOrDefault(PRINTS, greeting).lines().toList(),
                numbered(annotations.getOrDefault(PRINT_LINES, "0")),
                stepEvery(annotations.getOrDefault(PRINT_EVERY, "1s")),
                start);
    }

    /** How many lines the container has printed by that time. */
    long countAt(Instant time) {
        long steps = stepEvery
                .map(every -> Math.max(0, Duration.between(start, time).dividedBy(every)))
                .orElse(0L);
        return time.isBefore(start) ? 0 : text.size() + numbered + steps;
    }

    String line(long index) {
        if (index < text.size()) {
            return text.get((int) index);
        }
        return step(index) > 0 ? "step " + step(index) : "line " + (index - text.size() + 1);
    }

    Instant timeOf(long index) {
        return start.plus(stepEvery.orElse(Duration.ZERO).multipliedBy(step(index)));
    }

    private long step(long index) {
        return Math.max(0, index + 1 - text.size() - numbered);
    }

    private static long numbered(String text) {
        if (!text.matches("\\d{1,12}")) {
            throw new InvalidInputException("Annotation %s is \"%s\". Use a number.".formatted(PRINT_LINES, text));
        }
        return Long.parseLong(text);
    }

    private static Optional<Duration> stepEvery(String text) {
        if (text.equals(NEVER)) {
            return Optional.empty();
        }
        if (!text.matches("[1-9]\\d{0,5}(ms|s|m|h)")) {
            throw new InvalidInputException("Annotation %s is \"%s\". Use a duration such as 100ms or 5s, or \"%s\"."
                    .formatted(PRINT_EVERY, text, NEVER));
        }
        return Optional.of(Durations.parse(text));
    }
}
