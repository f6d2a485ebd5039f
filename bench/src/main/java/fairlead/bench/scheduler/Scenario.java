package fairlead.bench.scheduler;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.worker.PlacementRules;
import fairlead.bench.scale.JobMix;
import fairlead.bench.scale.SimulatedCluster;
import fairlead.bench.scale.Tenants;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueCatalog.Priority;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import fairlead.manager.scheduler.workload.Rank;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A hundred clusters with 50,000 nodes, the queues over them, and 50,000 jobs that are read ahead of time. */
final class Scenario {
    static final int JOBS = 50_000;
    static final long SEED = 1;

    private record Order(Claim.Requirements need, int priority) {}

    final List<SimulatedCluster> clusters = SimulatedCluster.fleet(100, 50_000, SEED);
    final boolean preempts;
    private final SchedulerConfig rules;
    private final QueueCatalog catalog;
    private final List<Order> orders;

    Scenario(String policy) {
        rules = switch (policy) {
            case "cohorts", "preemption" -> SchedulerConfig.DEFAULT;
            case "fairSharing" -> new SchedulerConfig(List.of(SchedulerConfig.Strategy.values()), Pricing.PLAIN, false);
            default ->
                throw new IllegalArgumentException(
                        "policy is %s. Use cohorts, fairSharing or preemption.".formatted(policy));
        };
        preempts = policy.equals("preemption");
        ObjectCache shelf = new ObjectCache();
        Tenants.of(clusters, preempts).forEach(shelf::apply);
        catalog = new QueueCatalog(shelf, QueueingPolicy.DEFAULT);
        JobMix mix = new JobMix(SEED);
        orders = Stream.generate(() -> order(mix.next(), catalog)).limit(JOBS).toList();
    }

    /** It knows the queues and the nodes, and no job. */
    Scheduler newScheduler() {
        Scheduler scheduler = new Scheduler(rules);
        scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        for (SimulatedCluster cluster : clusters) {
            scheduler.setCluster(cluster.info(catalog.worker(cluster.name())));
            scheduler.replaceNodes(cluster.name(), cluster.nodes());
        }
        return scheduler;
    }

    /** The job that arrives with this number. The mix repeats. */
    Map.Entry<ObjectKey, Claim.Pending> job(int number, Instant now, boolean lowest) {
        Order order = orders.get(number % orders.size());
        return Map.entry(
                new ObjectKey(order.need().namespace(), "job-" + number),
                new Claim.Pending(new Rank(lowest ? 0 : order.priority(), now, number, "batch"), now, order.need()));
    }

    private static Order order(ObjectNode job, QueueCatalog catalog) {
        Meta meta = Meta.of(job);
        String team = meta.key().namespace();
        PlacementRules rules =
                catalog.clusterQueue(team).found().orElseThrow().placement().forJob(meta.annotations());
        Priority priority = catalog.priority(meta.labels().getOrDefault(Names.PRIORITY_CLASS_LABEL, ""), "")
                .found()
                .orElseThrow();
        return new Order(
                new Claim.Requirements(
                        team,
                        JobMix.KIND.name(),
                        team,
                        "unreviewed",
                        List.of(JobMix.podsOf(job)),
                        Optional.empty(),
                        false,
                        rules,
                        PreemptionLimit.NONE,
                        Map.of()),
                priority.value());
    }
}
