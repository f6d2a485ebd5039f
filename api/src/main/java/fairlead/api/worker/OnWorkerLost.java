package fairlead.api.worker;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Text;
import java.util.Map;
import java.util.Optional;

/** What becomes of a job whose worker has been out of reach for too long. */
public enum OnWorkerLost {
    /** The job runs again elsewhere, although its first copy may still be running. */
    REQUEUE,
    /** The default. The job stays until the worker returns, or an operator gives the worker up. */
    WAIT;

    /** Empty if the annotation is absent. Throws {@link InvalidInputException} if it is malformed. */
    public static Optional<OnWorkerLost> in(Map<String, String> annotations) {
        return Annotations.parse(annotations, Names.ON_WORKER_LOST_ANNOTATION, text -> switch (text) {
            case "Requeue" -> REQUEUE;
            case "Wait" -> WAIT;
            default ->
                throw new InvalidInputException(
                        "\"%s\" is not a policy. Use Requeue or Wait.".formatted(Text.oneLine(text)));
        });
    }

    /** The job's setting, or else its queue's, or else the default. */
    public static OnWorkerLost of(Map<String, String> job, Optional<Map<String, String>> queue) {
        return Annotations.ofJobOrQueue(job, queue, OnWorkerLost::in).orElse(WAIT);
    }
}
