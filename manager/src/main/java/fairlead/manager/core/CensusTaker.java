package fairlead.manager.core;

import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.api.worker.Link;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Shelf;
import fairlead.manager.scheduler.FlavorResource;
import fairlead.manager.scheduler.Ledger;
import fairlead.manager.scheduler.Member;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.Totals;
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

/** Takes one {@link Census}. */
final class CensusTaker {
    private final Shelf shelf;
    private final Catalog catalog;
    private final Tallies tallies;
    private final Instant now;
    private final Ledger ledger;
    private final Map<String, Member> members = new HashMap<>();
    private final Map<String, String> parents = new TreeMap<>();
    private final Set<String> shownResources =
            new HashSet<>(List.of(Resources.CPU, "memory", Resources.PODS, "nvidia.com/gpu", "amd.com/gpu"));

    CensusTaker(Shelf shelf, Catalog catalog, Tallies tallies, Instant now) {
        this.shelf = shelf;
        this.catalog = catalog;
        this.tallies = tallies;
        this.now = now;
        this.ledger = catalog.trees().open();
        catalog.trees().cohorts().forEach(cohort -> parents.put(cohort.name(), cohort.cohort()));
        catalog.trees().cohorts().forEach(cohort -> parents.putIfAbsent(cohort.cohort(), ""));
        for (Member queue : catalog.trees().queues()) {
            members.put(queue.name(), queue);
            parents.putIfAbsent(queue.cohort(), "");
            queue.quotas().keySet().forEach(item -> shownResources.add(item.resource()));
            ledger.add(queue.name(), tallies.of(ObjectKey.cluster(queue.name())).reserved());
        }
        parents.remove("");
    }

    Census take(Workers workers, Scheduler scheduler, FailureStreaks streaks, GpuTime gpuTime) {
        return new Census(
                each(shelf.list(HubTypes.CLUSTER_QUEUE), queue -> clusterQueue(ObjectKey.of(queue))),
                each(shelf.list(HubTypes.LOCAL_QUEUE), queue -> localQueue(ObjectKey.of(queue))),
                each(parents.keySet(), this::cohort),
                each(clusters(workers), worker -> cluster(worker, scheduler, streaks)),
                gpuTime.seconds(now),
                tallies.overdueStops());
    }

    private Census.ClusterQueue clusterQueue(ObjectKey key) {
        Member member = member(key.name());
        return new Census.ClusterQueue(
                key.name(),
                member.cohort(),
                root(member.cohort()),
                catalog.clusterQueue(key.name()).found().isPresent(),
                member.quotas(),
                share(() -> ledger.shareOfQueue(key.name())),
                load(key));
    }

    private Census.LocalQueue localQueue(ObjectKey key) {
        String clusterQueue = catalog.clusterQueueOf(key);
        boolean active = catalog.stop(key).isEmpty()
                && catalog.clusterQueue(clusterQueue).found().isPresent();
        Set<FlavorResource> items = member(clusterQueue).quotas().keySet();
        return new Census.LocalQueue(key, clusterQueue, active, items, load(key));
    }

    private Census.Cohort cohort(String name) {
        return new Census.Cohort(
                name, parents.getOrDefault(name, ""), root(name), share(() -> ledger.shareOfCohort(name)));
    }

    /** A cluster whose WorkerCluster was deleted under its jobs counts as out of reach, so that the alerts name it. */
    private List<Worker> clusters(Workers workers) {
        Stream<Worker> deleted = tallies.clustersInUse().stream()
                .filter(name -> !name.isEmpty() && workers.named(name).isEmpty())
                .sorted()
                .map(Worker::new);
        return Stream.concat(workers.all().stream(), deleted).toList();
    }

    private Census.Cluster cluster(Worker worker, Scheduler scheduler, FailureStreaks streaks) {
        Totals totals = worker.isInReach() ? scheduler.totals(worker.name) : Totals.NONE;
        return new Census.Cluster(
                worker.name,
                worker.session == null ? Link.NONE : worker.session.link(),
                worker.isInReach(),
                worker.site().closed().isEmpty(),
                streaks.on(worker.name).isPresent(),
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

    private Census.Load load(ObjectKey queue) {
        Tallies.Tally tally = tallies.of(queue);
        return new Census.Load(
                tally.pendingByReason(),
                shown(tally.asked()),
                tally.longestWait(now),
                tally.reserving(),
                tally.admitted(),
                tally.reserved(),
                tally.used());
    }

    /** A queue that cannot be read has no quota. */
    private Member member(String queue) {
        return members.getOrDefault(queue, new Member(queue, "", 1, Map.of()));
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
