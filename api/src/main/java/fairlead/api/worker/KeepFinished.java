package fairlead.api.worker;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** How long a copy that has ended stays on its worker, with its pods and their logs. */
public final class KeepFinished {
    public static final Duration DEFAULT = Duration.ofHours(24);

    private static final Duration LONGEST = Duration.ofDays(30);

    private KeepFinished() {}

    /** What the annotations say, if anything. Throws {@link InvalidInputException}, naming the annotation. */
    public static Optional<Duration> in(Map<String, String> annotations) {
        try {
            return Optional.ofNullable(annotations.get(Names.KEEP_FINISHED_ANNOTATION))
                    .map(KeepFinished::parse);
        } catch (InvalidInputException unusable) {
            throw new InvalidInputException(
                    "In the annotation %s, %s".formatted(Names.KEEP_FINISHED_ANNOTATION, unusable.getMessage()));
        }
    }

    /** The job's own word, or else its queue's. A word that got past the webhook and cannot be read says nothing. */
    public static Optional<Duration> of(Map<String, String> job, Optional<Map<String, String>> queue) {
        try {
            return in(job).or(() -> queue.flatMap(KeepFinished::in));
        } catch (InvalidInputException unreadable) {
            return Optional.empty();
        }
    }

    private static Duration parse(String text) {
        Duration time = Durations.parse(text.strip());
        if (time.isNegative() || time.compareTo(LONGEST) > 0) {
            throw new InvalidInputException(
                    "\"%s\" is out of range. Use 0s to %dh.".formatted(text.strip(), LONGEST.toHours()));
        }
        return time;
    }
}
