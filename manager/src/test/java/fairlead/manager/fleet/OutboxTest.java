package fairlead.manager.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.integrations.BuiltInKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class OutboxTest {
    private static final int LARGE = 750 << 10;

    /** A link on which nothing leaves until it is opened. */
    private static final class SlowLink implements Peer {
        final List<Message> sent = new ArrayList<>();
        final Promise<Void> opened = Promise.promise();

        @Override
        public void send(Message message) {
            sent.add(message);
        }

        @Override
        public Future<?> sendInBulk(Message message) {
            send(message);
            return opened.future();
        }

        @Override
        public boolean isCongested() {
            return false;
        }

        @Override
        public void pauseUntil(Future<?> ready) {}

        @Override
        public void close() {}

        @Override
        public void listen(Consumer<Message> onMessage, Consumer<String> onClose) {}
    }

    private final SlowLink link = new SlowLink();
    private final Queue<Runnable> timers = new ArrayDeque<>();
    private final Outbox outbox = new Outbox(link, timers::add);

    @Test
    void largeJobsOfOneNamespaceHoldUpNeitherAnotherNamespaceNorOtherMessages() {
        List<Message> flood =
                IntStream.range(0, 4).mapToObj(i -> assign("flood", i, LARGE)).toList();
        Message urgent = assign("ml", 0, 0);
        Message review = new Message.CloseReview("id");
        flood.forEach(outbox::send);
        outbox.send(urgent);
        outbox.send(review);
        assertThat(link.sent).hasSize(2);

        link.opened.complete();

        assertThat(link.sent).containsExactly(flood.get(0), review, urgent);
    }

    @Test
    void theNextLargeJobGoesOnceTheLastIsCreatedOrHasHadItsTime() {
        link.opened.complete();
        IntStream.range(0, 4).forEach(i -> outbox.send(assign("flood", i, LARGE)));
        outbox.heard(report("flood-0", Phase.CREATING));
        assertThat(link.sent).hasSize(1);

        outbox.heard(report("flood-0", Phase.RUNNING));
        assertThat(link.sent).hasSize(2);

        timers.remove().run();
        assertThat(link.sent).hasSize(2);

        timers.remove().run();
        assertThat(link.sent).hasSize(3).last().isEqualTo(assign("flood", 2, LARGE));
    }

    @Test
    void anAssignmentNeverFollowsTheRemovalOfItsAttempt() {
        Message first = assign("flood", 0, LARGE);
        Message remove = new Message.Remove(new Attempt("flood-1", 1), "flood", false);
        List.of(first, assign("flood", 1, LARGE), remove).forEach(outbox::send);

        link.opened.complete();
        timers.remove().run();

        assertThat(link.sent).containsExactly(first, remove);
    }

    @Test
    void whatWaitsWhenTheWorkerGoesOutOfReachIsSentOnlyIfItIsOrderedAgain() {
        link.opened.complete();
        IntStream.range(0, 3).forEach(i -> outbox.send(assign("flood", i, LARGE)));

        outbox.heard(new Message.Trouble(new Problem("WatchBroken", "The agent cannot see the worker.")));
        timers.remove().run();
        assertThat(link.sent).hasSize(1);

        outbox.send(assign("flood", 2, LARGE));
        assertThat(link.sent).hasSize(2).last().isEqualTo(assign("flood", 2, LARGE));
    }

    @Test
    void aLongBacklogLeavesWithoutDeepeningTheStack() {
        outbox.send(assign("flood", 0, LARGE));
        IntStream.range(0, 10_000).forEach(i -> outbox.send(assign("ml", i, 0)));

        link.opened.complete();

        assertThat(link.sent).hasSize(10_001);
    }

    private static Message report(String workload, Phase phase) {
        AttemptReport report = new AttemptReport(
                new Attempt(workload, 1),
                new ObjectKey("flood", "job"),
                phase,
                Json.object(),
                Map.of(),
                Map.of(),
                false,
                false,
                "",
                null);
        return new Message.Delta(List.of(), List.of(), List.of(report));
    }

    private static Message assign(String namespace, int number, int bytes) {
        ObjectNode job = BuiltInKinds.JOB.type().newObject(new ObjectKey(namespace, "job-" + number));
        job.withArray("/spec/template/spec/containers/0/args").add("x".repeat(bytes));
        return new Message.Assign(new Attempt(namespace + "-" + number, 1), job, Progress.NONE);
    }
}
