package fairlead.bench.scale;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.protocol.Wire;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Installation;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.PrintStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One size of fleet and queue on a fresh hub: fills the queue, restarts the manager, lets jobs flow, and then lets them
 * preempt.
 */
final class ScaleTrial implements SimulatedAgent.Observer, AutoCloseable {
    private static final String HEAP_LIMIT = "-Xmx1g";
    private static final Duration TIMEOUT = Duration.ofMinutes(45);
    private static final Duration WARM_UP = Duration.ofSeconds(30);
    private static final Duration MEASURED = Duration.ofSeconds(30);

    /** The free nodes count as full once no job has been dispatched for this long. */
    private static final Duration FULL_AFTER = Duration.ofSeconds(5);

    /** At most this many jobs go through the API server. A longer queue is filled with copies of them. */
    private static final int MOST_SUBMITTED = 5_000;

    record Size(int clusters, int nodes, int jobs) {
        int urgentJobs() {
            return Math.max(100, jobs / 50);
        }

        @Override
        public String toString() {
            return "%d / %d / %d".formatted(clusters, nodes, jobs);
        }
    }

    /** Memory is in MiB. */
    record Result(double liveHeap, double peakResident, Recovery recovery, Flow flow, Preemption preemption) {}

    record Recovery(Duration time, Duration longestTurn) {}

    record Preemption(int running, int evictions, Duration longestTurn) {}

    /** CPU time is in milliseconds. Writes are the manager's to the hub. */
    record Flow(
            double jobsPerSecond,
            double managerCpuPerJob,
            double hubCpuPerJob,
            double writesPerJob,
            Duration longestTurn) {}

    private record Reading(long nanos, int jobs, Duration managerCpu, Duration hubCpu, long writes) {}

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setMaxEventLoopExecuteTime(Duration.ofSeconds(30).toNanos()));
    private final Context context = vertx.getOrCreateContext();
    private final AtomicInteger assigned = new AtomicInteger();
    private final AtomicInteger released = new AtomicInteger();
    private final AtomicInteger evicted = new AtomicInteger();
    private final List<SimulatedAgent> agents = new ArrayList<>();
    private final Size size;
    private final List<SimulatedCluster> fleet;
    private final PrintStream out;
    private final Workspace workspace;
    private final ControlPlane hub;
    private final FairleadProcess manager;
    private final ManagerProbe probe;
    private final LongestTurn longestTurn;
    private final KubeClient kube;
    private final Submitter submitter;
    private volatile @Nullable RuntimeException failure;

    /** If the constructor fails, the processes that it has started end with the JVM. */
    ScaleTrial(Build build, Size size, long seed, PrintStream out) {
        this.size = size;
        this.out = out;
        fleet = SimulatedCluster.fleet(size.clusters(), size.nodes(), seed);
        workspace = Workspace.open(build.root().resolve("bench/target/scale-" + size.jobs()), out::println);
        hub = ControlPlane.start(workspace, "hub", Release.KUBERNETES);
        manager = Installation.startManager(build, workspace, hub, HEAP_LIMIT);
        probe = new ManagerProbe(manager, workspace);
        longestTurn = new LongestTurn(probe);
        kube = KubeClient.connect(vertx, new ConfigBuilder(hub.client().getConfiguration()).build())
                .await();
        submitter = new Submitter(kube, new JobMix(seed), why -> failure = why);
    }

    Result run() throws InterruptedException {
        connectAgents();
        fillQueue();
        double heap = probe.liveHeapMebibytes();
        double resident = probe.peakResidentMebibytes();
        out.printf("  All wait, in %.0f MiB of heap. Killing the manager.%n", heap);
        Recovery recovery = restart();
        out.printf("  Dispatching again after %d s.%n", recovery.time().toSeconds());
        Flow flow = flow();
        Preemption preemption = preempt();
        return new Result(
                Math.max(heap, probe.liveHeapMebibytes()),
                Math.max(resident, probe.peakResidentMebibytes()),
                recovery,
                flow,
                preemption);
    }

    @Override
    public void assigned() {
        assigned.incrementAndGet();
    }

    /** A new job replaces the released job, so the queue keeps its length. */
    @Override
    public void released() {
        released.incrementAndGet();
        submitter.submit(1);
    }

    @Override
    public void evicted() {
        evicted.incrementAndGet();
    }

    @Override
    public void failed(RuntimeException why) {
        failure = why;
    }

    @Override
    public void close() {
        try (workspace) {
            kube.close().await();
            vertx.close().await();
            manager.kill();
            hub.close();
        }
    }

    private void connectAgents() {
        String secret = UUID.randomUUID().toString();
        for (Change.Stored object : Tenants.of(fleet, false)) {
            if (object.type().equals(HubTypes.WORKER_CLUSTER)) {
                object.object()
                        .withObject("/metadata/annotations")
                        .put(Names.TOKEN_HASH_ANNOTATION, TokenHashes.hash(secret + object.key()));
            }
            expect(Request.create(object.type(), object.object()));
        }
        String authority = Secrets.text(
                expect(Request.get(ResourceType.SECRET, new ObjectKey(Sandbox.NAMESPACE, "fairlead-ca"))), "tls.crt");
        WebSocketClient client = vertx.createWebSocketClient(new WebSocketClientOptions()
                .setSsl(true)
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authority)))
                .setMaxConnections(2 * fleet.size())
                .setMaxMessageSize(Wire.MAX_MESSAGE_BYTES));
        URI url = URI.create(manager.flag("--agent-url"));
        fleet.forEach(
                cluster -> agents.add(new SimulatedAgent(vertx, client, url, cluster, secret + cluster.name(), this)));
        context.runOnContext(unused -> agents.forEach(SimulatedAgent::start));
        await("every agent to be in reach", this::isFleetInReach);
    }

    /** Fills the queue, and returns once every job has a Workload that says why it waits. */
    private void fillQueue() throws InterruptedException {
        long start = System.nanoTime();
        int submitted = Math.min(size.jobs(), MOST_SUBMITTED);
        context.runOnContext(unused -> submitter.submit(submitted));
        awaitWaiting(submitted, start);
        if (submitted < size.jobs()) {
            manager.stop().join();
            JsonNode jobs = expect(Request.list(JobMix.KIND.type(), "", Map.of(Names.QUEUE_LABEL, Tenants.LOCAL_QUEUE)))
                    .path("items");
            EtcdSeeder.multiply(hub.etcd(), jobs, size.jobs() / submitted);
            manager.start();
            awaitWaiting(size.jobs(), start);
            await("every agent to be in reach", this::isFleetInReach);
        }
    }

    private void awaitWaiting(int jobs, long start) {
        await(
                jobs + " jobs to wait",
                Duration.ofSeconds(2),
                () -> probe.metric("kueue_pending_workloads", "status=\"inadmissible\"") == jobs);
        out.printf("  %d jobs wait after %d s%n", jobs, since(start).toSeconds());
    }

    /**
     * The time from kill -9 until the manager knows every job and cluster again, and has used the room that came free
     * meanwhile.
     */
    private Recovery restart() {
        long start = System.nanoTime();
        manager.kill();
        longestTurn.reset();
        // One rack of each kind that a cluster has, in three clusters: the same room at every size.
        context.runOnContext(
                unused -> IntStream.range(0, 3).forEach(rack -> agents.get(rack).vacate(rack)));
        manager.start();
        await(
                "a job to be dispatched",
                () -> assigned.get() > 0 && agents.stream().allMatch(SimulatedAgent::isConnected) && isFleetInReach());
        Duration recovery = since(start);
        long known = probe.metric("fairlead_workloads_waiting", "")
                + probe.metric("fairlead_workloads_admitted", "")
                + assigned.get();
        if (known < size.jobs()) {
            throw new SandboxException(
                    "The new manager knows %d of %d jobs. See %s.".formatted(known, size.jobs(), manager.log()));
        }
        return new Recovery(recovery, awaitLongestTurn());
    }

    private Flow flow() {
        Reading before = readAfter(WARM_UP);
        longestTurn.reset();
        Reading after = readAfter(MEASURED);
        double jobs = after.jobs() - before.jobs();
        return new Flow(
                jobs * 1e9 / (double) (after.nanos() - before.nanos()),
                (double) after.managerCpu().minus(before.managerCpu()).toMillis() / jobs,
                (double) after.hubCpu().minus(before.hubCpu()).toMillis() / jobs,
                (double) (after.writes() - before.writes()) / jobs,
                awaitLongestTurn());
    }

    /**
     * Fills one more rack of every cluster with jobs that keep running. Then every queue switches preemption on, so the
     * whole backlog looks for victims at once, and a burst of urgent jobs arrives.
     */
    private Preemption preempt() {
        longestTurn.reset();
        context.runOnContext(unused -> IntStream.range(0, agents.size()).forEach(i -> {
            agents.get(i).keepJobsRunning();
            // A rack that restart() has not freed in this cluster.
            agents.get(i).vacate((i + 1) % 3);
        }));
        int dispatched;
        do {
            dispatched = assigned.get();
            runFor(FULL_AFTER);
        } while (assigned.get() > dispatched);
        int running = assigned.get() - released.get();
        out.printf(
                "  %d jobs keep running, and the longest turn while they started took %d ms. Switching preemption on.%n",
                running, awaitLongestTurn().toMillis());
        // The manager remembers its longest turn for a while, and this phase must not inherit one.
        runFor(LongestTurn.MEMORY);
        longestTurn.reset();

        hub.kubectl(Stream.concat(
                        Stream.of(
                                "patch",
                                "clusterqueue",
                                "--type=merge",
                                "--patch={\"spec\":{\"preemption\":{\"withinClusterQueue\":\"LowerPriority\"}}}"),
                        IntStream.range(0, Tenants.TEAMS).mapToObj(Tenants::team))
                .toArray(String[]::new));
        context.runOnContext(unused -> {
            submitter.usePriorityClass(Tenants.URGENT);
            submitter.submit(size.urgentJobs());
        });
        runFor(MEASURED);
        Duration longest = awaitLongestTurn();
        if (evicted.get() == 0) {
            throw new SandboxException(
                    "No job was preempted in %d s, so the trial says nothing about preemption. See %s."
                            .formatted(MEASURED.toSeconds(), manager.log()));
        }
        return new Preemption(running, evicted.get(), longest);
    }

    /** Waits for the current turn to end, since the manager reports a turn only then. */
    private Duration awaitLongestTurn() {
        long ended = longestTurn.turnsEnded();
        await("the core to end its turn", () -> longestTurn.turnsEnded() > ended);
        return longestTurn.sample();
    }

    private void runFor(Duration time) {
        long start = System.nanoTime();
        await(time + " to pass", () -> since(start).compareTo(time) >= 0);
    }

    private Reading readAfter(Duration time) {
        runFor(time);
        long writes = probe.metric("fairlead_hub_writes_total", "");
        return new Reading(
                System.nanoTime(),
                released.get(),
                manager.started().cpuTime(),
                hub.servers().stream().map(ServerProcess::cpuTime).reduce(Duration.ZERO, Duration::plus),
                writes);
    }

    private boolean isFleetInReach() {
        return probe.metric("fairlead_workers_ready", "") == size.clusters();
    }

    private ObjectNode expect(Request request) {
        Reply reply = kube.send(request).await();
        if (reply instanceof Reply.Ok ok) {
            return ok.body();
        }
        throw new SandboxException("Could not %s: %s".formatted(request, reply.error()));
    }

    private void await(String what, BooleanSupplier condition) {
        await(what, Duration.ofMillis(250), condition);
    }

    /** Gives up at once if the manager ends, as it does when its heap is full. */
    private void await(String what, Duration interval, BooleanSupplier condition) {
        Awaitility.await(what)
                .atMost(TIMEOUT)
                .pollInterval(interval)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(() -> {
                    manager.started();
                    if (failure != null) {
                        throw failure;
                    }
                    longestTurn.sampleIfDue();
                    return condition.getAsBoolean();
                });
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
