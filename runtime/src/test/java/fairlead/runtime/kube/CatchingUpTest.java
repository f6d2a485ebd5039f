package fairlead.runtime.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.OptionalWatches.State;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How a watch shows that its listener has missed nothing. */
class CatchingUpTest extends Loopback {
    private static final ApiPath PODS = ApiPath.of(ResourceType.POD);
    private static final String LIST = "GET /api/v1/pods?limit=500";

    private final BlockingQueue<Received> requests = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> changes = new LinkedBlockingQueue<>();
    private final Context context = vertx.getOrCreateContext();
    private Watch watch;

    @Test
    void anEventForALaterWriteShowsItAlsoOnANewConnection() throws InterruptedException {
        start();
        expect(LIST).answer(200, page("", pod("a", 1)));
        stream(7).write(event(pod("a", 8)));
        assertChanges("a 1", "a 8");
        Future<Void> caughtUp = awaitVersion("10");

        run(watch::reconnect);
        HttpServerResponse second = stream(8);
        second.write(event(pod("b", 9)));
        assertChanges("b 9");
        assertThat(call(caughtUp::isComplete)).isFalse();
        second.write(event(pod("a", 10)));

        result(caughtUp);
        assertThat(changes).containsExactly("a 10");
    }

    @Test
    void aListThatBeganEarlierShowsNothingWhateverItHolds() throws InterruptedException {
        start();
        Received first = expect(LIST);
        Future<Void> caughtUp = awaitVersion("1");
        first.answer(200, page("", pod("a", 1), pod("gone", 2)));
        stream(7).write(event(pod("a", 8)));
        assertChanges("a 1", "gone 2", "a 8");
        assertThat(call(caughtUp::isComplete)).isFalse();

        run(watch::relist);
        expect(LIST).answer(200, page("", pod("a", 8), pod("b", 9)));

        result(caughtUp);
        assertThat(changes).containsExactly("b 9", "gone deleted");
    }

    @Test
    void aRelistCountsAsAdvancingFromItsFirstObjectUntilItFails() throws InterruptedException {
        start();
        expect(LIST).answer(200, page("", pod("a", 1)));
        expect("GET /api/v1/pods?resourceVersion=7").answer(410, "{}");
        Received relist = expect(LIST);
        assertThat(watch.isListing()).isFalse();

        relist.answer(200, page("more", pod("a", 1)));
        Received next = expect("GET /api/v1/pods?continue=more");
        assertThat(watch.isListing()).isTrue();

        next.answer(500, "{}");
        expect("GET /api/v1/pods?continue=more");
        assertThat(watch.isListing()).isFalse();
    }

    @Test
    @Tag("medium")
    void anOptionalResourceThatCannotCatchUpLeavesNoObjectBehind() throws InterruptedException {
        var refuses = new AtomicBoolean();
        KubeClient kube = serve(request -> {
            if (refuses.get()) {
                request.answer(403, "{}");
            } else if (!request.line().contains("watch=true")) {
                request.answer(200, page("", pod("a", 1)));
            }
        });
        OptionalWatches watches = call(() -> new OptionalWatches(vertx, kube, this::heard));
        afterwards(() -> Future.succeededFuture(run(watches::stop)));
        run(() -> watches.want(List.of(PODS)));
        await().until(() -> call(watches::isSettled));
        refuses.set(true);

        run(() -> watches.catchUp(stale -> {
            Future<Void> caughtUp = stale.caughtUp(object -> false);
            stale.relist();
            return caughtUp;
        }));

        assertThat(call(watches::isSettled)).isFalse();
        await().atMost(Duration.ofSeconds(25)).until(() -> call(watches::isSettled));
        assertThat(changes).containsExactly("a 1", "a deleted");
        assertThat(call(() -> watches.hasListed(ResourceType.POD))).isFalse();
        assertThat(call(() -> watches.state(ResourceType.POD))).isInstanceOf(State.Faulty.class);
    }

    @Test
    @Tag("medium")
    void anOptionalResourceWhoseOutageIsOverKeepsItsObjects() {
        var refuses = new AtomicBoolean(true);
        KubeClient kube = serve(request -> {
            if (!request.line().contains("watch=true")) {
                request.answer(200, page("", pod("a", 1)));
            } else if (refuses.get()) {
                request.answer(403, "{}");
            } else {
                request.request().response().setChunked(true).write(event(pod("a", 8)));
            }
        });
        OptionalWatches watches = call(() -> new OptionalWatches(vertx, kube, this::heard));
        afterwards(() -> Future.succeededFuture(run(watches::stop)));
        run(() -> watches.want(List.of(PODS)));
        await().atMost(Duration.ofSeconds(25))
                .until(() -> call(() -> watches.state(ResourceType.POD)) instanceof State.Faulty);

        run(() -> watches.catchUp(stale -> {
            Future<Void> caughtUp = stale.caughtUp(object -> true);
            refuses.set(false);
            stale.reconnect();
            return caughtUp;
        }));

        await().atMost(Duration.ofSeconds(25)).until(() -> call(watches::isSettled));
        assertThat(changes).startsWith("a 1", "a 8").doesNotContain("a deleted");
    }

    @Test
    void aReconnectCutsAPauseShort() throws InterruptedException {
        var failed = new CountDownLatch(1);
        KubeClient kube = serve(requests::add);
        watch = call(() -> kube.watch(PODS, this::heard, new Watch.Observer() {
            @Override
            public void failed(Throwable failure) {
                failed.countDown();
            }
        }));
        afterwards(() -> Future.succeededFuture(run(watch::stop)));
        expect(LIST).answer(200, page("", pod("a", 1)));
        stream(7).setStatusCode(429).putHeader("Retry-After", "30").end("{}");
        failed.await();

        run(watch::reconnect);

        assertThat(requests.poll(20, TimeUnit.SECONDS)).isNotNull();
    }

    private void start() {
        KubeClient kube = serve(requests::add);
        watch = call(() -> kube.watch(PODS, this::heard));
        afterwards(() -> Future.succeededFuture(run(watch::stop)));
    }

    private Future<Void> awaitVersion(String version) {
        return call(() -> watch.caughtUp(pod -> Meta.of(pod).resourceVersion().equals(version)));
    }

    private void heard(Change change) {
        changes.add(change.key().name() + " "
                + (change instanceof Change.Stored stored
                        ? Meta.of(stored.object()).resourceVersion()
                        : "deleted"));
    }

    private <T> T call(Supplier<T> task) {
        return result(Future.<T>future(done -> context.runOnContext(unused -> done.complete(task.get()))));
    }

    private Void run(Runnable task) {
        return call(() -> {
            task.run();
            return null;
        });
    }

    private Received expect(String start) throws InterruptedException {
        Received request = requests.take();
        assertThat(request.line()).startsWith(start);
        return request;
    }

    private HttpServerResponse stream(int from) throws InterruptedException {
        return expect("GET /api/v1/pods?resourceVersion=%d&watch=true".formatted(from))
                .request()
                .response()
                .setChunked(true);
    }

    private void assertChanges(String... expected) throws InterruptedException {
        for (String next : expected) {
            assertThat(changes.take()).isEqualTo(next);
        }
    }

    private static String pod(String name, int version) {
        return "{\"metadata\":{\"name\":\"%s\",\"uid\":\"%s\",\"resourceVersion\":\"%d\"}}"
                .formatted(name, name, version);
    }

    private static String page(String next, String... items) {
        return "{\"metadata\":{\"resourceVersion\":\"7\",\"continue\":\"%s\"},\"items\":[%s]}"
                .formatted(next, String.join(",", items));
    }

    private static String event(String object) {
        return "{\"type\":\"MODIFIED\",\"object\":%s}\n".formatted(object);
    }
}
