package fairlead.agent;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.lease.LeaderFence;
import fairlead.runtime.process.Program;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's side of the protocol. The same class serves a socket in the agent's own process and a direct link
 * inside the manager. Use from one Vert.x context.
 */
public final class Agent {
    /** The namespace whose UID identifies a cluster, hub or worker. */
    public static final ObjectKey CLUSTER_IDENTITY = ObjectKey.cluster("kube-system");

    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    private final Vertx vertx;
    private final KubeClient kube;
    private final Duration leaseDuration;
    private final @Nullable LeaderFence hubLeader;
    private final String instance = Program.newInstanceName();

    private @Nullable SessionDriver driver;
    private @Nullable Peer manager;
    private Future<Void> ending = Future.succeededFuture();
    private long lingerTimer = -1;

    /** {@code hubLeader} fences the writes of an agent that runs inside the manager, and is null otherwise. */
    public Agent(Vertx vertx, KubeClient kube, Duration leaseDuration, @Nullable LeaderFence hubLeader) {
        this.hubLeader = hubLeader;
        this.vertx = vertx;
        this.kube = kube;
        this.leaseDuration = leaseDuration;
    }

    /** Reads the identity and version of the worker. Fails with {@link Problem.Failure}. */
    public Future<Message.Hello> hello() {
        return kube.send(Request.get(ResourceType.NAMESPACE, CLUSTER_IDENTITY)).compose(reply -> {
            if (!(reply instanceof Reply.Ok namespace)) {
                return diagnose(reply).compose(problem -> Future.failedFuture(new Problem.Failure(problem)));
            }
            return kube.discover("/version")
                    .map(version -> new Message.Hello(
                            Message.VERSION,
                            instance,
                            Meta.of(namespace.body()).uid(),
                            version instanceof Reply.Ok ok ? Json.text(ok.body().path("gitVersion")) : "",
                            Program.version()));
        });
    }

    /** Serves the manager on this connection. Completes with the reason when the connection ends. */
    public Future<String> serve(Peer peer, Message.Hello hello) {
        Promise<String> over = Promise.promise();
        manager = peer;
        peer.listen(
                message -> {
                    if (message instanceof Message.Welcome welcome) {
                        welcomed(peer, hello, welcome);
                    } else if (message instanceof Message.Goodbye goodbye) {
                        over.tryComplete(goodbye.why().message());
                        peer.close();
                    } else if (driver != null) {
                        driver.obey(message);
                    }
                },
                why -> {
                    disconnected();
                    over.tryComplete(why);
                });
        peer.send(hello);
        return over.future();
    }

    public Optional<String> notReady() {
        return manager == null || driver == null
                ? Optional.of("No session with the hub.")
                : driver.session().notReady();
    }

    /** Ends the session and releases the worker's Lease. Copies keep running. */
    public Future<Void> stop() {
        if (manager != null) {
            manager.close();
        }
        return endSession();
    }

    private void welcomed(Peer peer, Message.Hello hello, Message.Welcome welcome) {
        vertx.cancelTimer(lingerTimer);
        if (driver == null || !driver.session().canResume(welcome)) {
            endSession();
            driver = new SessionDriver(vertx, kube, leaseDuration, hubLeader, welcome);
            driver.leaseLost().onSuccess(unused -> {
                LOG.warn("Another agent has taken over the worker at {}", kube.server());
                stop();
            });
        }
        driver.attach(peer, hello, welcome);
    }

    private void disconnected() {
        manager = null;
        if (driver != null && driver.detach()) {
            lingerTimer = vertx.setTimer(Timeouts.sessionLinger(leaseDuration).toMillis(), id -> endSession());
        }
    }

    private Future<Void> endSession() {
        vertx.cancelTimer(lingerTimer);
        if (driver != null) {
            ending = driver.end();
            driver = null;
        }
        return ending;
    }

    private Future<Problem> diagnose(Reply reply) {
        String cause = "The API server at %s".formatted(kube.server());
        if (!(reply instanceof Reply.Refused refused)) {
            return Future.succeededFuture(new Problem(
                    "Unreachable",
                    "%s cannot be reached: %s. Check the address, the CA and the network."
                            .formatted(cause, reply.error())));
        }
        if (refused.code() == 401) {
            return Future.succeededFuture(new Problem(
                    "CredentialsRejected", cause + " rejects the credentials. They may have expired; replace them."));
        }
        return Permissions.check(kube)
                .map(missing -> missing.orElse(new Problem(
                        "Unreachable", "%s answers: %s. Check the address.".formatted(cause, refused.message()))));
    }
}
