package fairlead.manager.login;

import static fairlead.manager.login.JoinedSecrets.claims;
import static fairlead.manager.login.JoinedSecrets.secret;
import static fairlead.manager.login.JoinedSecrets.sourceOf;
import static fairlead.manager.login.JoinedSecrets.token;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.core.workers.Probe;
import fairlead.runtime.kube.KubeClient;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What a real API server does not do on demand. TokenRenewalIT covers the rest. */
class TokenLoginTest extends LoginFixture {
    private static final String SERVER = "https://127.0.0.1:1";
    private static final String JOINED = token(Duration.ofDays(14));
    private static final String SHORTENED = token(Duration.ofHours(1));

    private final List<String> presented = new CopyOnWriteArrayList<>();
    private final List<Request> patches = new CopyOnWriteArrayList<>();
    private final List<Reply> hubReplies = new CopyOnWriteArrayList<>();
    private final ObjectNode secret = secret(SERVER, JOINED);
    private volatile int code = 201;
    private volatile String granted = SHORTENED;

    @Test
    void storesWhatTheWorkerGrantsInTheVersionThatWasSeen() throws InterruptedException {
        start();

        assertThat(nextResult().detail().message()).contains("lasts until 2001-09-09T02:46:40Z");
        assertThat(patches).hasSize(1);
        assertThat(patches.get(0).body().path("data"))
                .isEqualTo(secret(SERVER, SHORTENED).path("data"));
        assertThat(Json.text(patches.get(0).body().at("/metadata/resourceVersion")))
                .isEqualTo("7");
    }

    @Test
    @Tag("medium")
    void triesAgainWithTheNewTokenAndNoComplaintAfterALostRace() throws InterruptedException {
        hubReplies.add(new Reply.Refused(409, "changed"));
        start();

        assertThat(nextResult().passed()).isTrue();
        assertThat(presented).containsExactly("Bearer " + JOINED, "Bearer " + SHORTENED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403 | TokenNotRenewed     | deploy/agent-rbac.yaml
            503 | TokenNotRenewed     | can reach the worker
            201 | TokenNotRenewed     | holds no token of that account
            401 | CredentialsRejected | expired at 2001-09-23T01:46:40Z
            """)
    void storesNothingElseAndSaysWhy(int status, String reason, String text) throws InterruptedException {
        code = status;
        granted = "hunter2";
        start();

        Probe.Result result = nextResult();
        assertThat(result.passed()).isFalse();
        assertThat(result.detail().reason()).isEqualTo(reason);
        assertThat(result.detail().message()).contains(text).doesNotContain("hunter2", JOINED);
        assertThat(patches).isEmpty();
    }

    @Test
    void asksForNoLifetimeThatIsOutOfRange() throws InterruptedException {
        secret.withObject("/metadata/annotations").put(Names.TOKEN_SECONDS_ANNOTATION, "5");
        start();

        assertThat(nextResult().detail().message()).contains(Names.TOKEN_SECONDS_ANNOTATION, "from 600");
        assertThat(presented).isEmpty();
    }

    @Test
    void followsOnlyAnotherTokenOfTheSameSeries() {
        Login login = start();

        assertThat(call(() -> login.follow(sourceOf(secret(SERVER, SHORTENED)))))
                .isTrue();
        assertThat(List.of(
                        secret("https://127.0.0.1:2", JOINED),
                        secret(SERVER, token(claims("uid-2", Duration.ofDays(14)))),
                        secret(SERVER, "hunter2")))
                .noneMatch(changed -> call(() -> login.follow(sourceOf(changed))));
    }

    @Test
    @Tag("medium")
    void anOlderTokenFromABackupIsNotUsedAndIsReplacedAtOnce() throws InterruptedException {
        Login login = start();
        nextResult();
        String older = token(claims("uid-1", Duration.ofDays(1)).replace("1000000000", "999990000"));

        call(() -> login.follow(sourceOf(secret(SERVER, older))));

        assertThat(nextResult().passed()).isTrue();
        assertThat(presented).containsExactly("Bearer " + JOINED, "Bearer " + SHORTENED);
        assertThat(patches).hasSize(2);
    }

    private Login start() {
        int port = await(() -> vertx.createHttpServer()
                        .requestHandler(request -> {
                            presented.add(request.getHeader("Authorization"));
                            request.response()
                                    .setStatusCode(code)
                                    .end("{\"status\": {\"token\": \"%s\"}}".formatted(granted));
                        })
                        .listen(0, "127.0.0.1"))
                .actualPort();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + port);
        Login login = Login.of(vertx, sourceOf(secret), this::hub, this);
        await(() -> KubeClient.connect(vertx, config).onSuccess(login::keepFresh));
        return login;
    }

    private Future<Reply> hub(Request patch) {
        patches.add(patch);
        return Future.succeededFuture(hubReplies.isEmpty() ? new Reply.Ok(Json.object()) : hubReplies.remove(0));
    }
}
