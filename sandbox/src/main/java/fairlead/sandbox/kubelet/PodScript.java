package fairlead.sandbox.kubelet;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a pod's annotations tell the simulated kubelet to pretend.
 *
 * @param runFor empty for a pod that runs until it is ended or deleted
 * @param stopsAfter how long it runs on once it is deleted
 */
public record PodScript(Optional<Duration> runFor, int exitCode, Duration stopsAfter) {
    public static final String RUN_FOR = "sandbox.fairlead.dev/run-for";
    public static final String EXIT_CODE = "sandbox.fairlead.dev/exit-code";
    public static final String STOPS_AFTER = "sandbox.fairlead.dev/stops-after";
    public static final String FOREVER = "forever";

    private static final Pattern DURATION = Pattern.compile("(\\d{1,6})(ms|s|m|h)");

    static final String USUAL_RUN = "3s";

    /** {@code usualRun} applies to a pod that does not say how long it runs. */
    static PodScript of(Pod pod, String usualRun) {
        Map<String, String> annotations = Json.orEmpty(pod.getMetadata().getAnnotations());
        Optional<Duration> runFor = duration(RUN_FOR, annotations.getOrDefault(RUN_FOR, usualRun));
        // A pod whose containers are always restarted never ends, whatever they do.
        return new PodScript(
                "Always".equals(pod.getSpec().getRestartPolicy()) ? Optional.empty() : runFor,
                exitCode(annotations.getOrDefault(EXIT_CODE, "0")),
                stopsAfter(pod, duration(STOPS_AFTER, annotations.getOrDefault(STOPS_AFTER, "0s"))));
    }

    /** How long a deleted pod runs on, which is at most its grace period. */
    private static Duration stopsAfter(Pod pod, Optional<Duration> wanted) {
        Duration grace =
                Duration.ofSeconds(Objects.requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L));
        return wanted.filter(time -> time.compareTo(grace) < 0).orElse(grace);
    }

    private static Optional<Duration> duration(String annotation, String text) {
        if (text.equals(FOREVER)) {
            return Optional.empty();
        }
        Matcher duration = DURATION.matcher(text);
        if (!duration.matches()) {
            throw new InvalidInputException(
                    "Annotation %s is \"%s\". Use a duration such as 0s, 500ms, 2m or 1h, or \"%s\"."
                            .formatted(annotation, text, FOREVER));
        }
        ChronoUnit unit = switch (duration.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "m" -> ChronoUnit.MINUTES;
            default -> ChronoUnit.HOURS;
        };
        return Optional.of(Duration.of(Long.parseLong(duration.group(1)), unit));
    }

    private static int exitCode(String text) {
        if (!text.matches("\\d{1,3}") || Integer.parseInt(text) > 255) {
            throw new InvalidInputException(
                    "Annotation %s is \"%s\". Use a number from 0 to 255.".formatted(EXIT_CODE, text));
        }
        return Integer.parseInt(text);
    }
}
