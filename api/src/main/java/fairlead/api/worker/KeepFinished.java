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

    /** Empty if the annotation is absent. Throws {@link InvalidInputException} if it is malformed. */
    public static Optional<Duration> in(Map<String, String> annotations) {
        return Annotations.parse(annotations, Names.KEEP_FINISHED_ANNOTATION, KeepFinished::parse);
    }

    /** The job's setting, or else its queue's. */
    public static Optional<Duration> of(Map<String, String> job, Optional<Map<String, String>> queue) {
        return Annotations.ofJobOrQueue(job, queue, KeepFinished::in);
    }

    private static Duration parse(String text) {
        Duration time = Durations.parse(text);
        if (time.isNegative() || time.compareTo(LONGEST) > 0) {
            throw new InvalidInputException(
                    "\"%s\" is out of range. Use 0s to %dh.".formatted(text, LONGEST.toHours()));
        }
        return time;
    }
}
