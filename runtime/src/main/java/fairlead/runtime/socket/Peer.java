package fairlead.runtime.socket;

import fairlead.api.protocol.Message;
import io.vertx.core.Future;
import java.util.function.Consumer;

/** The other end of a session, across a socket or within the process. */
public interface Peer {
    void send(Message message);

    /** Sends, and completes once the message has left this process or never will. */
    default Future<?> sendInBulk(Message message) {
        send(message);
        return Future.succeededFuture();
    }

    /** Whether earlier messages are still waiting to leave. */
    boolean isCongested();

    /** Reads no more for now, which the other end sees as congestion. */
    void pauseUntil(Future<?> ready);

    void close();

    /** Sets who hears from this peer. {@code onClose} is called once, with the reason, however the session ends. */
    void listen(Consumer<Message> onMessage, Consumer<String> onClose);
}
