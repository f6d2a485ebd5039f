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
import fairlead.manager.login.KubeconfigSource;
import fairlead.manager.login.Login;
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
 * A changed kubeconfig gets a new link, and a renewed token does not.
 */
final class KubeconfigLink implements Login.Listener {
    private final Vertx vertx;
    private final Fleet.Dependencies dependencies;
    private final String cluster;
    private final String sourceName;
    private final Login login;
    private final Runnable replace;
    private final Supplier<Optional<ObjectNode>> workerCluster;

    /** Stops the agent and closes its client, once there are any. */
    private Supplier<Future<Void>> release = Future::succeededFuture;

    private long agentExpectedUntil = System.nanoTime();
    /** Kept across failed tries, which then need no new hash. A delivered token is replaced, so a revocation holds. */
    private String token = Enrolment.newToken();

    private long enrolTimer = -1;

    /** Whether the worker accepted the kubeconfig at its last use. */
    private boolean proven;

    private KubeconfigVerdict verdict = KubeconfigVerdict.UNKNOWN;
    private boolean serving;
    private int failures;
    private boolean closed;

    /** {@code replace} closes this link, and opens another for the same source. */
    KubeconfigLink(
            Fleet.Dependencies dependencies,
            String cluster,
            KubeconfigSource source,
            Supplier<Optional<ObjectNode>> workerCluster,
            Runnable replace) {
        this.vertx = dependencies.vertx();
        this.dependencies = dependencies;
        this.cluster = cluster;
        this.sourceName = source.toString();
        this.replace = replace;
        this.workerCluster = workerCluster;
        this.login = Login.of(vertx, source, dependencies.enrolment().hub()::send, this);
    }

    void open() {
        if (workerCluster.get().filter(KubeconfigLink::hadAgent).isPresent()) {
            expectAgent();
        }
        login.open()
                .compose(config -> KubeClient.connect(vertx, config))
                .onFailure(failure -> probed(false, Login.UNUSABLE, Text.cause(failure)))
                .onSuccess(connected -> {
                    var fence = dependencies.enrolment().hub().fence();
                    Agent agent = new Agent(vertx, connected, dependencies.leaseDuration(), fence);
                    release = () -> agent.stop().eventually(connected::close);
                    if (closed) {
                        connected.close();
                    }
                    login.keepFresh(connected);
                    step(connected, agent);
                });
    }

    /** Returns whether this link goes on with the changed source. */
    boolean follow(KubeconfigSource changed) {
        return login.follow(changed);
    }

    @Override
    public void refreshed(Probe.Result result) {
        report(verdict.refreshed(result));
    }

    @Override
    public void needsNewLink() {
        if (!closed) {
            replace.run();
        }
    }

    Future<Void> close() {
        closed = true;
        login.close();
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
        report(verdict.used(new Probe.Result(passed, new Problem(reason, detail))));
    }

    private void report(KubeconfigVerdict next) {
        verdict = next;
        next.result().filter(result -> !closed).ifPresent(result -> {
            Problem problem = new Problem(
                    result.detail().reason(),
                    sourceName + ": " + result.detail().message());
            dependencies.core().accept(new Event.Probed(cluster, Probe.KUBECONFIG, result.passed(), problem));
        });
    }
}
