package fairlead.bench.scale;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.ManagerPair;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One size of fleet and queue on a fresh hub: fills the queue and leaves it alone, has a standby take over, restarts a
 * lone manager, lets jobs flow, and then lets them preempt.
 */
final class ScaleTrial implements AutoCloseable {
    private static final String HEAP_LIMIT = "-Xmx1g";
    private static final Duration TIMEOUT = Duration.ofMinutes(45);
    private static final Duration WARM_UP = Duration.ofSeconds(30);
    private static final Duration MEASURED = Duration.ofSeconds(30);

    /** After the last change, each waiting job's reason is checked once more. For 3,000 jobs that takes three minutes. */
    private static final Duration SETTLE = Duration.ofMinutes(4);

    /** No other phase frees this rack. */
    private static final int TAKEOVER_RACK = 3;

    /** The free nodes count as full once no job has been dispatched for this long. */
    private static final Duration FULL_AFTER = Duration.ofSeconds(5);

    /** Only the {@code submitted} jobs go through the API server. The rest of the queue is filled with copies of them. */
    record Size(int clusters, int nodes, int jobs, int submitted) {
        int urgentJobs() {
            return Math.max(100, jobs / 50);
        }

        @Override
        public String toString() {
            return "%d / %d / %d".formatted(clusters, nodes, jobs);
        }
    }

    private record Reading(long nanos, int jobs, long managerMillis, long hubMillis, long writes) {}

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setMaxEventLoopExecuteTime(Duration.ofSeconds(30).toNanos()));
    private final Context context = vertx.getOrCreateContext();
    private final Size size;
    private final SimulatedFleet fleet;
    private final PrintStream out;
    private final Workspace workspace;
    private final ControlPlane hub;
    private final Map<String, Double> figures = new LinkedHashMap<>();

    /** The hub calls only this manager's webhooks, so no job is submitted while the other one leads. */
    private final FairleadProcess manager;

    private final FairleadProcess standby;
    private FairleadProcess leader;
    private final ManagerProbe probe;
    private final LongestTurn longestTurn;
    private final KubeClient kube;
    private final Submitter submitter;
    private volatile @Nullable RuntimeException failure;

    /** If the constructor fails, the processes that it has started end with the JVM. */
    ScaleTrial(Build build, Size size, long seed, PrintStream out) {
        this.size = size;
        this.out = out;
        workspace = Workspace.open(build.root().resolve("bench/target/scale-" + size.jobs()), out::println);
        hub = ControlPlane.start(workspace, "hub", Release.KUBERNETES);
        ManagerPair managers = ManagerPair.install(build, workspace, hub, HEAP_LIMIT);
        manager = managers.first();
        standby = managers.second();
        leader = manager;
        manager.start();
        manager.awaitReady();
        probe = new ManagerProbe(manager, workspace);
        longestTurn = new LongestTurn(probe);
        kube = KubeClient.connect(vertx, new ConfigBuilder(hub.client().getConfiguration()).build())
                .await();
        submitter = new Submitter(kube, new JobMix(seed), why -> failure = why);
        // A new job replaces each that is released, so the queue keeps its length.
        fleet = new SimulatedFleet(
                SimulatedCluster.fleet(size.clusters(), size.nodes(), seed),
                () -> submitter.submit(1),
                why -> failure = why);
    }

    /** Returns the figures by their names. Every trial has a restart, and {@code isWanted} chooses among the other phases. */
    Map<String, Double> run(Predicate<String> isWanted) throws InterruptedException {
        fleet.register(vertx, List.of(manager, standby), this::expect);
        context.runOnContext(unused -> fleet.agents.forEach(SimulatedAgent::start));
        awaitInReach(probe);
        fillQueue();
        if (isWanted.test("idle")) {
            idle();
        }
        context.runOnContext(unused -> fleet.agents.forEach(SimulatedAgent::startChurn));
        noteMemory();
        if (isWanted.test("takeover")) {
            takeOver();
        }
        restart();
        if (isWanted.test("flow")) {
            flow();
        }
        if (isWanted.test("preemption")) {
            preempt();
        }
        noteMemory();
        return figures;
    }

    @Override
    public void close() {
        try (workspace) {
            kube.close().await();
            vertx.close().await();
            manager.kill();
            standby.kill();
            hub.close();
        }
    }

    /** Fills the queue, and returns once every job has a Workload that says why it waits. */
    private void fillQueue() throws InterruptedException {
        long start = System.nanoTime();
        int submitted = size.submitted();
        context.runOnContext(unused -> submitter.submit(submitted));
        awaitWaiting(submitted, start);
        if (submitted < size.jobs()) {
            manager.stop().join();
            JsonNode jobs = expect(Request.list(JobMix.KIND.type(), "", Map.of(Names.QUEUE_LABEL, Tenants.LOCAL_QUEUE)))
                    .path("items");
            EtcdSeeder.multiply(hub.etcd(), jobs, size.jobs() / submitted);
            manager.start();
            awaitWaiting(size.jobs(), start);
            awaitInReach(probe);
        }
    }

    private void awaitWaiting(int jobs, long start) {
        await(
                jobs + " jobs to wait",
                Duration.ofSeconds(2),
                () -> probe.metric("kueue_pending_workloads", "status=\"inadmissible\"") == jobs);
        out.printf("  %d jobs wait after %d s%n", jobs, since(start).toSeconds());
    }

    private void idle() throws InterruptedException {
        Thread.sleep(SETTLE.toMillis());
        Duration before = manager.started().cpuTime();
        Thread.sleep(MEASURED.toMillis());
        Duration used = manager.started().cpuTime().minus(before);
        note("CPU while nothing changes, % of a core", 100.0 * (double) used.toMillis() / (double) MEASURED.toMillis());
    }

    /** Kills the leader once the standby is ready. The jobs that start meanwhile keep running, so the queue stays full. */
    private void takeOver() {
        standby.start();
        await("the standby to be ready", () -> standby.get("/readyz").isPresent());
        var ofStandby = new ManagerProbe(standby, workspace);
        note("The standby's live heap, MiB", ofStandby.liveHeapMebibytes());
        String holder = Json.text(lease().path("holderIdentity"));
        replaceLeader(standby, true, () -> fleet.agents.get(0).vacate(TAKEOVER_RACK));
        await(
                "the Lease to change hands",
                () -> !Json.text(lease().path("holderIdentity")).equals(holder));
        // The first renewal is seconds away, so this is when the Lease was taken.
        Instant taken = Instant.parse(Json.text(lease().path("renewTime")));
        await("a job to be dispatched", Duration.ofMillis(50), () -> fleet.assigned.get() > 0);
        note("Standby: from its Lease to dispatching, s", Duration.between(taken, Instant.now()));
        awaitFleet(ofStandby);
        note("  to every cluster being in reach, s", Duration.between(taken, Instant.now()));
        awaitFull();
    }

    /**
     * The time from kill -9 until a lone manager knows every job and cluster again, and has used the room that came free
     * meanwhile.
     */
    private void restart() {
        long start = System.nanoTime();
        int before = fleet.assigned.get();
        // One rack of each kind that a cluster has, in three clusters: the same room at every size.
        replaceLeader(
                manager,
                false,
                () -> IntStream.range(0, 3)
                        .forEach(rack -> fleet.agents.get(rack).vacate(rack)));
        longestTurn.reset();
        await("a job to be dispatched", () -> fleet.assigned.get() > before);
        awaitFleet(probe);
        note("Lone manager: from kill -9 to dispatching, s", since(start));
        noteLongestTurn("in recovery");
    }

    private void replaceLeader(FairleadProcess next, boolean jobsKeepRunning, Runnable freeRoom) {
        leader.kill();
        context.runOnContext(unused -> {
            fleet.agents.forEach(agent -> agent.keepJobsRunning(jobsKeepRunning));
            freeRoom.run();
        });
        leader = next;
        next.start();
    }

    private void awaitFleet(ManagerProbe of) {
        awaitInReach(of);
        long known = of.metric("fairlead_workloads_waiting", "")
                + of.metric("fairlead_workloads_admitted", "")
                + fleet.assigned.get();
        if (known < size.jobs()) {
            throw new SandboxException(
                    "The new manager knows %d of %d jobs. See %s.".formatted(known, size.jobs(), leader.log()));
        }
    }

    private void flow() {
        Reading before = readAfter(WARM_UP);
        longestTurn.reset();
        Reading after = readAfter(MEASURED);
        double jobs = after.jobs() - before.jobs();
        note("Jobs a second", jobs * 1e9 / (double) (after.nanos() - before.nanos()));
        note("  the manager's CPU per job, ms", (double) (after.managerMillis() - before.managerMillis()) / jobs);
        note("  the hub's CPU per job, ms", (double) (after.hubMillis() - before.hubMillis()) / jobs);
        note("  the manager's writes per job", (double) (after.writes() - before.writes()) / jobs);
        noteLongestTurn("while jobs flow");
    }

    /**
     * Fills one more rack of every cluster with jobs that keep running. Then every queue switches preemption on, so the
     * whole backlog looks for victims at once, and a burst of urgent jobs arrives.
     */
    private void preempt() {
        longestTurn.reset();
        context.runOnContext(unused -> IntStream.range(0, fleet.agents.size()).forEach(i -> {
            fleet.agents.get(i).keepJobsRunning(true);
            // A rack that restart() has not freed in this cluster.
            fleet.agents.get(i).vacate((i + 1) % 3);
        }));
        awaitFull();
        int running = fleet.assigned.get() - fleet.released.get();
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
        if (fleet.evicted.get() == 0) {
            throw new SandboxException(
                    "No job was preempted in %d s, so the trial says nothing about preemption. See %s."
                            .formatted(MEASURED.toSeconds(), manager.log()));
        }
        note("Jobs running before preemption", running);
        note("  jobs preempted", fleet.evicted.get());
        noteLongestTurn("under preemption");
    }

    private void awaitFull() {
        int dispatched;
        do {
            dispatched = fleet.assigned.get();
            runFor(FULL_AFTER);
        } while (fleet.assigned.get() > dispatched);
    }

    private JsonNode lease() {
        return expect(Request.get(ResourceType.LEASE, new ObjectKey(Sandbox.NAMESPACE, Names.MANAGER)))
                .path("spec");
    }

    private void noteMemory() {
        note("Live heap, MiB", probe.liveHeapMebibytes());
        note("Peak resident memory, MiB", probe.peakResidentMebibytes());
    }

    private void noteLongestTurn(String when) {
        note("  the core's longest turn %s, ms".formatted(when), (double)
                awaitLongestTurn().toMillis());
    }

    private void note(String name, Duration time) {
        note(name, (double) time.toMillis() / 1e3);
    }

    /** Of a figure that is taken twice, the larger counts. */
    private void note(String name, double figure) {
        figures.merge(name, figure, Math::max);
        out.printf(Locale.ROOT, "  %s: %.1f%n", name, figure);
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
                fleet.released.get(),
                manager.started().cpuTime().toMillis(),
                hub.servers().stream()
                        .map(ServerProcess::cpuTime)
                        .mapToLong(Duration::toMillis)
                        .sum(),
                writes);
    }

    private void awaitInReach(ManagerProbe of) {
        await("every agent to be in reach", () -> of.metric("fairlead_workers_ready", "") == size.clusters());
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
                    leader.started();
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
