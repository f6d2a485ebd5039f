package fairlead.manager.lifecycle.step;

import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to do next for a workload. */
public sealed interface Step {
    List<Write> writes();

    /** Nothing to do, until something changes. */
    static Step none() {
        return new Several(List.of());
    }

    /**
     * A write to the hub.
     *
     * @param delay how long the write must have been wanted before it is made; most delayed writes become needless
     * @param event to record once the write has succeeded
     * @param closesAttempt whether the hub may lose the facts of the attempt by it, so that the ledger must have them first
     */
    record Write(
            Request request,
            Duration delay,
            Topic topic,
            @Nullable JobEvent event,
            boolean closesAttempt) implements Step {
        public static Write of(Request request) {
            return new Write(request, Duration.ZERO, Topic.MAIN, null, false);
        }

        @Override
        public List<Write> writes() {
            return List.of(this);
        }

        public Write after(Duration debounce) {
            return new Write(request, debounce, topic, event, closesAttempt);
        }

        public Write about(Topic other) {
            return new Write(request, delay, other, event, closesAttempt);
        }

        public Write withEvent(JobEvent added) {
            return new Write(request, delay, topic, added, closesAttempt);
        }

        public Write closingTheAttempt() {
            return new Write(request, delay, topic, event, true);
        }

        public Write withEvent(Optional<JobEvent> added) {
            return added.map(this::withEvent).orElse(this);
        }
    }

    /** Tells apart the writes that are wanted at the same time, so that each has its own delay and starves no other. */
    enum Topic {
        MAIN,
        ADMITTED_SIZE,
        HOLD_UP,
        JOB_EXPIRY,
        PODS_READY,
        PODS_STARTED,
        POD_FAILURE,
        POD_START,
        POD_STATUS,
        POD_TIDYING,
        PRIORITY,
        QUOTA_RELEASE,
        RECLAIMABLE_PODS,
        RESIZE_REASON,
        RETRIES,
        SIZE,
        STOP_OVERDUE
    }

    /** Writes on different topics, which take turns. */
    record Several(List<Write> writes) implements Step {}

    /** An order to the assigned worker, which is sent once in each session, and the writes to make meanwhile. */
    record Order(String cluster, Message message, List<Write> writes) implements Step {}

    @SafeVarargs
    static Step of(Optional<Write>... wanted) {
        Step step = none();
        for (Optional<Write> write : wanted) {
            step = step.and(write);
        }
        return step;
    }

    /** This step and one more write, whose turn comes last. */
    default Step and(Optional<Write> extra) {
        return with(Stream.concat(writes().stream(), extra.stream()).toList());
    }

    /** This step and one more write, whose turn comes first. */
    default Step startingWith(Optional<Write> urgent) {
        return urgent.isEmpty()
                ? this
                : with(Stream.concat(urgent.stream(), writes().stream()).toList());
    }

    default boolean closesAttempt() {
        return writes().stream().anyMatch(Write::closesAttempt);
    }

    default Step withoutClosing() {
        return with(writes().stream().filter(write -> !write.closesAttempt()).toList());
    }

    private Step with(List<Write> all) {
        return this instanceof Order order ? new Order(order.cluster(), order.message(), all) : new Several(all);
    }
}
