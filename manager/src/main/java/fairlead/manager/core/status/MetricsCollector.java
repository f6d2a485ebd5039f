package fairlead.manager.core.status;

import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.api.worker.Link;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.nodes.NodeTotals;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import fairlead.manager.scheduler.quota.QuotaUsage;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Takes one {@link MetricsSnapshot}. */
public final class MetricsCollector {
    private final ObjectCache shelf;
    private final QueueCatalog catalog;
    private final WorkloadCounts tallies;
    private final Instant now;
    private final QuotaUsage ledger;
    private final Map<String, QuotaSpec> members = new HashMap<>();
    private final Map<String, String> parents = new TreeMap<>();
    private final Set<String> shownResources =
            new HashSet<>(List.of(Resources.CPU, "memory", Resources.PODS, "nvidia.com/gpu", "amd.com/gpu"));

    public MetricsCollector(ObjectCache shelf, QueueCatalog catalog, WorkloadCounts tallies, Instant now) {
        this.shelf = shelf;
        this.catalog = catalog;
        this.tallies = tallies;
        this.now = now;
        this.ledger = catalog.trees().open();
        catalog.trees().cohorts().forEach(cohort -> parents.put(cohort.name(), cohort.cohort()));
        catalog.trees().cohorts().forEach(cohort -> parents.putIfAbsent(cohort.cohort(), ""));
        for (QuotaSpec queue : catalog.trees().queues()) {
            members.put(queue.name(), queue);
            parents.putIfAbsent(queue.cohort(), "");
            queue.quotas().keySet().forEach(item -> shownResources.add(item.resource()));
            ledger.add(queue.name(), tallies.of(ObjectKey.cluster(queue.name())).reserved());
        }
        parents.remove("");
    }

    public MetricsSnapshot take(
            WorkerRegistry workers, Scheduler scheduler, ClusterCircuitBreaker streaks, GpuSecondsMeter gpuTime) {
        return new MetricsSnapshot(
                each(shelf.list(HubTypes.CLUSTER_QUEUE), queue -> clusterQueue(ObjectKey.of(queue))),
                each(shelf.list(HubTypes.LOCAL_QUEUE), queue -> localQueue(ObjectKey.of(queue))),
                each(parents.keySet(), this::cohort),
                each(clusters(workers), worker -> cluster(worker, scheduler, streaks)),
                gpuTime.seconds(now),
                tallies.overdueStops());
    }

    private MetricsSnapshot.ClusterQueue clusterQueue(ObjectKey key) {
        QuotaSpec member = member(key.name());
        return new MetricsSnapshot.ClusterQueue(
                key.name(),
                member.cohort(),
                root(member.cohort()),
                catalog.clusterQueue(key.name()).found().isPresent(),
                member.quotas(),
                share(() -> ledger.shareOfQueue(key.name())),
                load(key));
    }

    private MetricsSnapshot.LocalQueue localQueue(ObjectKey key) {
        String clusterQueue = catalog.clusterQueueOf(key);
        boolean active = catalog.whyStopped(key).isEmpty()
                && catalog.clusterQueue(clusterQueue).found().isPresent();
        Set<FlavorResource> items = member(clusterQueue).quotas().keySet();
        return new MetricsSnapshot.LocalQueue(key, clusterQueue, active, items, load(key));
    }

    private MetricsSnapshot.Cohort cohort(String name) {
        return new MetricsSnapshot.Cohort(
                name, parents.getOrDefault(name, ""), root(name), share(() -> ledger.shareOfCohort(name)));
    }

    /** A cluster whose WorkerCluster was deleted under its jobs counts as out of reach, so that the alerts name it. */
    private List<Worker> clusters(WorkerRegistry workers) {
        Stream<Worker> deleted = tallies.clustersInUse().stream()
                .filter(name -> !name.isEmpty() && workers.find(name).isEmpty())
                .sorted()
                .map(Worker::new);
        return Stream.concat(workers.all().stream(), deleted).toList();
    }

    private MetricsSnapshot.Cluster cluster(Worker worker, Scheduler scheduler, ClusterCircuitBreaker streaks) {
        NodeTotals totals = worker.isReachable() ? scheduler.totals(worker.name) : NodeTotals.NONE;
        return new MetricsSnapshot.Cluster(
                worker.name,
                worker.session == null ? Link.NONE : worker.session.link(),
                worker.isReachable(),
                worker.site().whyClosed().isEmpty(),
                streaks.problemOn(worker.name).isPresent(),
                totals.nodes(),
                shown(totals.allocatable()),
                shown(totals.free()),
                tallies.unfinishedOn(worker.name),
                worker.strays.size());
    }

    /** Users and nodes can name any resource, and each would be a series. */
    private Resources shown(Resources all) {
        return all.only(shownResources);
    }

    private MetricsSnapshot.Load load(ObjectKey queue) {
        WorkloadCounts.QueueCounts tally = tallies.of(queue);
        return new MetricsSnapshot.Load(
                tally.pendingByReason(),
                shown(tally.asked()),
                tally.longestWait(now),
                tally.reserving(),
                tally.admitted(),
                tally.reserved(),
                tally.used());
    }

    /** A queue that cannot be read has no quota. */
    private QuotaSpec member(String queue) {
        return members.getOrDefault(queue, new QuotaSpec(queue, "", 1, Map.of()));
    }

    private String root(String cohort) {
        String parent = parents.getOrDefault(cohort, "");
        return parent.isEmpty() ? cohort : root(parent);
    }

    private OptionalLong share(LongSupplier share) {
        return catalog.policy().rules().sharesFairly() ? OptionalLong.of(share.getAsLong()) : OptionalLong.empty();
    }

    private static <T, R> List<R> each(Collection<T> items, Function<T, R> read) {
        return items.stream().map(read).toList();
    }
}
