package fairlead.manager.lifecycle;

import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The one thing to do next for a workload. */
public sealed interface Step {
    Step REST = new Rest();

    /** Nothing, until something changes. */
    record Rest() implements Step {}

    /**
     * A write to the hub.
     *
     * @param delay how long a write must have been wanted before it is made; most are overtaken in that time
     * @param notice an event to record on the job once the write has succeeded
     */
    record Write(Request request, Duration delay, @Nullable Notice notice) implements Step {
        static Write of(Request request) {
            return new Write(request, Duration.ZERO, null);
        }

        Write after(Duration debounce) {
            return new Write(request, debounce, notice);
        }

        Write telling(@Nullable Notice news) {
            return new Write(request, delay, news);
        }
    }

    /** An order to the assigned worker. It is sent once in each session; meanwhile the other step goes on. */
    record Order(String cluster, Message message, Step meanwhile) implements Step {}
}
