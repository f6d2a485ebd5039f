package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Change;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeInfo;
import fairlead.manager.Manifests;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A scheduler between a hub that holds Kueue's objects, and clusters that bind what it dispatches. A victim keeps its
 * pods and its quota until the test lets it leave, and then queues again.
 */
public class Simulation {
    public enum State {
        WAITING,
        RESERVED,
        DISPATCHED,
        LEAVING,
        ENDED
    }

    private static final int MAX_ROUNDS = 30;

    public final List<SimulatedJob> jobs = new ArrayList<>();
    final Map<String, SimulatedCluster> clusters = new LinkedHashMap<>();

    /** While set, the clusters bind pods but the scheduler does not hear of it. */
    boolean reportsLag;

    /** New jobs take these in turn. */
    List<String> namespaces = List.of("ml");

    private final ObjectCache shelf = new ObjectCache();
    private SchedulerConfig rules = SchedulerConfig.DEFAULT;
    private Scheduler scheduler = new Scheduler(rules);
    private QueueCatalog catalog;
    private Instant now = Instant.EPOCH;

    public Simulation() {
        Manifests.queues().stream()
                .filter(object -> !object.type().equals(HubTypes.CLUSTER_QUEUE))
                .forEach(shelf::apply);
        flavor("default", "{}");
        flavor("x", "nodeLabels: {model: x}");
        flavor("y", "nodeLabels: {model: 'y'}");
    }

    /** Creates an object, or patches it. */
    final void apply(ResourceType type, String name, String patch) {
        ObjectNode before = shelf.get(type, name).orElseGet(() -> yaml("metadata: {name: '%s'}".formatted(name)));
        shelf.apply(new Change.Stored(type, patched(before, patch)));
        catalog = null;
    }

    final void flavor(String name, String spec) {
        spec(HubTypes.FLAVOR, name, spec);
    }

    /** It dispatches to every worker, unless a part says otherwise. */
    public void queue(String name, String... parts) {
        spec(HubTypes.CLUSTER_QUEUE, name, "admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}");
        spec(HubTypes.CLUSTER_QUEUE, name, parts);
    }

    public void annotateQueue(String name, String key, String value) {
        apply(HubTypes.CLUSTER_QUEUE, name, "metadata: {annotations: {%s: '%s'}}".formatted(key, value));
    }

    void cohort(String name, String... parts) {
        spec(HubTypes.COHORT, name, parts);
    }

    /** Workers are listed in the order in which they are first named. */
    public SimulatedCluster worker(String name, String... parts) {
        clusters.putIfAbsent(name, new SimulatedCluster());
        spec(HubTypes.WORKER_CLUSTER, name, parts);
        spec(HubTypes.CONFIG, "all", "clusters: " + clusters.keySet());
        return clusters.get(name);
    }

    public void configure(SchedulerConfig others) {
        rules = others;
        restart();
    }

    /** The new scheduler knows only what the hub and the clusters hold. */
    public void restart() {
        scheduler = new Scheduler(rules);
        catalog = null;
        jobs.forEach(SimulatedJob::claimAgain);
        report();
    }

    Instant now() {
        return now;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    public void pass(Duration time) {
        settle();
        now = now.plus(time);
    }

    /** Queues a job. The scheduler runs when the test asks about any. */
    public SimulatedJob submit(Ask ask) {
        now = now.plusSeconds(1);
        SimulatedJob job = new SimulatedJob(this, ask, jobs.size());
        jobs.add(job);
        job.enqueue();
        return job;
    }

    public List<SimulatedJob> submit(int times, Ask ask) {
        return Stream.generate(() -> submit(ask)).limit(times).toList();
    }

    /** Queues a job that must start at once. */
    public SimulatedJob run(Ask ask) {
        SimulatedJob job = submit(ask);
        assertThat(job.state()).as(() -> job + ": " + job.answer).isEqualTo(State.DISPATCHED);
        return job;
    }

    public List<SimulatedJob> run(int times, Ask ask) {
        return Stream.generate(() -> run(ask)).limit(times).toList();
    }

    /** How many of these jobs start, when there are too many. */
    public long startedOf(int times, Ask ask) {
        return started(submit(times, ask));
    }

    long started(List<SimulatedJob> some) {
        return some.stream().filter(job -> job.state() == State.DISPATCHED).count();
    }

    public List<SimulatedJob> victims() {
        settle();
        return jobsThatAre(State.LEAVING);
    }

    public List<SimulatedJob> jobsThatAre(State state) {
        return jobs.stream().filter(job -> job.state == state).toList();
    }

    /** Until nobody is evicted any more. */
    public void letVictimsLeave() {
        for (int wave = 0; !victims().isEmpty(); wave++) {
            assertThat(wave)
                    .as("waves of preemption, the last of %s", victims())
                    .isLessThan(MAX_ROUNDS);
            victims().forEach(SimulatedJob::leave);
        }
    }

    long shareOf(String queue) {
        settle();
        QuotaUsage ledger = catalog().trees().open();
        jobsThatAre(State.DISPATCHED)
                .forEach(job -> ledger.add(job.ask.queue(), job.held.admission().usage()));
        return ledger.shareOfQueue(queue);
    }

    /** Runs the scheduler until it has nothing more to say. */
    public void settle() {
        for (int round = 0; schedule(); round++) {
            assertThat(round).as("rounds without any input").isLessThan(MAX_ROUNDS);
        }
        assertThat(jobsThatAre(State.WAITING))
                .filteredOn(job -> catalog().activeQueues().containsKey(job.ask.queue()))
                .allMatch(job -> scheduler.whyWaits(job.key).isPresent(), "has a reason to wait");
    }

    /** Runs the scheduler once, and asks it for no reasons. */
    long plansForOneRound() {
        long before = scheduler.plans();
        assertThat(schedule()).as("there is a round").isTrue();
        return scheduler.plans() - before;
    }

    /** Called for each decision, before it takes effect. */
    void onDecision(SimulatedJob job, Placement placement) {}

    /** Returns whether there was anything to look at. */
    private boolean schedule() {
        QueueCatalog current = catalog();
        clusters.forEach((name, cluster) -> scheduler.setCluster(site(name, cluster, current.worker(name))));
        if (!reportsLag) {
            report();
        }
        long rounds = scheduler.cycles();
        List<Scheduler.Decision> decisions = scheduler.schedule(now);
        for (Scheduler.Decision decision : decisions) {
            SimulatedJob job = jobs.stream()
                    .filter(any -> any.key.equals(decision.workload()))
                    .findFirst()
                    .orElseThrow();
            onDecision(job, decision.placement());
            job.take(decision.placement());
        }
        if (scheduler.cycles() > rounds) {
            return true;
        }
        jobsThatAre(State.WAITING)
                .forEach(job -> scheduler.whyWaits(job.key).ifPresent(why -> job.take(new Placement.Wait(why))));
        return false;
    }

    void report() {
        jobs.forEach(SimulatedJob::report);
        clusters.forEach((name, cluster) -> {
            List<NodeInfo> nodes = cluster.report();
            if (!nodes.equals(List.copyOf(scheduler.nodes(name)))) {
                scheduler.replaceNodes(name, nodes);
            }
        });
    }

    private static ClusterInfo site(String name, SimulatedCluster cluster, WorkerProfile profile) {
        return new ClusterInfo(
                name,
                profile.cost(),
                profile.labels(),
                List.of("batch/job"),
                List.of(),
                cluster.namespaces,
                profile.pools(),
                cluster.avoidedPools,
                cluster.contact,
                cluster.contact != ClusterInfo.Contact.IN_REACH
                        ? Optional.of("is out of reach")
                        : Optional.of("is cordoned").filter(why -> profile.cordoned()));
    }

    QueueCatalog catalog() {
        if (catalog == null) {
            catalog = new QueueCatalog(shelf, QueueingPolicy.DEFAULT);
            scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        }
        return catalog;
    }

    private void spec(ResourceType type, String name, String... parts) {
        apply(type, name, "spec: {}");
        Stream.of(parts).forEach(part -> apply(type, name, "spec: " + yaml(part)));
    }
}
