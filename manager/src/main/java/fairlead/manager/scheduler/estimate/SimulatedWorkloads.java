package fairlead.manager.scheduler.estimate;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.GrowthKeys;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stands in for the workers and the lifecycle during one estimate: it binds admitted pods, and ends workloads on time. */
final class SimulatedWorkloads {
    /** {@code requeues} says that the workload was evicted, and joins its queue again. */
    private record End(Instant time, ObjectKey workload, boolean isGuess, boolean requeues) {}

    private final Scheduler scheduler;
    private final RunTimes runTimes;
    private final Map<ObjectKey, End> ends = new HashMap<>();
    private final NavigableSet<End> byTime =
            new TreeSet<>(Comparator.comparing(End::time).thenComparing(End::workload));

    /** What the workloads that have started here asked for, in case they are evicted. */
    private final Map<ObjectKey, Claim.Requirements> asked = new HashMap<>();

    /** By elastic workload, the keys of its claims for more pods, which end with it. */
    private final Map<ObjectKey, List<ObjectKey>> growths;

    /** The cohort trees and the clusters on which a guess has had an effect. */
    private final Set<Scope> guessed = new HashSet<>();

    /** The same for those with a running workload whose end is not known. Read only once nothing more ends. */
    private final Lazy<Set<Scope>> endless = new Lazy<>(this::findEndless);

    /** What workloads compete for: the quota of a cohort tree, by its root, or the nodes of a cluster. */
    private record Scope(Object rootOrCluster) {}

    SimulatedWorkloads(Scheduler scheduler, RunTimes runTimes) {
        this.scheduler = scheduler;
        this.runTimes = runTimes;
        Snapshot first = scheduler.snapshot();
        growths = Stream.concat(
                        first.admitted().all().map(AdmittedWorkload::key),
                        first.pending().all().map(entry -> entry.workload().key()))
                .filter(key -> GrowthKeys.podSetOf(key).isPresent())
                .collect(Collectors.groupingBy(GrowthKeys::workloadOf));
        first.admitted().all().forEach(workload -> {
            expectEndOf(workload);
            drainDeadlineOf(workload).ifPresent(deadline -> evict(workload.key(), deadline));
            // A workload whose checks have passed is pending too, and must stay so until it has a cluster.
            if (workload.occupancy().state() == Occupancy.State.STARTING && runs(workload)) {
                markRunning(workload, workload.unbound(), workload.occupancy().bound());
            }
        });
    }

    /** The next time at which a workload ends, or has had its min-runtime and so can be preempted. */
    Optional<Instant> nextEnd() {
        return Stream.concat(
                        byTime.stream().limit(1).map(End::time), snapshot().admitted().protections().nextEnd().stream())
                .min(Comparator.naturalOrder());
    }

    /** Returns how many workloads have ended. */
    int advanceTo(Instant time) {
        Snapshot before = scheduler.snapshot();
        if (before.queues().values().stream().anyMatch(ClusterQueueInfo::usageBased)) {
            Lazy<Map<ObjectKey, Usage>> inUse = new Lazy<>(() -> usageByLocalQueue(before));
            scheduler.setPastUsage(before.pastUsage()
                    .sampled(queue -> inUse.get().getOrDefault(queue, Usage.NONE), time));
        }
        scheduler.setTime(time);
        int ended = 0;
        for (; !byTime.isEmpty() && !byTime.first().time().isAfter(time); ended++) {
            end(byTime.first());
        }
        return ended;
    }

    /** For a workload that the scheduler has just admitted. */
    void start(AdmittedWorkload workload, PendingWorkload waited) {
        asked.put(workload.key(), waited.requirements());
        if (followsAGuess(workload)) {
            scopesOf(workload).forEach(guessed::add);
        }
        expectEndOf(workload);
        Optional<ClusterSnapshot> cluster = workload.countedOn().map(snapshot().fleet()::cluster);
        Map<String, Resources> taken =
                cluster.map(found -> found.takenBy(workload)).orElse(Map.of());
        // Only the forecast knows rules between pods and a pool's future nodes, so pods that have either stay assumed.
        boolean binds = cluster.isPresent()
                && workload.unbound().stream().noneMatch(pods -> pods.interPod().isTracked())
                && taken.keySet().stream()
                        .allMatch(node ->
                                cluster.get().reported().existingNode(node).isPresent());
        if (binds) {
            markRunning(workload, List.of(), taken);
            changeNodes(workload, taken, NodeInfo::less);
        } else {
            markRunning(workload, workload.unbound(), Map.of());
        }
    }

    /** From this time on the workload takes its whole grace period to leave, unless it ends before. */
    void evict(ObjectKey key, Instant time) {
        AdmittedWorkload victim = snapshot().admitted().get(key).orElseThrow();
        Instant gone = Collections.max(List.of(time, now()))
                .plus(victim.occupancy().timeLimit().likelyToStop());
        End own = ends.get(key);
        if (own == null || own.time().isAfter(gone)) {
            expect(new End(gone, key, false, true));
        }
    }

    /** Whether the time of the workload's admission may depend on a guessed run time. */
    boolean followsAGuess(AdmittedWorkload workload) {
        return scopesOf(workload).anyMatch(guessed::contains);
    }

    /** Whether a workload whose end is not known has quota or nodes that this queue's workloads could use. */
    boolean anyEndlessCompetesWith(String queue) {
        Stream<Scope> clusters = Stream.ofNullable(snapshot().queues().get(queue))
                .flatMap(info -> info.checks().clusters().stream())
                .map(Scope::new);
        return Stream.concat(treeOf(queue), clusters).anyMatch(endless.get()::contains);
    }

    private Optional<Instant> drainDeadlineOf(AdmittedWorkload workload) {
        return workload.admission()
                .worker()
                .filter(any -> workload.occupancy().canBeEvicted())
                .flatMap(cluster -> snapshot().fleet().cluster(cluster).info())
                .flatMap(ClusterInfo::openUntil);
    }

    /** A workload is taken to end at its limit, since few need a grace period then. One that is being stopped gets all of it. */
    private void expectEndOf(AdmittedWorkload workload) {
        Occupancy occupancy = workload.occupancy();
        ObjectKey key = workload.key();
        Optional<Instant> limit = occupancy.timeLimit().toRun().map(occupancy.startedAt()::plus);
        Duration toStop = occupancy.timeLimit().likelyToStop();
        Instant whole = occupancy
                .evicted()
                .map(evicted -> evicted.at().plus(toStop))
                .filter(now()::isBefore)
                .orElse(now().plus(toStop));
        Instant stopped = occupancy
                .endsBy()
                .filter(now()::isBefore)
                .filter(whole::isAfter)
                .orElse(whole);
        if (workload.isLeaving()) {
            expect(new End(
                    stopped,
                    key,
                    false,
                    occupancy.evicted().filter(Occupancy.Evicted::requeues).isPresent()));
        } else if (runs(workload) && limit.isPresent()) {
            expect(new End(limit.filter(now()::isBefore).orElse(stopped), key, false, false));
        } else if (runs(workload)) {
            runTimes.guess(workload, Duration.between(occupancy.startedAt(), now()))
                    .ifPresent(length -> expect(new End(occupancy.startedAt().plus(length), key, true, false)));
        }
    }

    private void expect(End end) {
        Optional.ofNullable(ends.put(end.workload(), end)).ifPresent(byTime::remove);
        byTime.add(end);
    }

    private void end(End end) {
        ObjectKey key = end.workload();
        byTime.remove(end);
        ends.remove(key);
        AdmittedWorkload workload = snapshot().admitted().get(key).orElseThrow();
        if (end.isGuess()) {
            scopesOf(workload).forEach(guessed::add);
        }
        release(key);
        growths.getOrDefault(key, List.of()).forEach(this::release);
        if (end.requeues()) {
            Requeueing.claimOf(workload, Optional.ofNullable(asked.get(key)), snapshot())
                    .ifPresent(claim -> scheduler.setClaim(key, claim));
        }
    }

    private void release(ObjectKey key) {
        Optional.ofNullable(ends.remove(key)).ifPresent(byTime::remove);
        Optional<AdmittedWorkload> admitted = snapshot().admitted().get(key);
        scheduler.setClaim(key, new Claim.None());
        admitted.ifPresent(workload -> changeNodes(
                workload,
                workload.occupancy().bound(),
                (node, bound) -> node.withoutPodsOf(workload.occupancy().uid(), bound)));
    }

    private void markRunning(AdmittedWorkload workload, List<PodSet> unbound, Map<String, Resources> bound) {
        Occupancy occupancy = workload.occupancy();
        String uid = occupancy.isAssumed() ? workload.key().toString() : occupancy.uid();
        scheduler.setClaim(
                workload.key(), new Claim.Reserved(workload.admission(), unbound, occupancy.running(uid, bound)));
    }

    private void changeNodes(
            AdmittedWorkload workload, Map<String, Resources> pods, BiFunction<NodeInfo, Resources, NodeInfo> change) {
        workload.countedOn().map(snapshot().fleet()::cluster).ifPresent(cluster -> {
            List<NodeInfo> changed = new ArrayList<>();
            pods.forEach((name, amount) ->
                    cluster.reported().existingNode(name).ifPresent(node -> changed.add(change.apply(node, amount))));
            scheduler.updateNodes(cluster.name(), changed, List.of());
        });
    }

    private Set<Scope> findEndless() {
        return snapshot()
                .admitted()
                .all()
                .filter(SimulatedWorkloads::runs)
                .flatMap(this::scopesOf)
                .collect(Collectors.toSet());
    }

    private Stream<Scope> scopesOf(AdmittedWorkload workload) {
        return Stream.concat(treeOf(workload.queue()), workload.countedOn().map(Scope::new).stream());
    }

    private Stream<Scope> treeOf(String queue) {
        return snapshot().queues().containsKey(queue)
                ? Stream.of(new Scope(snapshot().admitted().quota().queue(queue).root()))
                : Stream.empty();
    }

    private static boolean runs(AdmittedWorkload workload) {
        return workload.occupancy().canBeEvicted() && !workload.admission().awaitsChecks();
    }

    private static Map<ObjectKey, Usage> usageByLocalQueue(Snapshot snapshot) {
        return snapshot.admitted()
                .all()
                .collect(Collectors.toMap(
                        workload -> new ObjectKey(
                                workload.key().namespace(),
                                workload.occupancy().rank().localQueue()),
                        AdmittedWorkload::usage,
                        Usage::plus));
    }

    private Snapshot snapshot() {
        return scheduler.snapshot();
    }

    private Instant now() {
        return snapshot().pending().now();
    }
}
