package fairlead.runtime.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Context;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubeClientTest extends Loopback {
    private static final ResourceType JOB = new ResourceType("batch", "v1", "jobs", "Job");
    private static final ObjectKey TRAIN = new ObjectKey("ml", "train");
    private static final Request CREATE = Request.create(JOB, JOB.newObject(TRAIN));

    private final List<Received> seen = new CopyOnWriteArrayList<>();

    @Test
    void eachVerbGoesWhereKubernetesExpectsItAndTellsTheServerItsTimeout() {
        var kube = stub(request -> request.answer(200, "{}"));
        var meta = Meta.of(CREATE.body());

        Stream.of(
                        Request.get(ResourceType.NAMESPACE, ObjectKey.cluster("ml")),
                        Request.list(ResourceType.POD, "ml", Map.of("a/b", "c", "d", "e")),
                        CREATE,
                        Request.patch(JOB, meta, Json.object()),
                        Request.patchStatus(JOB, meta, Json.object()),
                        Request.delete(JOB, TRAIN, "uid-1"))
                .forEach(request -> result(kube.send(request, Duration.ofSeconds(9))));

        assertThat(seen)
                .extracting(Received::line, Received::contentType)
                .containsExactly(
                        tuple("GET /api/v1/namespaces/ml?timeout=9000ms", null),
                        tuple("GET /api/v1/namespaces/ml/pods?timeout=9000ms&labelSelector=a%2Fb%3Dc%2Cd%3De", null),
                        tuple("POST /apis/batch/v1/namespaces/ml/jobs?timeout=9000ms", "application/json"),
                        tuple(
                                "PATCH /apis/batch/v1/namespaces/ml/jobs/train?timeout=9000ms&fieldManager=fairlead",
                                "application/merge-patch+json"),
                        tuple(
                                "PATCH /apis/batch/v1/namespaces/ml/jobs/train/status?timeout=9000ms&fieldManager=fairlead",
                                "application/merge-patch+json"),
                        tuple("DELETE /apis/batch/v1/namespaces/ml/jobs/train?timeout=9000ms", "application/json"));
    }

    @Test
    void eventsAreSelectedByFieldAndLimited() {
        var query = Request.list(ResourceType.EVENT, "ml", Map.of())
                .with("fieldSelector", "type=Warning,involvedObject.kind!=Pod")
                .with("limit", "9");

        result(stub(request -> request.answer(200, "{}")).send(query));

        assertThat(seen.get(0).line())
                .isEqualTo("GET /api/v1/namespaces/ml/events?timeout=10000ms"
                        + "&fieldSelector=type%3DWarning%2CinvolvedObject.kind%21%3DPod&limit=9");
    }

    @Test
    void aDeleteCarriesItsPreconditions() {
        result(stub(request -> request.answer(200, "{}")).send(Request.delete(JOB, TRAIN, "uid-1")));

        assertThat(Json.MAPPER
                        .readTree(seen.get(0).body())
                        .at("/preconditions/uid")
                        .asString())
                .isEqualTo("uid-1");
    }

    @Test
    void aSuccessKeepsOfItsManagedFieldsOnlyWhoWroteTheStatus() {
        var stored = CREATE.body().deepCopy();
        var managers = stored.withArray("/metadata/managedFields");
        managers.addObject().put("manager", "kubectl");
        managers.addObject()
                .put("manager", "operator")
                .put("subresource", "status")
                .putObject("fieldsV1");
        var kept = CREATE.body().deepCopy();
        kept.withArray("/metadata/managedFields")
                .addObject()
                .put("manager", "operator")
                .put("subresource", "status");

        assertThat(result(
                        stub(request -> request.answer(201, stored.toString())).send(CREATE)))
                .isEqualTo(new Reply.Ok(kept));
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 403, 404, 409, 422, 429})
    void aClientErrorIsARefusalAndIsSentOnce(int code) {
        var kube = stub(request -> request.answer(code, "{\"kind\":\"Status\",\"message\":\"two\\nlines\"}"));

        assertThat(result(kube.send(CREATE))).isEqualTo(new Reply.Refused(code, "two lines"));
        assertThat(seen).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {408, 500, 503, 504})
    void aServerErrorLeavesTheOutcomeOpenAndIsSentOnce(int code) {
        var kube = stub(request -> request.answer(code, "{\"kind\":\"Status\",\"message\":\"etcd is slow\"}"));

        assertThat(result(kube.send(CREATE))).isEqualTo(new Reply.Unknown("etcd is slow"));
        assertThat(seen).hasSize(1);
    }

    @Test
    void aPageFromAProxyIsNoSuccess() {
        assertThat(result(stub(request -> request.answer(200, "<html>Sign in</html>"))
                        .send(CREATE)))
                .isEqualTo(new Reply.Unknown("HTTP 200 without an API status"));
    }

    @Test
    void anErrorWithoutABodyIsStillARefusal() {
        assertThat(result(stub(request -> request.answer(403, "")).send(CREATE)))
                .isEqualTo(new Reply.Refused(403, "HTTP 403 without an API status"));
    }

    @Test
    void aBlockingDownloadGivesTheBodyOrTheServersStatus() throws IOException {
        var kube = stub(request -> request.answer(request.line().contains("train") ? 200 : 404, "{\"message\":\"m\"}"));

        try (InputStream body = result(kube.downloadBlocking(ApiPath.of(JOB, TRAIN)))) {
            assertThat(body).hasContent("{\"message\":\"m\"}");
        }
        assertThatThrownBy(() -> result(kube.downloadBlocking(ApiPath.of(JOB).named("other"))))
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.code()).isEqualTo(404))
                .hasMessage("m");
    }

    @Test
    void aDownloadFailsWithTheServersStatusEvenIfItsBodyNeverEnds() {
        var kube = stub(request ->
                request.request().response().setStatusCode(502).setChunked(true).write("x".repeat(100_000)));

        assertThatThrownBy(() -> result(kube.download(ApiPath.of(JOB, TRAIN), Map.of())))
                .hasMessage("HTTP 502 without an API status");
    }

    @Test
    void aTokenProviderIsNeverAskedOnAnEventLoop() {
        Config config = Config.empty();
        config.setMasterUrl(stub(request -> request.answer(200, "{}")).server());
        config.setOauthTokenProvider(() -> Context.isOnEventLoopThread() ? "blocked" : "free");
        KubeClient kube = result(KubeClient.connect(vertx, config));
        afterwards(kube::close);

        result(vertx.timer(1).compose(onEventLoop -> kube.send(CREATE)));

        assertThat(seen.get(0).request().getHeader("Authorization")).isEqualTo("Bearer free");
    }

    @Test
    void aDroppedConnectionLeavesTheOutcomeOpenAndIsSentOnce() {
        var kube = stub(received -> received.request().connection().close());

        assertThat(result(kube.send(CREATE))).isInstanceOf(Reply.Unknown.class);
        assertThat(seen).hasSize(1);
    }

    @Test
    void silenceEndsInAnOpenOutcome() {
        assertThat(result(stub(request -> {}).send(CREATE, Duration.ofMillis(50))))
                .isInstanceOf(Reply.Unknown.class);
    }

    @Test
    void aBodyThatStallsEndsInAnOpenOutcome() {
        var kube =
                stub(received -> received.request().response().setChunked(true).write("{"));

        assertThat(result(kube.send(CREATE, Duration.ofMillis(50)))).isInstanceOf(Reply.Unknown.class);
    }

    @Test
    void aClosedClientAnswersInsteadOfThrowing() {
        var kube = stub(request -> request.answer(200, "{}"));
        result(kube.close());

        assertThat(result(kube.send(CREATE))).isInstanceOf(Reply.Unknown.class);
    }

    private KubeClient stub(Consumer<Received> behaviour) {
        return serve(request -> {
            seen.add(request);
            behaviour.accept(request);
        });
    }
}
