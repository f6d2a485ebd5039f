package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Change;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeRoom;
import fairlead.manager.Manifests;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Policy;
import fairlead.manager.queues.Shelf;
import fairlead.manager.queues.WorkerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A scheduler between a hub that holds Kueue's objects, and clusters that bind what it dispatches. A victim keeps its
 * pods and its quota until the test lets it leave, and then queues again.
 */
class Simulation {
    enum State {
        WAITING,
        RESERVED,
        DISPATCHED,
        LEAVING,
        ENDED
    }

    private static final int MAX_ROUNDS = 30;

    final List<SimulatedJob> jobs = new ArrayList<>();
    final Map<String, SimulatedCluster> clusters = new LinkedHashMap<>();

    /** While set, the clusters bind pods but the scheduler does not hear of it. */
    boolean reportsLag;

    /** New jobs take these in turn. */
    List<String> namespaces = List.of("ml");

    private final Shelf shelf = new Shelf();
    private Rules rules = Rules.DEFAULT;
    private Scheduler scheduler = new Scheduler(rules);
    private Catalog catalog;
    private Instant now = Instant.EPOCH;

    Simulation() {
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
    void queue(String name, String... parts) {
        spec(HubTypes.CLUSTER_QUEUE, name, "admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}");
        spec(HubTypes.CLUSTER_QUEUE, name, parts);
    }

    void annotateQueue(String name, String key, String value) {
        apply(HubTypes.CLUSTER_QUEUE, name, "metadata: {annotations: {%s: '%s'}}".formatted(key, value));
    }

    void cohort(String name, String... parts) {
        spec(HubTypes.COHORT, name, parts);
    }

    /** Workers are listed in the order in which they are first named. */
    SimulatedCluster worker(String name, String... parts) {
        clusters.putIfAbsent(name, new SimulatedCluster());
        spec(HubTypes.WORKER_CLUSTER, name, parts);
        spec(HubTypes.CONFIG, "all", "clusters: " + clusters.keySet());
        return clusters.get(name);
    }

    void configure(Rules others) {
        rules = others;
        restart();
    }

    /** The new scheduler knows only what the hub and the clusters hold. */
    void restart() {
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

    void pass(Duration time) {
        settle();
        now = now.plus(time);
    }

    /** Queues a job. The scheduler runs when the test asks about any. */
    SimulatedJob submit(Ask ask) {
        now = now.plusSeconds(1);
        SimulatedJob job = new SimulatedJob(this, ask, jobs.size());
        jobs.add(job);
        job.enqueue();
        return job;
    }

    List<SimulatedJob> submit(int times, Ask ask) {
        return Stream.generate(() -> submit(ask)).limit(times).toList();
    }

    /** Queues a job that must start at once. */
    SimulatedJob run(Ask ask) {
        SimulatedJob job = submit(ask);
        assertThat(job.state()).as(() -> job + ": " + job.answer).isEqualTo(State.DISPATCHED);
        return job;
    }

    List<SimulatedJob> run(int times, Ask ask) {
        return Stream.generate(() -> run(ask)).limit(times).toList();
    }

    /** How many of these jobs start, when there are too many. */
    long startedOf(int times, Ask ask) {
        return started(submit(times, ask));
    }

    long started(List<SimulatedJob> some) {
        return some.stream().filter(job -> job.state() == State.DISPATCHED).count();
    }

    List<SimulatedJob> victims() {
        settle();
        return jobsThatAre(State.LEAVING);
    }

    List<SimulatedJob> jobsThatAre(State state) {
        return jobs.stream().filter(job -> job.state == state).toList();
    }

    /** Until nobody is evicted any more. */
    void letVictimsLeave() {
        for (int wave = 0; !victims().isEmpty(); wave++) {
            assertThat(wave)
                    .as("waves of preemption, the last of %s", victims())
                    .isLessThan(MAX_ROUNDS);
            victims().forEach(SimulatedJob::leave);
        }
    }

    long shareOf(String queue) {
        settle();
        Ledger ledger = catalog().trees().open();
        jobsThatAre(State.DISPATCHED)
                .forEach(job -> ledger.add(job.ask.queue(), job.held.admission().usage()));
        return ledger.shareOfQueue(queue);
    }

    /** Runs the scheduler until it has nothing more to say. */
    void settle() {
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
        Catalog current = catalog();
        clusters.forEach((name, cluster) -> scheduler.setSite(site(name, cluster, current.worker(name))));
        if (!reportsLag) {
            report();
        }
        long rounds = scheduler.rounds();
        List<Scheduler.Decision> decisions = scheduler.schedule(now);
        for (Scheduler.Decision decision : decisions) {
            SimulatedJob job = jobs.stream()
                    .filter(any -> any.key.equals(decision.workload()))
                    .findFirst()
                    .orElseThrow();
            onDecision(job, decision.placement());
            job.take(decision.placement());
        }
        if (scheduler.rounds() > rounds) {
            return true;
        }
        jobsThatAre(State.WAITING)
                .forEach(job -> scheduler.whyWaits(job.key).ifPresent(why -> job.take(new Placement.Wait(why))));
        return false;
    }

    void report() {
        jobs.forEach(SimulatedJob::report);
        clusters.forEach((name, cluster) -> {
            List<NodeRoom> nodes = cluster.report();
            if (!nodes.equals(List.copyOf(scheduler.nodes(name)))) {
                scheduler.replaceNodes(name, nodes);
            }
        });
    }

    private static Site site(String name, SimulatedCluster cluster, WorkerProfile profile) {
        return new Site(
                name,
                profile.cost(),
                profile.labels(),
                List.of("batch/job"),
                List.of(),
                cluster.namespaces,
                profile.pools(),
                cluster.avoidedPools,
                cluster.contact,
                cluster.contact != Site.Contact.IN_REACH ? "is out of reach" : profile.cordoned() ? "is cordoned" : "");
    }

    Catalog catalog() {
        if (catalog == null) {
            catalog = new Catalog(shelf, Policy.DEFAULT);
            scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        }
        return catalog;
    }

    private void spec(ResourceType type, String name, String... parts) {
        apply(type, name, "spec: {}");
        Stream.of(parts).forEach(part -> apply(type, name, "spec: " + yaml(part)));
    }
}
