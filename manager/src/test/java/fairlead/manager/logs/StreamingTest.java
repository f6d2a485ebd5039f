package fairlead.manager.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.manager.limits.Thresholds;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class StreamingTest extends LogsFixture {
    private static final long FLOOD = 1L << 30;
    /** Most of this allowance is for the kernel's buffers of two loopback connections. */
    private static final long BUFFERED = 32 << 20;

    private final AtomicLong served = new AtomicLong();

    @Test
    void bytesThatAreNoTextArriveAsTheyWerePrinted() {
        byte[] printed = new byte[3 << 20];
        new Random(1).nextBytes(printed);
        kubelet = request -> request.response().end(Buffer.buffer(printed));
        HttpClientResponse response = get("");

        assertThat(on(() -> response.resume().body()).getBytes()).isEqualTo(printed);
    }

    @Test
    @Tag("medium")
    void aReaderThatStopsStopsTheWorkersApiServerAndNoOneElse() {
        kubelet = request -> flood(request.response().setChunked(true));
        HttpClientResponse stalled = get("follow=true");

        long atRest = awaitStandstill();
        assertThat(atRest).isLessThan(BUFFERED);
        kubelet = request -> request.response().end("another\n");
        assertThat(text(get(""))).isEqualTo("another\n");

        run(() -> stalled.handler(bytes -> {}).resume());
        until(() -> served.get() > atRest + (4 << 20));
    }

    @Test
    void manyFloodsNeverMakeTheLinkLookCongestedToReports() {
        kubelet = request -> flood(request.response().setChunked(true));
        AtomicBoolean congested = new AtomicBoolean();
        AtomicLong received = new AtomicLong();
        for (int i = 0; i < 8; i++) {
            HttpClientResponse response = get("follow=true");
            run(() -> response.handler(bytes -> {
                        received.addAndGet(bytes.length());
                        congested.compareAndSet(false, agentEnd.isCongested());
                    })
                    .resume());
        }
        long before = received.get();

        until(() -> received.get() > before + (8 << 20));

        assertThat(congested).isFalse();
    }

    @Test
    void aReaderThatLeavesClosesTheRequestToTheWorker() {
        kubelet = request -> request.response().setChunked(true).write("hello\n");
        HttpClientResponse response = get("follow=true");

        run(() -> response.request().connection().close());

        until(() -> logRequests.get(0).response().closed() && link.streamCount() == 0);
    }

    @Test
    void aLinkThatBreaksIsSaidAndThePlainLogDoesNotEndWell() {
        kubelet = request -> request.response().setChunked(true).write("hello");
        HttpClientResponse framed = get("follow=true&framed=true");
        HttpClientResponse plain = get("follow=true");
        var plainBody = on(() -> Future.succeededFuture(plain.resume().body()));

        run(agentEnd::close);

        assertThat(text(framed).lines().toList()).last().asString().contains("LinkBroken", "link to cluster w1 broke");
        assertThatThrownBy(plainBody::await).hasMessageContaining("closed");
    }

    @Test
    void aLogThatTheWorkerCutsOffIsNotTakenForWhole() {
        kubelet = request -> request.response().setChunked(true).write("hello");
        HttpClientResponse framed = get("framed=true");

        run(() -> logRequests.get(0).connection().close());

        assertThat(text(framed).lines().toList()).last().asString().contains("pod/train-0/main broke off");
    }

    @Test
    void aPodOfAnotherHubIsNotRead() {
        pod = () -> pod("hub-2", "pod-uid");

        assertThat(get("pod=train-0").statusCode()).isEqualTo(404);
        assertThat(logRequests).isEmpty();
    }

    @Test
    void aPodThatTakesTheNameAfterTheListIsNotRead() {
        pod = () -> pod("hub-1", logRequests.isEmpty() ? "pod-uid" : "usurper");

        assertThat(text(get("framed=true")))
                .contains("deleted before", "Incomplete")
                .doesNotContain("data");
    }

    @Test
    void oneNamespaceCannotTakeEveryStream() {
        kubelet = request -> request.response().setChunked(true).writeHead();
        List<HttpClientResponse> readers = Stream.generate(() -> get("follow=true"))
                .limit(Thresholds.MAX_LOG_READERS_PER_NAMESPACE)
                .toList();
        assertThat(get("follow=true").statusCode()).isEqualTo(429);

        run(() -> readers.get(0).request().connection().close());
        until(() -> link.streamCount() < Thresholds.MAX_LOG_READERS_PER_NAMESPACE);

        assertThat(get("follow=true").statusCode()).isEqualTo(200);
    }

    private void flood(HttpServerResponse response) {
        Buffer chunk = Buffer.buffer(new byte[64 << 10]);
        if (served.addAndGet(chunk.length()) < FLOOD) {
            response.write(chunk).onSuccess(written -> vertx.runOnContext(turn -> flood(response)));
        }
    }

    /** Everything runs on one event loop, so a count that holds over many of its turns is blocked and not just slow. */
    private long awaitStandstill() {
        AtomicLong last = new AtomicLong();
        AtomicLong turns = new AtomicLong();
        until(() -> {
            turns.set(last.getAndSet(served.get()) == served.get() ? turns.get() + 1 : 0);
            return turns.get() > 50;
        });
        return served.get();
    }
}
