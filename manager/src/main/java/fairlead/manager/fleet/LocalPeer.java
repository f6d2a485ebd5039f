package fairlead.manager.fleet;

import fairlead.agent.io.Peer;
import fairlead.api.protocol.Message;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Consumer;

/** One end of a link within the process. Messages cross on a later turn of the event loop, as over a socket. */
final class LocalPeer implements Peer {
    private final Context context;
    private final LocalPeer other;
    private Consumer<Message> onMessage = message -> {};
    private Consumer<String> onClose = why -> {};
    private Future<?> ready = Future.succeededFuture();
    private boolean closed;

    LocalPeer(Context context) {
        this.context = context;
        this.other = new LocalPeer(context, this);
    }

    private LocalPeer(Context context, LocalPeer other) {
        this.context = context;
        this.other = other;
    }

    LocalPeer otherEnd() {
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
