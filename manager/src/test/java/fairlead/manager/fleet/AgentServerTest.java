package fairlead.manager.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.protocol.Wire;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.tls.CertificateAuthority;
import fairlead.runtime.socket.Address;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemTrustOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The agents' port on a loopback socket. The test plays the agents, and reads what would reach the core. */
@Timeout(60)
@Tag("medium")
class AgentServerTest {

    private static final Message.Hello HELLO = new Message.Hello(Message.VERSION, "agent-1", "uid", "", "");

    private final CertificateAuthority authority = CertificateAuthority.create(Instant.now());
    private final Vertx vertx = Vertx.vertx();
    private final Context context = vertx.getOrCreateContext();
    private final BlockingQueue<Event> core = new LinkedBlockingQueue<>();
    private final Promise<Void> coreCatchesUp = Promise.promise();
    private final SessionRouter sessions = new SessionRouter(vertx, core::add, coreCatchesUp::future);
    private final Fleet fleet =
            new Fleet(new Fleet.Dependencies(vertx, null, core::add, sessions, null, null, Duration.ZERO));
    private final PemTrustOptions trust = new PemTrustOptions().addCertValue(Buffer.buffer(authority.certificatePem()));
    private final WebSocketClient client = vertx.createWebSocketClient(
            new WebSocketClientOptions().setSsl(true).setTrustOptions(trust).setTryUsePerMessageCompression(true));
    private final NetClient idle = vertx.createNetClient(new NetClientOptions()
            .setSsl(true)
            .setHostnameVerificationAlgorithm("HTTPS")
            .setTrustOptions(trust));
    private final AtomicInteger checksUntilServing = new AtomicInteger();
    private int port;

    private record Caller(WebSocket socket, long session, List<Message> heard) {}

    @BeforeEach
    void start() {
        var identity = authority.issue(List.of("127.0.0.1"), Instant.now()).options();
        port = onLoop(() -> new AgentServer(
                                vertx,
                                () -> Optional.of(fleet).filter(any -> checksUntilServing.get() <= 0),
                                () -> checksUntilServing.decrementAndGet() > 0)
                        .start(new Address("127.0.0.1", 0), identity))
                .actualPort();
        accept("a", "token-a");
        accept("b", "token-b");
    }

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @ParameterizedTest
    @CsvSource({"b, token-a", "a, token-", "stranger, token-a"})
    void aTokenOpensOnlyItsOwnCluster(String cluster, String token) {
        assertRefused(cluster, token, 401, "not that of this cluster");
        assertThat(core).isSubsetOf(new Event.TurnedAway(cluster));
    }

    @Test
    void anAgentThatDialsWhileTheLeaderReadsTheHubIsKeptWaitingAndNotSentAway() throws InterruptedException {
        checksUntilServing.set(5);

        assertIsHeard(join("a", "token-a"));
    }

    @Test
    void itsTokenIsCheckedAfterTheWait() {
        checksUntilServing.set(5);

        assertRefused("a", "token-b", 401, "not that of this cluster");
    }

    @Test
    void callersThatHangUpWhileTheyWaitTakeNoneOfTheClustersConnections() throws InterruptedException {
        checksUntilServing.set(Integer.MAX_VALUE);
        for (int i = 0; i < Thresholds.MAX_CONNECTIONS_PER_WORKER; i++) {
            NetSocket socket = onLoop(() -> idle.connect(port, "127.0.0.1"));
            socket.end(Buffer.buffer("""
                    GET %sa HTTP/1.1\r
                    Host: 127.0.0.1\r
                    Authorization: Bearer token-a\r
                    Connection: Upgrade\r
                    Upgrade: websocket\r
                    Sec-WebSocket-Version: 13\r
                    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
                    \r
                    """.formatted(Wire.PATH))).await();
        }

        checksUntilServing.set(40);

        for (int i = 0; i < Thresholds.MAX_CONNECTIONS_PER_WORKER; i++) {
            assertIsHeard(join("a", "token-a"));
        }
    }

    @Test
    void aSessionLastsForAsLongAsItsOwnTokenIsListed() throws InterruptedException {
        Caller old = join("a", "token-a");
        accept("a", "token-a", "next");
        assertIsHeard(old);

        accept("a", "next");
        assertThat(core.take())
                .isEqualTo(new Event.Closed(old.session(), "the cluster's token was changed or removed"));
        await().until(() -> old.heard().stream().anyMatch(Message.Goodbye.class::isInstance));
        assertRefused("a", "token-a", 401, "not that of this cluster");
        assertThat(core.take()).isEqualTo(new Event.TurnedAway("a"));
        assertIsHeard(join("a", "next"));
    }

    @Test
    void anAgentThatHasMovedToTheNewTokenDoesNotNoticeTheOldOneGo() throws InterruptedException {
        Caller old = join("a", "token-a");
        accept("a", "token-a", "next");
        old.socket().close();
        assertThat(core.take()).isInstanceOf(Event.Closed.class);
        Caller moved = join("a", "next");

        accept("a", "next");

        assertIsHeard(moved);
    }

    @Test
    void removingTheHashEndsThatClustersSessionAndNoOther() throws InterruptedException {
        Caller a = join("a", "token-a");
        Caller b = join("b", "token-b");

        accept("a");

        assertThat(core.take())
                .isInstanceOfSatisfying(
                        Event.Closed.class,
                        closed -> assertThat(closed.session()).isEqualTo(a.session()));
        assertIsHeard(b);
    }

    @Test
    void aClusterHasOnlySoManyConnections() throws InterruptedException {
        List<Caller> connections = new ArrayList<>();
        while (connections.size() < Thresholds.MAX_CONNECTIONS_PER_WORKER) {
            connections.add(join("a", "token-a"));
        }

        assertRefused("a", "token-a", 429, "a has 4 connections open, which is the limit");
        assertIsHeard(join("b", "token-b"));
        connections.get(0).socket().close();
        assertThat(core.take()).isInstanceOf(Event.Closed.class);
        assertIsHeard(join("a", "token-a"));
    }

    @Test
    void theFleetHasOnlySoManyConnections() {
        AgentConnections connections = new AgentConnections();
        for (int i = 0; i < Thresholds.MAX_AGENT_CONNECTIONS; i++) {
            assertThat(connections.whyFull("worker" + i)).isEmpty();
            connections.add("worker" + i, "token", () -> false);
        }

        assertThat(connections.whyFull("last").orElseThrow()).contains("2000 agents' connections");
    }

    @Test
    void connectionsWithoutATokenPushOutOnlyEachOther() throws InterruptedException {
        Caller before = join("a", "token-a");

        AtomicInteger closed = new AtomicInteger();
        for (int i = 0; i < Thresholds.MAX_UNAUTHENTICATED_CONNECTIONS + 3; i++) {
            stayIdle(port, closed);
        }

        // Sooner than they would be closed for their silence.
        await().atMost(Duration.ofSeconds(3)).until(() -> closed.get() >= 3);
        assertIsHeard(before);
        assertIsHeard(join("b", "token-b"));
    }

    @Test
    void aConnectionThatShowsNoTokenIsClosed() {
        UnauthenticatedConnections unauthenticated = new UnauthenticatedConnections(vertx, Duration.ofMillis(100));
        HttpServer server = onLoop(() -> vertx.createHttpServer(new HttpServerOptions()
                        .setSsl(true)
                        .setKeyCertOptions(authority
                                .issue(List.of("127.0.0.1"), Instant.now())
                                .options()))
                .connectionHandler(unauthenticated::enter)
                .requestHandler(request -> {})
                .listen(0, "127.0.0.1"));
        AtomicInteger closed = new AtomicInteger();

        stayIdle(server.actualPort(), closed);

        await().until(() -> closed.get() == 1);
    }

    @Test
    void aMessagePastTheSizeLimitEndsItsSessionOnly() throws InterruptedException {
        Caller a = join("a", "token-a");
        Caller b = join("b", "token-b");

        a.socket().writeTextMessage(" ".repeat(Wire.MAX_MESSAGE_BYTES + 1));

        assertThat(core.take())
                .isInstanceOfSatisfying(
                        Event.Closed.class,
                        closed -> assertThat(closed.why()).contains("max", "" + Wire.MAX_MESSAGE_BYTES));
        assertIsHeard(b);
    }

    @Test
    void anAgentIsNotReadWhileTheCoreIsBehindAndLosesNothingByIt() throws InterruptedException {
        Caller chatty = join("a", "token-a");
        Caller other = join("b", "token-b");
        List<Message> sent = IntStream.range(0, 100)
                .<Message>mapToObj(number -> new Message.Namespaces(List.of("ml-" + number)))
                .toList();

        Future.all(sent.stream()
                        .map(message -> chatty.socket().writeTextMessage(Wire.encode(message)))
                        .toList())
                .await();

        for (Message message : sent.subList(0, 8)) {
            assertThat(core.take()).isEqualTo(new Event.Heard(chatty.session(), message));
        }
        assertIsHeard(other);
        assertThat(core).isEmpty();

        context.runOnContext(coreCatchesUp::complete);
        for (Message message : sent.subList(8, 100)) {
            assertThat(core.take()).isEqualTo(new Event.Heard(chatty.session(), message));
        }
    }

    @Test
    void compressionIsDeclined() {
        MultiMap answer = onLoop(() -> dial("a", "token-a").map(WebSocket::headers));

        assertThat(answer.names()).isNotEmpty();
        assertThat(answer.get("Sec-WebSocket-Extensions")).isNull();
    }

    @Test
    void aHelloOfALaterVersionReachesTheCoreWhichAnswersIt() throws InterruptedException {
        dial("a", "token-a").await().writeTextMessage("{\"type\":\"Hello\",\"version\":2,\"instance\":{}}");

        assertThat(core.take())
                .isInstanceOfSatisfying(
                        Event.Greeted.class,
                        greeted -> assertThat(greeted.hello().version()).isEqualTo(2));
    }

    private void accept(String cluster, String... tokens) {
        ObjectNode worker = HubTypes.WORKER_CLUSTER.newObject(ObjectKey.cluster(cluster));
        worker.withObject("/metadata/annotations")
                .put(
                        Names.TOKEN_HASH_ANNOTATION,
                        Stream.of(tokens).map(TokenHashes::hash).collect(Collectors.joining(",")));
        onLoop(() -> {
            fleet.observe(new Change.Stored(HubTypes.WORKER_CLUSTER, worker));
            return Future.succeededFuture();
        });
    }

    private void stayIdle(int on, AtomicInteger closed) {
        onLoop(() ->
                idle.connect(on, "127.0.0.1").map(socket -> socket.closeHandler(unused -> closed.incrementAndGet())));
    }

    private Future<WebSocket> dial(String cluster, String token) {
        return client.connect(new WebSocketConnectOptions()
                .setHost("127.0.0.1")
                .setPort(port)
                .setURI(Wire.PATH + cluster)
                .addHeader("Authorization", "Bearer " + token));
    }

    private Caller join(String cluster, String token) throws InterruptedException {
        List<Message> heard = new CopyOnWriteArrayList<>();
        WebSocket socket = onLoop(() ->
                dial(cluster, token).map(opened -> opened.textMessageHandler(text -> heard.add(Wire.decode(text)))));
        socket.writeTextMessage(Wire.encode(HELLO));
        long session = ((Event.Greeted) core.take()).session();
        onLoop(() -> {
            sessions.deliver(new Effect.Send(session, new Message.Welcome("hub-1", 1, true)));
            return Future.succeededFuture();
        });
        return new Caller(socket, session, heard);
    }

    private void assertIsHeard(Caller caller) throws InterruptedException {
        Message message = new Message.Namespaces(List.of("ml"));
        caller.socket().writeTextMessage(Wire.encode(message));
        assertThat(core.take()).isEqualTo(new Event.Heard(caller.session(), message));
    }

    private void assertRefused(String cluster, String token, int status, String why) {
        assertThatThrownBy(() -> dial(cluster, token).await())
                .isInstanceOfSatisfying(UpgradeRejectedException.class, refusal -> {
                    assertThat(refusal.getStatus()).isEqualTo(status);
                    assertThat(refusal.getBody().toString()).contains(why).doesNotContain(token);
                });
    }

    private <T> T onLoop(Supplier<Future<T>> action) {
        Promise<T> done = Promise.promise();
        context.runOnContext(unused -> action.get().onComplete(done));
        return done.future().await();
    }
}
