package fairlead.agent.logs;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Problem;
import fairlead.api.logs.LogFrame;
import fairlead.api.protocol.Message;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Vertx;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The log streams of one connection. They take turns, and only one frame is written to the socket at a time, so logs
 * never make the link look congested and never hold a report up for long. Use from one Vert.x context.
 */
public final class LogServer {

    private final Vertx vertx;
    private final KubeClient kube;
    private final Peer manager;
    private final String origin;
    /** In the order of their turns: a stream moves to the end when it sends a frame. */
    private final Map<Long, LogStream> streams = new LinkedHashMap<>();

    private boolean sending;

    public LogServer(Vertx vertx, KubeClient kube, Peer manager, String origin) {
        this.vertx = vertx;
        this.kube = kube;
        this.manager = manager;
        this.origin = origin;
    }

    /** Returns whether the message was about logs. */
    public boolean obey(Message message) {
        if (message instanceof Message.LogOpen open) {
            open(open);
        } else if (message instanceof Message.LogCredit credit) {
            stream(credit.stream()).ifPresent(stream -> stream.grant(credit.upTo()));
        } else if (message instanceof Message.LogFinish finish) {
            stream(finish.stream()).ifPresent(LogStream::finish);
        } else if (message instanceof Message.LogCancel cancel) {
            Optional.ofNullable(streams.remove(cancel.stream())).ifPresent(LogStream::cancel);
        } else {
            return false;
        }
        return true;
    }

    public void close() {
        streams.values().forEach(LogStream::cancel);
        streams.clear();
    }

    private void open(Message.LogOpen open) {
        if (streams.containsKey(open.stream())) {
            return;
        }
        if (streams.size() >= Message.LogOpen.MAX_STREAMS) {
            Problem why = new Problem("TooManyStreams", "The agent serves as many logs as it can. Try again later.");
            manager.send(new Message.LogPart(open.stream(), LogFrame.ending(why)));
            return;
        }
        PodLogClient pods = new PodLogClient(kube, open.namespace(), open.attempt(), origin);
        LogStream stream = new LogStream(vertx, pods, open, this::freeSources, this::sendNext);
        streams.put(open.stream(), stream);
        stream.listPods();
    }

    private int freeSources() {
        return Timeouts.MAX_LOG_SOURCES
                - streams.values().stream().mapToInt(LogStream::sourceCount).sum();
    }

    private void sendNext() {
        if (sending) {
            return;
        }
        streams.entrySet().stream()
                .filter(entry -> entry.getValue().canSend())
                .findFirst()
                .ifPresent(entry -> send(entry.getKey(), entry.getValue()));
    }

    private void send(long id, LogStream stream) {
        sending = true;
        streams.remove(id);
        LogFrame frame = stream.take();
        if (frame.end() == null) {
            streams.put(id, stream);
        }
        // The next frame waits for a later turn of the event loop, so that reports get their turn too.
        manager.sendInBulk(new Message.LogPart(id, frame))
                .onComplete(sent -> vertx.runOnContext(turn -> {
                    sending = false;
                    sendNext();
                }));
    }

    private Optional<LogStream> stream(long id) {
        return Optional.ofNullable(streams.get(id));
    }
}
