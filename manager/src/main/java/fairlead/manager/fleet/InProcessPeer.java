package fairlead.manager.fleet;

import fairlead.api.protocol.Message;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Consumer;

/** One end of a link within the process. Messages cross on a later turn of the event loop, as over a socket. */
final class InProcessPeer implements Peer {
    private final Context context;
    private final InProcessPeer other;
    private Consumer<Message> onMessage = message -> {};
    private Consumer<String> onClose = why -> {};
    private Future<?> ready = Future.succeededFuture();
    private boolean closed;

    InProcessPeer(Context context) {
        this.context = context;
        this.other = new InProcessPeer(context, this);
    }

    private InProcessPeer(Context context, InProcessPeer other) {
        this.context = context;
        this.other = other;
    }

    InProcessPeer otherEnd() {
        return other;
    }

    @Override
    public void listen(Consumer<Message> messageListener, Consumer<String> closeListener) {
        onMessage = messageListener;
        onClose = closeListener;
    }

    @Override
    public void send(Message message) {
        if (!closed) {
            context.runOnContext(unused -> {
                if (!other.closed) {
                    other.onMessage.accept(message);
                }
            });
        }
    }

    @Override
    public boolean isCongested() {
        return !other.ready.isComplete();
    }

    @Override
    public void pauseUntil(Future<?> ready) {
        this.ready = ready;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            onClose.accept("the link through the kubeconfig was closed");
            context.runOnContext(unused -> other.close());
        }
    }
}
