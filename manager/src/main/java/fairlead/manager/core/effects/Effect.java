package fairlead.manager.core.effects;

import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.history.Milestone;
import java.util.Map;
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

    /** For the metrics: the scheduler has had answers to give. */
    record Scheduled(boolean admitted) implements Effect {}
}
