package fairlead.jmh;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.api.worker.PlacementRules;
import fairlead.e2e.bench.scale.JobMix;
import fairlead.e2e.bench.scale.SimulatedCluster;
import fairlead.e2e.bench.scale.Tenants;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.Policy;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.Shelf;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.Claim;
import fairlead.manager.scheduler.Forecast;
import fairlead.manager.scheduler.Placement;
import fairlead.manager.scheduler.Rank;
import fairlead.manager.scheduler.Restraint;
import fairlead.manager.scheduler.Rules;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.Site;
import fairlead.manager.scheduler.Standing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A scheduler whose nodes are full of running jobs, with a queue behind them. It plays the hub and the agents. */
final class BusyFleet {
    private static final Instant START = Instant.parse("2030-01-01T12:00:00Z");
    private static final int MOST_AT_ONCE_WHILE_FILLING = 2_000;

    /** A job of the mix, read ahead of time. */
    private record Order(Claim.Need need, int priority) {}

    private record Running(Claim.Waiting wish, SimulatedCluster cluster, Map<String, Resources> bound) {}

    private final Scheduler scheduler;
    private final Random random;
    private final Map<String, SimulatedCluster> clusters = new HashMap<>();
    private final List<Order> orders;
    private final Map<ObjectKey, Claim.Waiting> waiting = new HashMap<>();
    private final Map<ObjectKey, Running> running = new HashMap<>();
    /** To pick from. Victims stay in it until they are picked. */
    private final List<ObjectKey> started = new ArrayList<>();

    private final int queueLength;
    private Instant now = START;
    private int arrivals;

    BusyFleet(List<SimulatedCluster> fleet, int queueLength, Rules rules, boolean preempting, long seed) {
        this.queueLength = queueLength;
        random = new Random(seed);
        scheduler = new Scheduler(rules);
        Shelf shelf = new Shelf();
        Tenants.of(fleet, preempting).forEach(shelf::apply);
        Catalog catalog = new Catalog(shelf, Policy.DEFAULT);
        scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        for (SimulatedCluster cluster : fleet) {
            WorkerProfile profile = catalog.worker(cluster.name());
            clusters.put(cluster.name(), cluster);
            scheduler.setSite(new Site(
                    cluster.name(),
                    profile.cost(),
                    profile.labels(),
                    List.of(JobMix.KIND.name()),
                    Set.of(),
                    List.of(),
                    Set.of(),
                    Site.Contact.IN_REACH,
                    ""));
            scheduler.replaceNodes(cluster.name(), cluster.nodes());
        }
        JobMix mix = new JobMix(seed);
        orders = Stream.generate(() -> order(mix.next(), catalog))
                .limit(queueLength)
                .toList();
        while (waiting.size() < queueLength) {
            submit(Math.min(MOST_AT_ONCE_WHILE_FILLING, queueLength - waiting.size()));
            decide();
        }
        // Long enough for room to be held in every queue, as it would be with such a backlog.
        now = now.plus(Duration.ofHours(1));
    }

    /** So many running jobs end, and the queue is topped up. Returns how many jobs are dispatched for that. */
    int turnOver(int ends, Duration elapsed) {
        now = now.plus(elapsed);
        for (int ended = 0; ended < ends; ) {
            Collections.swap(started, random.nextInt(started.size()), started.size() - 1);
            ended += end(started.remove(started.size() - 1)).isPresent() ? 1 : 0;
        }
        submit(queueLength - waiting.size());
        return decide();
    }

    String describe() {
        return "%d jobs run, and %d wait in %d different ways"
                .formatted(
                        running.size(),
                        waiting.size(),
                        waiting.values().stream()
                                .map(wish -> new Order(wish.need(), wish.rank().priority()))
                                .distinct()
                                .count());
    }

    private void submit(int jobs) {
        for (int i = 0; i < jobs; i++) {
            Order order = orders.get(arrivals % orders.size());
            enqueue(
                    new ObjectKey(order.need().namespace(), "job-" + arrivals),
                    new Claim.Waiting(new Rank(order.priority(), now, arrivals), now, order.need()));
            arrivals++;
        }
    }

    private void enqueue(ObjectKey key, Claim.Waiting wish) {
        waiting.put(key, wish);
        scheduler.setClaim(key, wish);
    }

    /** One round. What comes of it is reported before the next: pods are bound, and victims have left. */
    private int decide() {
        int dispatched = 0;
        List<Scheduler.Decision> decisions = scheduler.schedule(now);
        // As in the manager, a round's assignments all leave before any agent answers.
        Map<ObjectKey, Forecast> forecasts = new HashMap<>();
        decisions.forEach(decision -> forecasts.computeIfAbsent(decision.workload(), scheduler::forecastOf));
        for (Scheduler.Decision decision : decisions) {
            ObjectKey key = decision.workload();
            if (decision.placement() instanceof Placement.Dispatch dispatch) {
                start(key, dispatch.holding(), forecasts.getOrDefault(key, Forecast.NONE));
                dispatched++;
            } else if (decision.placement() instanceof Placement.Preempted) {
                end(key).ifPresent(victim -> enqueue(key, victim.wish()));
            }
        }
        return dispatched;
    }

    private void start(ObjectKey key, Claim.Holding holding, Forecast forecast) {
        SimulatedCluster cluster =
                Objects.requireNonNull(clusters.get(holding.admission().cluster()));
        PodSet pods = holding.unbound().get(0);
        Map<String, Resources> bound = cluster.bind(pods, forecast.hosts().getOrDefault(pods.name(), List.of()));
        Claim.Waiting wish = Objects.requireNonNull(waiting.remove(key));
        running.put(key, new Running(wish, cluster, bound));
        started.add(key);
        scheduler.updateNodes(cluster.name(), cluster.nodes(bound.keySet()), List.of());
        scheduler.setClaim(
                key,
                new Claim.Holding(
                        holding.admission(),
                        List.of(),
                        new Standing(key.name(), wish.rank(), now, Standing.State.RUNNING, bound)));
    }

    private Optional<Running> end(ObjectKey key) {
        Running job = running.remove(key);
        if (job != null) {
            job.cluster().release(job.bound());
            scheduler.updateNodes(
                    job.cluster().name(), job.cluster().nodes(job.bound().keySet()), List.of());
            scheduler.setClaim(key, new Claim.None());
        }
        return Optional.ofNullable(job);
    }

    private static Order order(ObjectNode job, Catalog catalog) {
        Meta meta = Meta.of(job);
        String team = meta.key().namespace();
        PlacementRules rules =
                catalog.clusterQueue(team).found().orElseThrow().placement().forJob(meta.annotations());
        Priority priority = catalog.priority(meta.labels().getOrDefault(Names.PRIORITY_CLASS_LABEL, ""), "")
                .found()
                .orElseThrow();
        return new Order(
                new Claim.Need(
                        team,
                        JobMix.KIND.name(),
                        team,
                        List.of(JobMix.podsOf(job)),
                        OptionalInt.empty(),
                        rules,
                        Restraint.NONE,
                        Map.of()),
                priority.value());
    }
}
