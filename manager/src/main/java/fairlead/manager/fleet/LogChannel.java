package fairlead.manager.fleet;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.logs.LogFocus;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.protocol.Message;
import fairlead.manager.limits.Thresholds;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The log streams of one session. Stream ids are local to the session, so no worker can feed another worker's stream.
 * An agent gets credit for a frame only once the sink has taken the frame. Use from one Vert.x context.
 */
public final class LogChannel {
    private static final String BROKEN = "LinkBroken";

    /** Takes every frame but the last. The result completes once the frame takes up no more memory here. */
    public interface Sink {
        Future<?> write(LogFrame frame);
    }

    private final String cluster;
    private final Consumer<Message> agent;
    private final Map<Long, Stream> streams = new HashMap<>();

    private long lastId;

    public LogChannel(String cluster, Consumer<Message> agent) {
        this.cluster = cluster;
        this.agent = agent;
    }

    /** Whether a stream ended because the session did. */
    public static boolean isLinkBroken(Problem end) {
        return end.reason().equals(BROKEN);
    }

    public int streamCount() {
        return streams.size();
    }

    public Stream open(Attempt attempt, String namespace, LogQuery query, LogFocus focus, Sink sink) {
        Stream stream = new Stream(++lastId, sink);
        streams.put(stream.id, stream);
        agent.accept(new Message.LogOpen(stream.id, attempt, namespace, query, focus, Thresholds.LOG_WINDOW_BYTES));
        return stream;
    }

    public void heard(Message.LogPart part) {
        Optional.ofNullable(streams.get(part.stream())).ifPresent(stream -> stream.heard(part.frame()));
    }

    public void closed(String why) {
        Problem broken = new Problem(BROKEN, "The link to cluster %s broke: %s.".formatted(cluster, why));
        List.copyOf(streams.values()).forEach(stream -> stream.end(broken));
    }

    public final class Stream {
        private final long id;
        private final Sink sink;
        private final Promise<Problem> end = Promise.promise();
        private long granted = Thresholds.LOG_WINDOW_BYTES;
        private long received;
        private long passedOn;
        private boolean finishing;

        private Stream(long id, Sink sink) {
            this.id = id;
            this.sink = sink;
        }

        /** Completes with the reason for the end, and never fails. */
        public Future<Problem> ended() {
            return end.future();
        }

        /** Tells the agent that the attempt is over, so that it waits for no further pods. */
        public void finish() {
            if (!finishing && isOpen()) {
                finishing = true;
                agent.accept(new Message.LogFinish(id));
            }
        }

        public void cancel(Problem why) {
            if (isOpen()) {
                agent.accept(new Message.LogCancel(id));
                end(why);
            }
        }

        private void heard(LogFrame frame) {
            if (frame.end() != null) {
                end(frame.end());
            } else if (received >= granted) {
                cancel(new Problem(
                        "Overrun", "The agent of cluster %s sent more than it was asked for.".formatted(cluster)));
            } else {
                received += frame.cost();
                sink.write(frame).onSuccess(taken -> passedOn(frame.cost()));
            }
        }

        private void passedOn(int cost) {
            passedOn += cost;
            if (isOpen() && passedOn + Thresholds.LOG_WINDOW_BYTES - granted >= Thresholds.LOG_WINDOW_BYTES / 4) {
                granted = passedOn + Thresholds.LOG_WINDOW_BYTES;
                agent.accept(new Message.LogCredit(id, granted));
            }
        }

        private boolean isOpen() {
            return streams.containsKey(id);
        }

        private void end(Problem why) {
            streams.remove(id);
            end.tryComplete(why);
        }
    }
}
