package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.Manifests;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Policy;
import fairlead.manager.queues.Resolved;
import fairlead.manager.queues.Shelf;
import fairlead.manager.queues.WorkerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    final List<Job> jobs = new ArrayList<>();
    final Map<String, SimulatedCluster> clusters = new LinkedHashMap<>();

    /** While set, the clusters bind pods but the scheduler does not hear of it. */
    boolean reportsLag;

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
        for (Job job : jobs) {
            job.answer = null;
            scheduler.setClaim(job.key, job.claim);
        }
        report();
    }

    void pass(Duration time) {
        settle();
        now = now.plus(time);
    }

    /** Queues a job. The scheduler runs when the test asks about any. */
    Job submit(Ask ask) {
        now = now.plusSeconds(1);
        Job job = new Job(ask);
        jobs.add(job);
        job.enqueue();
        return job;
    }

    List<Job> submit(int times, Ask ask) {
        return Stream.generate(() -> submit(ask)).limit(times).toList();
    }

    /** Queues a job that must start at once. */
    Job run(Ask ask) {
        Job job = submit(ask);
        assertThat(job.state()).as(() -> job + ": " + job.answer).isEqualTo(State.DISPATCHED);
        return job;
    }

    List<Job> run(int times, Ask ask) {
        return Stream.generate(() -> run(ask)).limit(times).toList();
    }

    /** How many of these jobs start, when there are too many. */
    long startedOf(int times, Ask ask) {
        return started(submit(times, ask));
    }

    long started(List<Job> some) {
        return some.stream().filter(job -> job.state() == State.DISPATCHED).count();
    }

    List<Job> victims() {
        settle();
        return jobsThatAre(State.LEAVING);
    }

    List<Job> jobsThatAre(State state) {
        return jobs.stream().filter(job -> job.state == state).toList();
    }

    /** Until nobody is evicted any more. */
    void letVictimsLeave() {
        for (int wave = 0; !victims().isEmpty(); wave++) {
            assertThat(wave)
                    .as("waves of preemption, the last of %s", victims())
                    .isLessThan(MAX_ROUNDS);
            victims().forEach(Job::leave);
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
    void onDecision(Job job, Placement placement) {}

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
            Job job = jobs.stream()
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

    private void report() {
        jobs.forEach(Job::report);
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
                cluster.namespaces,
                profile.pools(),
                cluster.avoidedPools,
                cluster.contact,
                cluster.contact != Site.Contact.IN_REACH ? "is out of reach" : profile.cordoned() ? "is cordoned" : "");
    }

    private Catalog catalog() {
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

    /** Its methods that answer a question let the scheduler settle first. Its fields do not. */
    final class Job {
        // Names sort against arrival, so that no test passes on the order of names.
        final ObjectKey key = new ObjectKey("ml", "job-" + (999 - jobs.size()));
        final Ask ask;
        final Rank rank;
        State state;
        Placement answer;
        Claim.Holding held;
        boolean isBound;
        int evictions;

        private Claim claim;
        private Claim.Waiting wish;
        private boolean ready = true;

        private Job(Ask ask) {
            this.ask = ask;
            this.rank = new Rank(ask.priority(), now, jobs.size());
        }

        State state() {
            settle();
            return state;
        }

        /** Where it was dispatched, or else the reason for which it waits or leaves. */
        String outcome() {
            return state() == State.DISPATCHED ? held.admission().cluster() : why().reason();
        }

        Problem why() {
            assertThat(state()).isNotEqualTo(State.DISPATCHED);
            return answer instanceof Placement.Preempted evicted ? evicted.why() : ((Placement.Wait) answer).why();
        }

        Admission admission() {
            assertThat(state()).as(() -> this + ": " + answer).isIn(State.DISPATCHED, State.RESERVED);
            return held.admission();
        }

        Set<String> nodes() {
            return clusters.get(admission().cluster()).bound(key).keySet();
        }

        /** Call before it starts, to keep its pods from becoming ready. */
        Job ready(boolean isReady) {
            ready = isReady;
            return this;
        }

        /** Other controllers' checks have passed. */
        void clear() {
            Admission reserved = admission();
            List<PodSet> flavored = new ArrayList<>();
            for (PodSet podSet : ask.parse(key.name())) {
                PodShape shape = podSet.shape();
                for (String flavor : reserved.charges().get(flavored.size()).flavorNames()) {
                    shape = catalog().flavor(flavor).orElseThrow().applyTo(shape);
                }
                flavored.add(podSet.withShape(shape));
            }
            claim(new Claim.Cleared(held, new Claim.Waiting(rank, wish.since(), need(flavored))));
        }

        /** Its pods have gone after an eviction. */
        void leave() {
            assertThat(state).isEqualTo(State.LEAVING);
            end();
            enqueue();
        }

        void end() {
            clusters.values().forEach(cluster -> cluster.unbind(key));
            state = State.ENDED;
            held = null;
            answer = null;
            claim(new Claim.None());
            Simulation.this.report();
        }

        @Override
        public String toString() {
            return "%s of %s".formatted(key.name(), ask.queue());
        }

        /** The write of its admission has lost to another. */
        void loseItsAdmission() {
            clusters.values().forEach(cluster -> cluster.unbind(key));
            held = null;
            enqueue();
        }

        private void enqueue() {
            state = State.WAITING;
            wish = new Claim.Waiting(rank, now, need(ask.parse(key.name())));
            claim(wish);
        }

        private Claim.Need need(List<PodSet> podSets) {
            Resolved<QuotaQueue> queue = catalog().clusterQueue(ask.queue());
            assertThat(queue.fault()).isEmpty();
            PlacementRules placement = queue.found().orElseThrow().placement().forJob(ask.annotations());
            return new Claim.Need(
                    ask.queue(),
                    "batch/job",
                    "ml",
                    podSets,
                    ask.minCount(),
                    placement,
                    Restraint.after(evictions, 0),
                    Map.of());
        }

        private void take(Placement placement) {
            answer = placement;
            if (placement instanceof Placement.Dispatch dispatch) {
                held = dispatch.holding();
                claim = held;
                state = held.admission().awaitsChecks() ? State.RESERVED : State.DISPATCHED;
                isBound = false;
                bind();
            } else if (placement instanceof Placement.Preempted) {
                held = held.leaving();
                claim = held;
                state = State.LEAVING;
                evictions++;
            }
        }

        private void bind() {
            SimulatedCluster cluster = clusters.get(held.admission().cluster());
            isBound = isBound
                    || (cluster != null
                            && cluster.bind(
                                    key,
                                    held.unbound(),
                                    scheduler.forecastOf(key).hosts()));
        }

        private void report() {
            if (held == null || state == State.RESERVED) {
                return;
            }
            bind();
            SimulatedCluster cluster = clusters.get(held.admission().cluster());
            Standing.State standing = cluster != null && cluster.contact != Site.Contact.IN_REACH
                    ? Standing.State.BEYOND_REACH
                    : state == State.LEAVING
                            ? Standing.State.LEAVING
                            : ready ? Standing.State.RUNNING : Standing.State.STARTING;
            Map<String, Resources> bound = cluster == null ? Map.of() : cluster.bound(key);
            held = new Claim.Holding(
                    held.admission(),
                    isBound ? List.of() : held.unbound(),
                    new Standing(key.name(), rank, held.standing().since(), standing, bound));
            claim(held);
        }

        private void claim(Claim latest) {
            claim = latest;
            scheduler.setClaim(key, latest);
        }
    }
}
