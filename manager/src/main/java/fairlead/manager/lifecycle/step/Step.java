package fairlead.manager.lifecycle.step;

import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one thing to do next for a workload. */
public sealed interface Step {
    Step REST = new Rest();

    static Step orRest(Optional<Write> write) {
        return write.isPresent() ? write.get() : REST;
    }

    /** A step and one more write, which takes its turn after those of the step. */
    static Step both(Step step, Write extra) {
        if (step instanceof Order order) {
            return new Order(order.cluster(), order.message(), both(order.meanwhile(), extra));
        }
        return new Several(
                Stream.concat(writesOf(step).stream(), Stream.of(extra)).toList());
    }

    /** The writes to the hub that a step wants. */
    static List<Write> writesOf(Step step) {
        if (step instanceof Order order) {
            return writesOf(order.meanwhile());
        }
        if (step instanceof Several several) {
            return several.writes();
        }
        return step instanceof Write write ? List.of(write) : List.of();
    }

    /** Nothing, until something changes. */
    record Rest() implements Step {}

    /**
     * A write to the hub.
     *
     * @param delay how long a write must have been wanted before it is made; most are overtaken in that time
     * @param topic tells it from the other writes that are wanted at the same time
     * @param notice an event to record on the job once the write has succeeded
     */
    record Write(
            Request request,
            Duration delay,
            String topic,
            @Nullable JobEvent notice) implements Step {
        public static Write of(Request request) {
            return new Write(request, Duration.ZERO, "", null);
        }

        public Write after(Duration debounce) {
            return new Write(request, debounce, topic, notice);
        }

        public Write about(String subject) {
            return new Write(request, delay, subject, notice);
        }

        public Write telling(@Nullable JobEvent news) {
            return new Write(request, delay, topic, news);
        }
    }

    /** Writes on different topics. Each waits out its own delay, so one that is wanted all the time starves no other. */
    record Several(List<Write> writes) implements Step {
        public static Step of(Stream<Optional<Write>> wanted) {
            return new Several(wanted.flatMap(Optional::stream).toList());
        }
    }

    /** An order to the assigned worker. It is sent once in each session; meanwhile the other step goes on. */
    record Order(String cluster, Message message, Step meanwhile) implements Step {}
}
