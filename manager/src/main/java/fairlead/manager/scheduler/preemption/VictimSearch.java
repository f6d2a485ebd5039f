package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the victims that do the least {@link Harm}. It hands the candidates to Kueue's algorithm in several orders,
 * cluster by cluster. Kueue's own order comes first, so it wins unless another does less harm. Scratch state for one search.
 */
final class VictimSearch {
    private record Choice(List<Victim> victims, Harm harm) {}

    /** By Kueue's rules, no victims on the cluster rank lower than its first candidate. */
    private record Prospect(ClusterSnapshot cluster, Harm ofFirstCandidate) {}

    private final WorkloadView view;
    private final FlavorAssignment assignment;
    private final EvictionCandidates candidates;
    private final Lazy<List<AdmittedWorkload>> usingLackingQuota;
    private final Harm.Scale scale;
    private final CandidateOrders orders;

    private @Nullable Choice best;

    VictimSearch(WorkloadView view, FlavorAssignment assignment, EvictionCandidates candidates) {
        this.view = view;
        this.assignment = assignment;
        this.candidates = candidates;
        this.usingLackingQuota = new Lazy<>(() -> candidates.usingLackingQuota().toList());
        this.scale = new Harm.Scale(view);
        this.orders = new CandidateOrders(scale, assignment.usage(), candidates.contested());
    }

    /** For a preemptor that has room. Victims may be anywhere, but are on one cluster if that does no more harm. */
    Optional<List<Victim>> forQuota() {
        if (candidates.areAllOwn() && !view.queue().usageBased()) {
            tryForQuota(candidates
                    .usingLackingQuota()
                    .limit(Thresholds.NEWEST_COMPARED_BY_LOST_WORK)
                    .toList());
        }
        if (best == null) {
            tryForQuota(usingLackingQuota.get());
        }
        return Optional.ofNullable(best).map(Choice::victims);
    }

    /** In a large fleet, a cluster beyond the first few is searched only for victims that Kueue's rules rank lower. */
    Optional<List<Victim>> forRoomAndQuota() {
        List<Prospect> prospects = new ArrayList<>();
        for (ClusterSnapshot cluster : view.clusters()) {
            if (assignment.gang().hasCapacityIn(cluster.empty())) {
                candidates
                        .firstOn(cluster.destination())
                        .map(scale::of)
                        .min(Comparator.naturalOrder())
                        .ifPresent(first -> prospects.add(new Prospect(cluster, first)));
            }
        }
        // In a usage-based queue, the first candidate says nothing of the heaviest user.
        boolean searchesAll = prospects.size() <= Thresholds.CLUSTERS_COMPARED_BY_LOST_WORK
                || view.queue().usageBased();
        if (!searchesAll) {
            prospects.sort(Comparator.comparing(Prospect::ofFirstCandidate, Harm.BY_AMOUNT));
        }
        for (int i = 0; i < prospects.size(); i++) {
            if (searchesAll || i < Thresholds.CLUSTERS_COMPARED_BY_LOST_WORK || mayRankLower(prospects.get(i))) {
                tryForRoomOn(prospects.get(i).cluster());
            }
        }
        return Optional.ofNullable(best).map(Choice::victims);
    }

    /** The victims among these that may still be evicted and are needed. {@code cluster} is where room must be made. */
    Optional<List<Victim>> stillNeeded(List<Victim> planned, Optional<ClusterSnapshot> cluster) {
        EvictionTrial trial = trial(
                cluster.<Predicate<List<AdmittedWorkload>>>map(chosen -> new RoomCheck(view, assignment.gang(), chosen))
                        .orElse(gone -> true));
        for (Victim victim : planned) {
            view.snapshot()
                    .admitted()
                    .get(victim.workload().key())
                    .filter(same -> same.admission().equals(victim.workload().admission())
                            && same.priority() == victim.workload().priority()
                            && candidates.includes(same)
                            && (victim.reason() == Victim.Reason.IN_QUEUE || stillBorrows(trial, same)))
                    .ifPresent(same -> trial.evict(same, victim.reason()));
        }
        // A preemptor that does not borrow may owe its right to reclaim to that, so sparing must not make it borrow.
        boolean borrows = trial.preemptorBorrows();
        return trial.fits()
                ? Optional.of(trial.neededVictims(victim -> !borrows && victim.reason() == Victim.Reason.RECLAIM))
                        .filter(needed -> ableToStrikeBack(needed).isEmpty())
                : Optional.empty();
    }

    private boolean stillBorrows(EvictionTrial trial, AdmittedWorkload victim) {
        return view.snapshot().config().sharesFairly()
                ? trial.borrowsFor(trial.quota().queue(victim.queue()), victim)
                : ClassicPreemption.borrows(trial, victim);
    }

    private void tryForQuota(List<AdmittedWorkload> some) {
        tryEveryOrder(some, gone -> true);
        // Under fair sharing the shares say which queue is next, and that queue's best victim may be on any cluster.
        if (candidates.areAllOwn() || !view.snapshot().config().sharesFairly()) {
            worthTrying(some).stream()
                    .collect(Collectors.groupingBy(
                            AdmittedWorkload::destination, LinkedHashMap::new, Collectors.toList()))
                    .values()
                    .forEach(onOneCluster -> tryEveryOrder(onOneCluster, gone -> true));
        }
    }

    private boolean mayRankLower(Prospect prospect) {
        return best == null || Harm.BY_KUEUES_RULES.compare(prospect.ofFirstCandidate(), best.harm()) < 0;
    }

    /** Victims on other clusters are taken only for quota that the victims on this one cannot free. */
    private void tryForRoomOn(ClusterSnapshot cluster) {
        List<AdmittedWorkload> here = worthTrying(candidates.on(cluster.destination()));
        RoomCheck hasRoomWithout = here.isEmpty() ? null : new RoomCheck(view, assignment.gang(), cluster);
        if (hasRoomWithout == null
                || !(assignment.gang().isPlain() ? hasRoomWithout.mayFitWithout(here) : hasRoomWithout.test(here))) {
            return;
        }
        boolean inSomeOrder = tryEveryOrder(here, hasRoomWithout);
        boolean nodeByNode = tryOrder(orders.nodeByNode(worthTrying(here)), hasRoomWithout);
        if (!inSomeOrder && !nodeByNode) {
            List<AdmittedWorkload> all = Stream.concat(
                            here.stream(),
                            usingLackingQuota.get().stream().filter(other -> !other.isOn(cluster.name())))
                    .toList();
            if (all.size() > here.size()) {
                tryEveryOrder(all, hasRoomWithout);
            }
        }
    }

    /** Returns whether any order has found victims that would do. */
    private boolean tryEveryOrder(List<AdmittedWorkload> some, Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        boolean found = false;
        List<AdmittedWorkload> left = some;
        for (UnaryOperator<List<AdmittedWorkload>> order : List.<UnaryOperator<List<AdmittedWorkload>>>of(
                UnaryOperator.identity(), orders::leastLostFirst, orders::largestFirst)) {
            left = worthTrying(left);
            found |= tryOrder(order.apply(left), hasRoomWithout);
        }
        return found;
    }

    /** Returns whether victims were found. They replace the best so far only if they do less harm. */
    private boolean tryOrder(List<AdmittedWorkload> order, Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        Optional<Choice> found = order.isEmpty()
                ? Optional.empty()
                : choose(order, hasRoomWithout).map(victims -> new Choice(victims, scale.of(victims)));
        found.filter(choice -> isBetter(choice.harm())).ifPresent(choice -> best = choice);
        return found.isPresent();
    }

    /** Leaves out each candidate that alone does as much harm as the best victims so far, which keeps later tries short. */
    private List<AdmittedWorkload> worthTrying(List<AdmittedWorkload> some) {
        return best == null
                ? some
                : some.stream().filter(each -> isBetter(scale.of(each))).toList();
    }

    private boolean isBetter(Harm harm) {
        return best == null || harm.compareTo(best.harm()) < 0;
    }

    /** Passes over victims that could evict the preemptor in turn, since the two would swap places for ever. */
    private Optional<List<Victim>> choose(
            List<AdmittedWorkload> order, Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        List<AdmittedWorkload> left = heaviestUsersFirst(order);
        for (int tries = 0; tries < Thresholds.MAX_VICTIM_SEARCHES; tries++) {
            Optional<List<Victim>> found = view.snapshot().config().sharesFairly()
                    ? FairPreemption.choose(view, left, trial(hasRoomWithout))
                    : ClassicPreemption.choose(view, left, () -> trial(hasRoomWithout));
            Set<ObjectKey> toPassOver = found.map(this::ableToStrikeBack).orElse(Set.of());
            if (toPassOver.isEmpty()) {
                return found;
            }
            left = left.stream()
                    .filter(candidate -> !toPassOver.contains(candidate.key()))
                    .toList();
        }
        return Optional.empty();
    }

    /** The candidates of a usage-based queue change places among themselves, so that its heaviest users go first. */
    private List<AdmittedWorkload> heaviestUsersFirst(List<AdmittedWorkload> order) {
        Snapshot snapshot = view.snapshot();
        Map<String, Deque<AdmittedWorkload>> byQueue = order.stream()
                .filter(each -> snapshot.isUsageBased(each.queue()))
                .sorted(Comparator.comparingDouble(each ->
                        -snapshot.pastUsage().score(each.key(), each.occupancy().rank())))
                .collect(Collectors.groupingBy(AdmittedWorkload::queue, Collectors.toCollection(ArrayDeque::new)));
        if (byQueue.isEmpty()) {
            return order;
        }
        List<AdmittedWorkload> reordered = new ArrayList<>();
        for (AdmittedWorkload place : order) {
            Deque<AdmittedWorkload> ofQueue = byQueue.get(place.queue());
            reordered.add(ofQueue == null ? place : ofQueue.remove());
        }
        return reordered;
    }

    /** Each victim's reason held when it was chosen. It must still hold with the other victims gone. */
    private Set<ObjectKey> ableToStrikeBack(List<Victim> victims) {
        EvictionTrial allGone = trial(gone -> true);
        victims.forEach(victim -> allGone.evict(victim.workload(), victim.reason()));
        Set<ObjectKey> able = new HashSet<>();
        for (Victim victim : victims) {
            EvictionTrial withVictimBack = allGone.withBack(victim.workload());
            if (ClassicPreemption.couldStrikeBack(withVictimBack, victim)
                    || FairPreemption.couldStrikeBack(withVictimBack, victim)) {
                able.add(victim.workload().key());
            }
        }
        return able;
    }

    private EvictionTrial trial(Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        return new EvictionTrial(
                candidates.quota().plus(view.queue().name(), assignment.usage()),
                view.quotaNode(),
                assignment.usage(),
                candidates,
                hasRoomWithout);
    }
}
