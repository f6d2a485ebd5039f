package fairlead.runtime.socket;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.WebSocketBase;
import io.vertx.core.internal.http.WebSocketInternal;
import java.time.Duration;
import java.util.function.Consumer;

/** A peer behind a WebSocket. Heartbeats keep an idle link open through proxies, and expose a dead one. */
public final class SocketPeer implements Peer {
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    /** Counted in beats, not by the clock, so that a process waking from a pause does not blame its peers. */
    private static final int MAX_SILENT_BEATS = 4;

    /** A peer that is this far behind is dropped. Its next session starts from a fresh inventory. */
    private static final long MAX_BACKLOG = 32 << 20;

    /** Time for a Goodbye to leave. */
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final Vertx vertx;
    private final WebSocketBase socket;
    private final Duration heartbeat;
    private Consumer<String> onClose = why -> {};
    private Consumer<Message> onSend = message -> {};
    private long timer = -1;
    private long backlog;
    private int silentBeats;
    private boolean spoke;
    private boolean paused;
    private boolean closed;

    public SocketPeer(Vertx vertx, WebSocketBase socket) {
        this(vertx, socket, HEARTBEAT);
    }

    SocketPeer(Vertx vertx, WebSocketBase socket, Duration heartbeat) {
        this.heartbeat = heartbeat;
        this.vertx = vertx;
        this.socket = socket;
    }

    /** Shows the observer each message that is sent, heartbeats too. */
    public SocketPeer observed(Consumer<Message> observer) {
        onSend = observer;
        return this;
    }

    @Override
    public void listen(Consumer<Message> onMessage, Consumer<String> closeListener) {
        onClose = closeListener;
        // By frame, so that a large inventory on a slow link counts as a sign of life.
        socket.frameHandler(frame -> silentBeats = 0);
        socket.textMessageHandler(text -> {
            if (closed) {
                return;
            }
            try {
                onMessage.accept(Wire.decode(text));
            } catch (InvalidInputException malformed) {
                end(Text.cause(malformed));
            }
        });
        socket.exceptionHandler(failure -> end(Text.cause(failure)));
        socket.closeHandler(unused -> end("the connection was closed"));
        timer = vertx.setPeriodic(heartbeat.toMillis(), id -> beat());
    }

    @Override
    public void send(Message message) {
        sendInBulk(message);
    }

    @Override
    public Future<?> sendInBulk(Message message) {
        if (backlog > MAX_BACKLOG) {
            end("the peer does not keep up with what it is sent");
        }
        if (closed) {
            return Future.succeededFuture();
        }
        spoke = true;
        onSend.accept(message);
        String text = Wire.encode(message);
        int length = text.length();
        backlog += length;
        return socket.writeTextMessage(text)
                .onComplete(done -> backlog -= length)
                .onFailure(failure -> end("the connection broke"));
    }

    @Override
    public boolean isCongested() {
        return closed || socket.isClosed() || socket.writeQueueFull();
    }

    @Override
    public void pauseUntil(Future<?> ready) {
        paused = true;
        socket.pause();
        ready.onComplete(done -> {
            paused = false;
            socket.resume();
        });
    }

    @Override
    public void close() {
        end("this side closed the connection");
    }

    private void beat() {
        if (!paused && ++silentBeats >= MAX_SILENT_BEATS) {
            end("nothing was heard for "
                    + heartbeat.multipliedBy(MAX_SILENT_BEATS - 1).toSeconds() + " s");
        } else if (!spoke && backlog == 0) {
            // Not behind a large message on a slow link: its frames show life, and its size is no sign of trouble.
            send(new Message.Heartbeat());
        }
        spoke = false;
    }

    private void end(String why) {
        if (!closed) {
            closed = true;
            vertx.cancelTimer(timer);
            socket.close();
            // That waits until all is written, which for a peer that reads nothing is for ever.
            if (socket instanceof WebSocketInternal connection) {
                vertx.setTimer(FAREWELL.toMillis(), id -> {
                    var unused = connection.channelHandlerContext().close();
                });
            }
            onClose.accept(why);
        }
    }
}
