package fairlead.agent;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.socket.SocketPeer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an agent connected to the hub that its Secret names. The Secret is read anew for each try. */
final class Dialer {
    private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);

    private final Vertx vertx;
    private final KubeClient kube;
    private final Agent agent;
    private final Consumer<Message> onSend;
    private final RedialBackoff redial = new RedialBackoff();
    private String whyDisconnected = "Starting.";
    private boolean connected;
    private boolean metStandby;
    private boolean stopped;

    Dialer(Vertx vertx, KubeClient kube, Agent agent, Consumer<Message> onSend) {
        this.vertx = vertx;
        this.kube = kube;
        this.agent = agent;
        this.onSend = onSend;
    }

    void dial() {
        if (stopped) {
            return;
        }
        long started = System.nanoTime();
        metStandby = false;
        agent.hello()
                .compose(hello -> readSecret().compose(secret -> connect(secret, hello)))
                .otherwise(Text::cause)
                .onSuccess(why -> {
                    connected = false;
                    if (!why.equals(whyDisconnected) && !stopped) {
                        LOG.warn("{}", why);
                    }
                    whyDisconnected = why;
                    Duration lasted = Duration.ofNanos(System.nanoTime() - started);
                    Duration pause = redial.after(lasted, metStandby, ThreadLocalRandom.current());
                    vertx.setTimer(pause.toMillis(), id -> dial());
                });
    }

    Optional<String> notReady() {
        return connected ? agent.notReady() : Optional.of(whyDisconnected);
    }

    Future<Void> stop() {
        stopped = true;
        return agent.stop();
    }

    private Future<AgentSecret> readSecret() {
        return kube.send(Request.get(ResourceType.SECRET, AgentSecret.KEY)).map(reply -> {
            if (reply instanceof Reply.Ok ok) {
                return AgentSecret.parse(ok.body());
            }
            throw new InvalidInputException(
                    reply.isNotFound()
                            ? "Waiting for Secret %s. The manager writes it once this cluster is registered on the hub."
                                    .formatted(AgentSecret.KEY)
                            : "Cannot read Secret %s: %s".formatted(AgentSecret.KEY, reply.error()));
        });
    }

    private Future<String> connect(AgentSecret secret, Message.Hello hello) {
        HubSocket hub = HubSocket.of(secret, System.getenv());
        WebSocketClient client = vertx.createWebSocketClient(hub.client());
        return client.connect(hub.request())
                .compose(
                        socket -> {
                            if (stopped) {
                                return Future.succeededFuture("Stopped.");
                            }
                            connected = true;
                            LOG.info("Connected to the hub as {}", secret);
                            return agent.serve(peerOn(socket), hello)
                                    .map(why -> "The session with the hub ended: " + why);
                        },
                        failure -> {
                            metStandby = status(failure) == 503;
                            return Future.succeededFuture(explain(secret, failure));
                        })
                .onComplete(over -> client.close());
    }

    private SocketPeer peerOn(WebSocket socket) {
        return new SocketPeer(vertx, socket).observed(message -> {
            onSend.accept(message);
            if (message instanceof Message.Inventory || message instanceof Message.Trouble) {
                socket.writeTextMessage(Wire.LOGS_OFFER);
            }
        });
    }

    /** The HTTP status with which the hub refused the upgrade, or 0 if the hub did not answer. */
    private static int status(Throwable failure) {
        return failure instanceof UpgradeRejectedException rejected ? rejected.getStatus() : 0;
    }

    private static String explain(AgentSecret secret, Throwable failure) {
        return switch (status(failure)) {
            case 401 ->
                "The hub at %s rejects the token in Secret %s. Check that WorkerCluster %s exists and holds its hash."
                        .formatted(secret.url(), AgentSecret.KEY, secret.cluster());
            case 429 -> {
                String body = String.valueOf(((UpgradeRejectedException) failure).getBody());
                yield "The hub at %s takes no more connections: %s".formatted(secret.url(), Text.oneLine(body.strip()));
            }
            case 503 -> "The manager at %s is not leading yet.".formatted(secret.url());
            default ->
                "Cannot reach the hub at %s: %s. Check the manager, any proxy, and url and ca.crt in Secret %s."
                        .formatted(secret.url(), Text.cause(failure), AgentSecret.KEY);
        };
    }
}
