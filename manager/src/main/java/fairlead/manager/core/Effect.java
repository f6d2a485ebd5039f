package fairlead.manager.core;

import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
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

    /** A decision, in one line for the log. */
    record Log(String line) implements Effect {
        public Log {
            line = Text.oneLine(line);
        }
    }
}
