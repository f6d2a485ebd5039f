package fairlead.manager.fleet;

import fairlead.agent.Agent;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.Event;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.kube.KubeClient;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/**
 * One kubeconfig in use. Whenever no agent has dialled in for its cluster, it runs the agent in this process.
 * A changed kubeconfig gets a new link.
 */
final class KubeconfigLink {
    private final Vertx vertx;
    private final Fleet.Dependencies dependencies;
    private final String cluster;
    private final KubeconfigSource source;
    private final Supplier<Optional<ObjectNode>> workerCluster;

    /** Stops the agent and closes its client, once there are any. */
    private Supplier<Future<Void>> release = Future::succeededFuture;

    private long agentExpectedUntil = System.nanoTime();
    /** Kept across failed tries, which then need no new hash. A delivered token is replaced, so a revocation holds. */
    private String token = Enrolment.newToken();

    private long enrolTimer = -1;

    /** Whether the worker accepted the kubeconfig at its last use. */
    private boolean proven;

    private boolean serving;
    private int failures;
    private boolean closed;

    KubeconfigLink(
            Fleet.Dependencies dependencies,
            String cluster,
            KubeconfigSource source,
            Supplier<Optional<ObjectNode>> workerCluster) {
        this.vertx = dependencies.vertx();
        this.dependencies = dependencies;
        this.cluster = cluster;
        this.source = source;
        this.workerCluster = workerCluster;
    }

    void open() {
        if (workerCluster.get().filter(KubeconfigLink::hadAgent).isPresent()) {
            expectAgent();
        }
        vertx.executeBlocking(() -> SafeKubeconfig.read(source.content()), false)
                .compose(config -> KubeClient.connect(vertx, config))
                .onFailure(failure -> probed(false, "BadKubeConfig", Text.cause(failure)))
                .onSuccess(connected -> {
                    var fence = dependencies.enrolment().hub().fence();
                    Agent agent = new Agent(vertx, connected, dependencies.leaseDuration(), fence);
                    release = () -> agent.stop().eventually(connected::close);
                    if (closed) {
                        connected.close();
                    }
                    step(connected, agent);
                });
    }

    Future<Void> close() {
        closed = true;
        vertx.cancelTimer(enrolTimer);
        return release.get();
    }

    private void step(KubeClient client, Agent inProcess) {
        if (closed) {
            return;
        }
        if (proven && agentHasPrecedence()) {
            vertx.setTimer(Timeouts.KUBECONFIG_POLL.toMillis(), id -> step(client, inProcess));
            return;
        }
        inProcess
                .hello()
                .compose(hello -> {
                    proven = true;
                    probed(true, "Valid", "The worker accepts the kubeconfig.");
                    return closed || agentHasPrecedence() ? Future.succeededFuture() : serve(client, inProcess, hello);
                })
                .onFailure(failure -> {
                    proven = false;
                    String reason = failure instanceof Problem.Failure unfit
                            ? unfit.problem().reason()
                            : "Failed";
                    probed(false, reason, Text.cause(failure));
                })
                .onComplete(over -> {
                    Duration pause = Timeouts.RETRY_KUBECONFIG.after(++failures, ThreadLocalRandom.current());
                    vertx.setTimer(pause.toMillis(), id -> step(client, inProcess));
                });
    }

    private Future<Void> serve(KubeClient client, Agent inProcess, Message.Hello hello) {
        InProcessPeer peer = new InProcessPeer(vertx.getOrCreateContext());
        // Enrols only after the core's welcome, so that a second registration of a cluster leaves its Secret alone.
        dependencies.sessions().accept(cluster, Link.KUBECONFIG, peer, () -> {
            failures = 0;
            serving = true;
            // A write that seemed to fail may have delivered the last token, which may just have been revoked.
            token = Enrolment.newToken();
            enrol(client);
        });
        return inProcess.serve(peer.otherEnd(), hello).compose(why -> {
            serving = false;
            vertx.cancelTimer(enrolTimer);
            return inProcess.stop();
        });
    }

    private void enrol(KubeClient client) {
        Optional<ObjectNode> stored = workerCluster.get();
        if (closed || !serving || stored.isEmpty()) {
            return;
        }
        dependencies.enrolment().ensure(client, Meta.of(stored.get()), token).onComplete(result -> {
            if (result.succeeded() && !closed) {
                Optional<Problem> fault = result.result();
                if (fault.isEmpty()) {
                    token = Enrolment.newToken();
                }
                Problem done = new Problem(
                        "Written", "Secret %s on the worker lets its agent dial in.".formatted(AgentSecret.KEY));
                var probed = new Event.Probed(cluster, Probe.ENROLMENT, fault.isEmpty(), fault.orElse(done));
                dependencies.core().accept(probed);
            }
            // A failure is a write to the hub that lost a race, and the watch will have caught up in a moment.
            Duration wait = result.failed()
                    ? Timeouts.KUBECONFIG_POLL
                    : result.result().isPresent() ? Timeouts.RETRY_KUBECONFIG.limit() : Timeouts.REPAIR;
            vertx.cancelTimer(enrolTimer);
            enrolTimer = vertx.setTimer(wait.toMillis(), id -> enrol(client));
        });
    }

    private boolean agentHasPrecedence() {
        if (dependencies.sessions().hasAgent(cluster)) {
            expectAgent();
        }
        return System.nanoTime() - agentExpectedUntil < 0;
    }

    private void expectAgent() {
        agentExpectedUntil = System.nanoTime() + Timeouts.AGENT_HEAD_START.toNanos();
    }

    private static boolean hadAgent(ObjectNode workerCluster) {
        WorkerClusterStatus status = Json.read(workerCluster.path("status"), WorkerClusterStatus.class);
        return status.link() == Link.AGENT;
    }

    private void probed(boolean passed, String reason, String detail) {
        if (!closed) {
            Problem problem = new Problem(reason, source + ": " + detail);
            dependencies.core().accept(new Event.Probed(cluster, Probe.KUBECONFIG, passed, problem));
        }
    }
}
