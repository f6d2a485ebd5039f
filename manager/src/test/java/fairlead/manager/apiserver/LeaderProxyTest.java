package fairlead.manager.apiserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import fairlead.api.Json;
import fairlead.manager.tls.CertificateAuthority;
import fairlead.manager.tls.ServingCertificate;
import fairlead.manager.tls.TlsIdentity;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("medium")
class LeaderProxyTest extends TwoManagers {
    private static final String ROOT = Base64.getEncoder()
            .encodeToString(
                    Json.MAPPER.writeValueAsBytes(new UserInfo("root", "", List.of("system:masters"), Map.of())));
    private static final long LONG_LOG = 128 << 20;
    private static final Buffer CHUNK = Buffer.buffer(new byte[64 << 10]);

    @Test
    void forwardedCallsShareOneConnectionToTheLeader() {
        get(hub, standby, EXPLANATION, AS_ADA);
        get(hub, standby, EXPLANATION, AS_ADA);

        assertThat(calls.get(1).request().connection())
                .isSameAs(calls.get(0).request().connection());
    }

    @Test
    void theLeaderGetsUserQueryAndBodyAndItsAnswerComesBack() {
        Answer answer = post(standby, PREVIEW + "?limit=7", "{\"kind\":\"Job\"}");

        assertThat(Json.text(answer.body().path("body"))).isEqualTo("{\"kind\":\"Job\"}");
        assertThat(calls).singleElement().satisfies(call -> {
            assertThat(call.user().name()).isEqualTo("ada");
            assertThat(call.number("limit")).isEqualTo(7);
        });
    }

    @Test
    void theLeadersRefusalComesBackToo() {
        verdict = verdict(false);

        Answer answer = get(hub, standby, EXPLANATION, AS_ADA);

        assertThat(answer.code()).isEqualTo(403);
        assertThat(answer.message()).contains("ada");
    }

    @Test
    void aUserWhoSendsTheProxysHeaderIsStillThemselves() {
        Map<String, String> headers = Map.of("X-Remote-User", "ada", LeaderProxy.USER_HEADER, ROOT);

        get(hub, standby, EXPLANATION, headers);
        get(hub, leader, EXPLANATION, headers);

        assertThat(calls).extracting(call -> call.user().name()).containsExactly("ada", "ada");
    }

    @Test
    void onlyAManagerMayRelay() {
        Instant now = Instant.now();
        List<Optional<TlsIdentity>> others = List.of(
                Optional.empty(),
                Optional.of(PROXY),
                Optional.of(ca.issue(List.of("other.example.com"), now)),
                Optional.of(CertificateAuthority.create(now).issue(List.of(SERVICE), now)));

        for (Optional<TlsIdentity> other : others) {
            assertThat(get(client(other), leader, EXPLANATION, Map.of(LeaderProxy.USER_HEADER, ROOT))
                            .code())
                    .isEqualTo(401);
        }
    }

    @Test
    void underAnOperatorsCaItTakesTheManagersOwnKeyToRelay() {
        ServingCertificate own = leader.serving();
        ServingCertificate supplied = new ServingCertificate(own.identity(), own.end(), own.caPem(), own.caEnd(), true);
        Manager first = start(supplied, SERVICE, true);
        Manager second = start(supplied, SERVICE, false);
        leaderAddress = first.address();
        var namesake = client(Optional.of(ca.issue(List.of(SERVICE), Instant.now())));

        assertThat(get(hub, second, EXPLANATION, AS_ADA).code()).isEqualTo(200);
        assertThat(get(namesake, first, EXPLANATION, Map.of(LeaderProxy.USER_HEADER, ROOT))
                        .code())
                .isEqualTo(401);
    }

    @Test
    void nothingIsRelayedToWhatIsNoManager() {
        for (Manager other : List.of(
                start(CertificateAuthority.create(Instant.now()), SERVICE, true),
                start(ca, "other.example.com", true))) {
            leaderAddress = other.address();

            Answer answer = get(hub, standby, EXPLANATION, AS_ADA);

            assertThat(answer.code()).isEqualTo(503);
            assertThat(answer.message()).contains("cannot reach the leader");
        }
    }

    @Test
    void aCallIsRelayedOnlyOnce() {
        leaderAddress = standby.address();

        assertThat(get(hub, standby, EXPLANATION, AS_ADA).message()).contains("No manager is leading");
    }

    @Test
    @Tag("slow")
    void aSlowReaderHoldsTheLeaderBackAndThenGetsEverything() {
        AtomicLong written = new AtomicLong();
        AtomicLong read = new AtomicLong();
        handler = call -> {
            pump(call.response().setChunked(true), written);
            return Future.succeededFuture();
        };

        HttpClientResponse response = follow();
        AtomicLong before = new AtomicLong(-1);
        await().pollInterval(Duration.ofMillis(500)).until(() -> before.getAndSet(written.get()) == written.get());
        assertThat(written.get()).isLessThan(LONG_LOG / 2);

        response.handler(chunk -> read.addAndGet(chunk.length())).resume();
        response.end().await();
        assertThat(read).hasValue(LONG_LOG);
    }

    @Test
    void theLeaderLearnsThatTheReaderHasGone() {
        Promise<Void> closed = Promise.promise();
        handler = call ->
                call.response().setChunked(true).closeHandler(closed::complete).writeHead();

        follow().request().connection().close();

        await().until(closed.future()::isComplete);
    }

    @Test
    void aStreamThatBreaksOffDoesNotLookComplete() {
        Promise<Void> stream = Promise.promise();
        handler = call -> call.response().setChunked(true).write("half").compose(sent -> stream.future());
        HttpClientResponse response = follow().resume();

        stream.fail(ApiError.unavailable("the worker has gone"));

        assertThatThrownBy(() -> response.end().await()).hasMessageContaining("closed");
    }

    /** The response is paused. */
    private HttpClientResponse follow() {
        return request(hub, standby, HttpMethod.GET, EXPLANATION, AS_ADA)
                .compose(request -> request.send().map(HttpClientResponse::pause))
                .await();
    }

    /** One chunk a turn: under TLS, Vert.x learns only between turns that its queue is full. */
    private void pump(HttpServerResponse response, AtomicLong written) {
        response.drainHandler(null);
        if (written.get() == LONG_LOG) {
            response.end();
        } else if (response.writeQueueFull()) {
            response.drainHandler(room -> pump(response, written));
        } else {
            written.addAndGet(CHUNK.length());
            response.write(CHUNK);
            vertx.runOnContext(next -> pump(response, written));
        }
    }
}
