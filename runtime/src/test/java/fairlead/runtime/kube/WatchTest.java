package fairlead.runtime.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WatchTest extends Loopback {
    private static final String LIST = "GET /api/v1/nodes?limit=500";
    private static final String SECOND_PAGE = "GET /api/v1/nodes?continue=second&limit=500";

    private final BlockingQueue<Received> requests = new LinkedBlockingQueue<>();
    private final BlockingQueue<Change> changes = new LinkedBlockingQueue<>();

    @Test
    void aListIsReadPageByPageAndWatchedFromItsVersion() throws InterruptedException {
        Watch watch = watch(Watch.UNFINISHED_PODS.in("ml").labelled("a=b"), changes::add);
        String pods = "GET /api/v1/namespaces/ml/pods"
                + "?fieldSelector=status.phase%21%3DSucceeded%2Cstatus.phase%21%3DFailed&labelSelector=a%3Db&";

        expect(pods + "limit=500").answer(200, page(7, "t+1", object("a", "u1", 1)));
        Received second = expect(pods + "continue=t%2B1&limit=500");
        assertThat(watch.listed().isComplete()).isFalse();
        assertThat(watch.trouble()).isEmpty();
        second.answer(200, page(7, "", object("b", "u2", 2)));
        result(watch.listed());

        assertThat(changes).extracting(WatchTest::describe).containsExactly("a u1 1", "b u2 2");
        expect(pods + "resourceVersion=7&watch=true&allowWatchBookmarks=true");
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503, 504})
    void aListResumesAtThePageThatFailedAndKeepsTheEarlierPages(int code) throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(7, "second", object("a", "u1", 1)));
        expect(SECOND_PAGE).answer(code, "{}");
        expect(SECOND_PAGE).answer(200, page(7, "", object("b", "u2", 2)));
        result(watch.listed());

        assertThat(changes).extracting(WatchTest::describe).containsExactly("a u1 1", "b u2 2");
        expectWatch(7);
    }

    @Test
    void aPageThatBreaksOffIsReadAgainAndNoObjectComesTwice() throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(7, "second", object("a", "u1", 1)));
        HttpServerResponse cut = expect(SECOND_PAGE).request().response().setChunked(true);
        cut.write("{\"items\":[" + object("b", "u2", 2) + ",{");
        assertChanges("a u1 1", "b u2 2");
        cut.reset();
        expect(SECOND_PAGE).answer(200, page(7, "", object("b", "u2", 2), object("c", "u3", 3)));
        result(watch.listed());

        assertThat(changes).extracting(WatchTest::describe).containsExactly("c u3 3");
    }

    @ParameterizedTest
    @CsvSource({"400, BadRequest", "410, Expired", "504, ResourceVersionTooLarge"})
    void aListStartsOverWhenItsContinueTokenHasExpired(int code, String reason) throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(7, "second", object("a", "u1", 1), object("gone", "u2", 2)));
        expect(SECOND_PAGE).answer(code, "{\"details\":{\"causes\":[{\"reason\":\"%s\"}]}}".formatted(reason));
        expect(LIST).answer(200, page(9, "", object("a", "u1", 1)));
        result(watch.listed());

        assertThat(changes).extracting(WatchTest::describe).containsExactly("a u1 1", "gone u2 2", "gone u2 deleted");
        expectWatch(9);
    }

    @Test
    void aListWaitsAsLongAsRetryAfterAsks() throws InterruptedException {
        watch();
        expect(LIST).answer(200, page(7, "second"));

        assertRetriedAfterASecond(expect(SECOND_PAGE));
    }

    @Test
    void aWatchWaitsAsLongAsRetryAfterAsks() throws InterruptedException {
        watch();
        expect(LIST).answer(200, page(7, ""));

        assertRetriedAfterASecond(expectWatch(7));
    }

    @Test
    void aListWithoutAWatchAlsoWaitsAndResumes() throws InterruptedException {
        BlockingQueue<String> names = new LinkedBlockingQueue<>();
        Future<String> listed = serve(requests::add)
                .list(
                        ApiPath.of(ResourceType.NODE),
                        KubeClient.JSON,
                        item -> names.add(Meta.of(item).name()));
        expect(LIST).answer(200, page(7, "second", object("a", "u1", 1)));

        assertRetriedAfterASecond(expect(SECOND_PAGE)).answer(200, page(7, "", object("b", "u2", 2)));

        assertThat(result(listed)).isEqualTo("7");
        assertThat(names).containsExactly("a", "b");
    }

    @Test
    void aPacedListAsksForItsNextPageOnlyWhenItsListenerHasCaughtUp() throws InterruptedException {
        BlockingQueue<Promise<Void>> asked = new LinkedBlockingQueue<>();
        KubeClient kube = serve(requests::add).pacedBy(() -> {
            Promise<Void> caughtUp = Promise.promise();
            asked.add(caughtUp);
            return caughtUp.future();
        });
        Watch watch = kube.watch(ApiPath.of(ResourceType.NODE), changes::add);
        expect(LIST).answer(200, page(7, "more", object("a", "u1", 1)));

        Promise<Void> caughtUp = asked.take();
        assertThat(requests).isEmpty();
        caughtUp.complete();

        expect("GET /api/v1/nodes?continue=more");
        watch.stop();
    }

    @Test
    void anObjectGetsItsTypeAndKeepsOfItsManagedFieldsOnlyWhoWroteTheStatus() throws InterruptedException {
        watch();
        expect(LIST).answer(200, page(1, "", """
                {"metadata":{"name":"a","managedFields":[
                  {"manager":"kubectl"},{"manager":"kubelet","subresource":"status","fieldsV1":{}}]}}"""));

        assertThat(((Change.Stored) changes.take()).object()).hasToString("""
                {"metadata":{"name":"a","managedFields":[{"manager":"kubelet","subresource":"status"}]},\
                "apiVersion":"v1","kind":"Node"}""");
    }

    @Test
    void aWatchGoesOnFromItsLastWholeEventOrBookmark() throws InterruptedException {
        watch();
        expect(LIST).answer(200, page(1, ""));
        stream(1).end(event("ADDED", object("a", "u1", 2)) + event("BOOKMARK", object("", "", 5)));
        HttpServerResponse cut = stream(5);
        result(cut.write(event("MODIFIED", object("a", "u1", 6)) + "{\"type\":\"DELETED\",\"object\":{"));
        assertChanges("a u1 2", "a u1 6");
        cut.reset();

        stream(6).write(event("DELETED", object("a", "u1", 7)));
        assertChanges("a u1 deleted");
    }

    @ParameterizedTest
    @ValueSource(ints = {410, 504})
    void aNewListReportsWhatChangedWentOrWasReplacedMeanwhile(int code) throws InterruptedException {
        Watch watch = watch();
        expect(LIST)
                .answer(
                        200,
                        page(
                                4,
                                "",
                                object("same", "u1", 1),
                                object("edited", "u2", 2),
                                object("replaced", "u3", 3),
                                object("gone", "u4", 4)));
        stream(4).write(event("ERROR", "{\"code\":%d,\"message\":\"no such version\"}".formatted(code)));
        Received again = expect(LIST);
        assertThat(watch.trouble()).contains("the watch of nodes is down: no such version");
        changes.clear();
        again.answer(200, page(9, "", object("same", "u1", 1), object("edited", "u2", 8), object("replaced", "u5", 9)));
        stream(9).write("\n");

        await().until(watch::isOpen);
        assertThat(watch.trouble()).isEmpty();
        assertThat(changes)
                .extracting(WatchTest::describe)
                .containsExactly("edited u2 8", "replaced u3 deleted", "replaced u5 9", "gone u4 deleted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<html>Sign in</html>", "{}", "", "{\"metadata\":{\"resourceVersion\":\"2\"},\"items\":["})
    void whatIsNoWholeListDeletesNothing(String answer) throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(1, "", object("a", "u1", 1)));
        expectWatch(1).answer(410, "{}");
        expect(LIST).answer(200, answer);
        expect(LIST);

        assertThat(changes).extracting(WatchTest::describe).containsExactly("a u1 1");
        assertThat(watch.trouble()).isPresent();
    }

    @Test
    void aRefusedWatchSaysWhyAndIsTriedAgainWithoutAList() throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(1, ""));
        expectWatch(1).answer(403, "{\"message\":\"nodes is forbidden\"}");
        expectWatch(1);

        assertThat(watch.trouble()).contains("the watch of nodes is down: nodes is forbidden");
    }

    @Test
    void neitherAnOversizedObjectNorAFailingListenerCostsTheOthers() throws InterruptedException {
        watch(ApiPath.of(ResourceType.NODE), change -> {
            changes.add(change);
            throw new IllegalStateException("a bug");
        });
        String deep =
                object("deep", "u1", 1).replaceFirst("}$", ",\"spec\":" + "[".repeat(3000) + "]".repeat(3000) + "}");
        expect(LIST).answer(200, page(2, "", deep, object("b", "u2", 2)));

        assertChanges("deep u1 1", "b u2 2");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100_000})
    void aCompressedListIsReadWhereverItIsCut(int size) throws InterruptedException, IOException {
        Watch watch = watch();
        var zipped = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(zipped)) {
            gzip.write(page(2, "", object("a", "u1", 1) + " ".repeat(100_000), object("b", "u2", 2))
                    .getBytes(UTF_8));
        }
        Buffer body = Buffer.buffer(zipped.toByteArray());
        var request = expect(LIST).request();
        assertThat(request.getHeader("Accept-Encoding")).isEqualTo("gzip");
        request.response().setChunked(true).putHeader("Content-Encoding", "gzip");
        for (int at = 0; at < body.length(); at += size) {
            request.response().write(body.slice(at, Math.min(at + size, body.length())));
        }
        request.response().end();
        result(watch.listed());

        assertChanges("a u1 1", "b u2 2");
    }

    @Test
    void stoppingEndsTheRequest() throws InterruptedException {
        Watch watch = watch();
        expect(LIST).answer(200, page(1, ""));
        Promise<Void> closed = Promise.promise();
        stream(1).closeHandler(closed::tryComplete).write("\n");
        await().until(watch::isOpen);

        watch.stop();

        result(closed.future());
    }

    private Watch watch() {
        return watch(ApiPath.of(ResourceType.NODE), changes::add);
    }

    private Watch watch(ApiPath collection, Consumer<Change> listener) {
        Watch watch = serve(requests::add).watch(collection, listener);
        afterwards(() -> {
            watch.stop();
            return Future.succeededFuture();
        });
        return watch;
    }

    private Received expect(String start) throws InterruptedException {
        Received request = requests.take();
        assertThat(request.line()).startsWith(start);
        return request;
    }

    /** Refuses a request with Retry-After, and gives the request that repeats it. */
    private Received assertRetriedAfterASecond(Received refused) throws InterruptedException {
        long refusedAt = System.nanoTime();
        refused.request().response().putHeader("Retry-After", "1");
        refused.answer(429, "{}");
        Received again = expect(refused.line().replaceFirst("timeoutSeconds=.*", ""));
        assertThat(Duration.ofNanos(System.nanoTime() - refusedAt)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        return again;
    }

    private Received expectWatch(int from) throws InterruptedException {
        return expect("GET /api/v1/nodes?resourceVersion=%d&watch=true".formatted(from));
    }

    private HttpServerResponse stream(int from) throws InterruptedException {
        return expectWatch(from).request().response().setChunked(true);
    }

    private void assertChanges(String... expected) throws InterruptedException {
        for (String next : expected) {
            assertThat(describe(changes.take())).isEqualTo(next);
        }
    }

    private static String describe(Change change) {
        if (change instanceof Change.Deleted deleted) {
            return deleted.key() + " " + deleted.uid() + " deleted";
        }
        Meta meta = Meta.of(((Change.Stored) change).object());
        return meta.name() + " " + meta.uid() + " " + meta.resourceVersion();
    }

    private static String object(String name, String uid, int version) {
        return "{\"metadata\":{\"name\":\"%s\",\"uid\":\"%s\",\"resourceVersion\":\"%d\"}}"
                .formatted(name, uid, version);
    }

    private static String page(int version, String next, String... items) {
        return "{\"metadata\":{\"resourceVersion\":\"%d\",\"continue\":\"%s\"},\"items\":[%s]}"
                .formatted(version, next, String.join(",", items));
    }

    private static String event(String type, String object) {
        return "{\"type\":\"%s\",\"object\":%s}\n".formatted(type, object);
    }
}
