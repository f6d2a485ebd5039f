package fairlead.manager.core.effects;

import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.history.Milestone;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something that the core wants done. */
public sealed interface Effect {
    /**
     * A request to the hub, to be answered with {@link Event.Replied}.
     *
     * @param workload whose step this is, if anyone's
     */
    record Write(Request request, @Nullable ObjectKey workload) implements Effect {}

    /** A message for an agent. After a Goodbye the session is closed. */
    record Send(long session, Message message) implements Effect {}

    /** A decision, in one line for the log, and in fields for a program that reads it. */
    record Log(String line, Map<String, Object> fields) implements Effect {
        public Log {
            line = Text.oneLine(line);
        }

        public Log(String line) {
            this(line, Map.of());
        }

        public static Log ofCluster(String cluster, String text) {
            return new Log("Cluster %s: %s".formatted(cluster, text), Map.of("cluster", cluster));
        }
    }

    /** For the metrics: something has happened to a workload. */
    record Passed(Milestone milestone) implements Effect {}

    /** A computation that may take long, to be run off the core's thread and answered with {@code Event.Computed}. */
    record Compute(Supplier<Computation> task) implements Effect {}

    /** For the metrics: a scheduling cycle that took this long has had answers to give. */
    record Scheduled(boolean admitted, Duration took) implements Effect {}
}
