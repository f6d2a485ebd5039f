package fairlead.api.worker;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Text;
import java.util.Map;
import java.util.Optional;

/** What becomes of a job whose worker has been out of reach for too long. */
public enum OnWorkerLost {
    /** It runs again elsewhere, although its first copy may still be running. */
    REQUEUE,
    /** The default. It stays until the worker returns, or an operator gives the worker up. */
    WAIT;

    /** What the annotations say, if anything. Throws {@link InvalidInputException}, naming the annotation. */
    public static Optional<OnWorkerLost> in(Map<String, String> annotations) {
        return Optional.ofNullable(annotations.get(Names.ON_WORKER_LOST_ANNOTATION))
                .map(text -> switch (text.strip()) {
                    case "Requeue" -> REQUEUE;
                    case "Wait" -> WAIT;
                    default ->
                        throw new InvalidInputException(
                                "In the annotation %s, \"%s\" is not a policy. Use Requeue or Wait."
                                        .formatted(Names.ON_WORKER_LOST_ANNOTATION, Text.oneLine(text)));
                });
    }

    /** The job's own word, or else its queue's. Where neither has one that can be read, the job waits. */
    public static OnWorkerLost of(Map<String, String> job, Optional<Map<String, String>> queue) {
        try {
            return in(job).or(() -> queue.flatMap(OnWorkerLost::in)).orElse(WAIT);
        } catch (InvalidInputException unreadable) {
            return WAIT;
        }
    }
}
