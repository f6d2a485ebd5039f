package fairlead.jmh;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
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
import fairlead.manager.scheduler.Pricing;
import fairlead.manager.scheduler.Rank;
import fairlead.manager.scheduler.Restraint;
import fairlead.manager.scheduler.Rules;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.Site;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A hundred clusters with 50,000 nodes, the queues over them, and 50,000 jobs that are read ahead of time. */
final class Estate {
    static final int JOBS = 50_000;
    static final long SEED = 1;

    private record Order(Claim.Need need, int priority) {}

    final List<SimulatedCluster> clusters = SimulatedCluster.fleet(100, 50_000, SEED);
    final boolean preempts;
    private final Rules rules;
    private final Catalog catalog;
    private final List<Order> orders;

    Estate(String policy) {
        rules = switch (policy) {
            case "cohorts", "preemption" -> Rules.DEFAULT;
            case "fairSharing" -> new Rules(List.of(Rules.Strategy.values()), Pricing.PLAIN, false);
            default ->
                throw new IllegalArgumentException(
                        "policy is %s. Use cohorts, fairSharing or preemption.".formatted(policy));
        };
        preempts = policy.equals("preemption");
        Shelf shelf = new Shelf();
        Tenants.of(clusters, preempts).forEach(shelf::apply);
        catalog = new Catalog(shelf, Policy.DEFAULT);
        JobMix mix = new JobMix(SEED);
        orders = Stream.generate(() -> order(mix.next(), catalog)).limit(JOBS).toList();
    }

    /** It knows the queues and the nodes, and no job. */
    Scheduler newScheduler() {
        Scheduler scheduler = new Scheduler(rules);
        scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        for (SimulatedCluster cluster : clusters) {
            WorkerProfile profile = catalog.worker(cluster.name());
            scheduler.setSite(new Site(
                    cluster.name(),
                    profile.cost(),
                    profile.labels(),
                    List.of(JobMix.KIND.name()),
                    List.of(),
                    Set.of(),
                    List.of(),
                    Set.of(),
                    Site.Contact.IN_REACH,
                    ""));
            scheduler.replaceNodes(cluster.name(), cluster.nodes());
        }
        return scheduler;
    }

    /** The job that arrives with this number. The mix repeats. */
    Map.Entry<ObjectKey, Claim.Waiting> job(int number, Instant now, boolean lowest) {
        Order order = orders.get(number % orders.size());
        return Map.entry(
                new ObjectKey(order.need().namespace(), "job-" + number),
                new Claim.Waiting(new Rank(lowest ? 0 : order.priority(), now, number), now, order.need()));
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
                        false,
                        rules,
                        Restraint.NONE,
                        Map.of()),
                priority.value());
    }
}
