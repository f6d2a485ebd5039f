package fairlead.manager.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.logs.LogFocus;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.protocol.Message;
import fairlead.manager.limits.Thresholds;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogChannelTest {
    private static final LogFrame FULL =
            LogFrame.of(new byte[LogFrame.MAX_BYTES]).get(0);

    private final List<Message> sent = new ArrayList<>();
    private final List<Promise<Void>> writes = new ArrayList<>();
    private final LogChannel link = new LogChannel("a", sent::add);
    private final LogChannel.Stream stream =
            link.open(new Attempt("uid", 1), "ml", new LogQuery(Map.of()), LogFocus.NONE, frame -> {
                writes.add(Promise.promise());
                return writes.get(writes.size() - 1).future();
            });

    @Test
    void creditFollowsWhatTheReaderHasTaken() {
        feed(link, FULL, 4);
        assertThat(sent).singleElement().isInstanceOf(Message.LogOpen.class);

        writes.subList(0, 2).forEach(Promise::complete);

        assertThat(sent).last().isEqualTo(new Message.LogCredit(1, Thresholds.LOG_WINDOW_BYTES + 2L * FULL.cost()));
    }

    @Test
    void anAgentThatIgnoresItsCreditLosesTheStreamEvenWithEmptyFrames() {
        feed(link, LogFrame.KEEP_ALIVE, 100_000);

        assertThat(writes).hasSize(Thresholds.LOG_WINDOW_BYTES / LogFrame.KEEP_ALIVE.cost());
        assertThat(stream.ended().result().reason()).isEqualTo("Overrun");
        assertThat(sent).last().isEqualTo(new Message.LogCancel(1));
    }

    @Test
    void anotherWorkerCanNeitherFeedNorEndIt() {
        LogChannel other = new LogChannel("b", message -> {});

        feed(other, FULL, 1);
        feed(other, LogFrame.ending(LogFrame.COMPLETE), 1);

        assertThat(writes).isEmpty();
        assertThat(stream.ended().isComplete()).isFalse();
    }

    private static void feed(LogChannel link, LogFrame frame, int times) {
        for (int i = 0; i < times; i++) {
            link.heard(new Message.LogPart(1, frame));
        }
    }
}
