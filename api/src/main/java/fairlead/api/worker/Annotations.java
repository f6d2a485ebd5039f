package fairlead.api.worker;

import fairlead.api.InvalidInputException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the annotations that a job or its ClusterQueue may have. */
final class Annotations {
    private Annotations() {}

    /** Empty if the annotation is absent. Adds the annotation's name to the parser's error. */
    static <T> Optional<T> parse(Map<String, String> annotations, String key, Function<String, T> parser) {
        try {
            // A YAML block scalar ends in a line break.
            return Optional.ofNullable(annotations.get(key)).map(String::strip).map(parser);
        } catch (InvalidInputException malformed) {
            throw new InvalidInputException("In the annotation %s, %s".formatted(key, malformed.getMessage()));
        }
    }

    /** The job's value, or else its queue's. Empty for a malformed value, which can only have bypassed the webhook. */
    static <T> Optional<T> ofJobOrQueue(
            Map<String, String> job,
            Optional<Map<String, String>> queue,
            Function<Map<String, String>, Optional<T>> reader) {
        try {
            return reader.apply(job).or(() -> queue.flatMap(reader));
        } catch (InvalidInputException malformed) {
            return Optional.empty();
        }
    }
}
