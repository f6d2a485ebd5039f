package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds whom to evict so that a job gets both the quota and the room. Who may be evicted is Kueue's rule; the nodes
 * decide among those. Workloads that are leaving anyway count as gone.
 */
public final class Preemptor {
    /** Kueue's order: the lowest priority first, then whoever has run for the shortest time. */
    private static final Comparator<AdmittedWorkload> EXPENDABLE = Comparator.comparingInt(AdmittedWorkload::priority)
            .thenComparing(holder -> holder.occupancy().since(), Comparator.reverseOrder())
            .thenComparing(holder -> holder.occupancy().rank(), Comparator.reverseOrder())
            .thenComparing(AdmittedWorkload::key);

    /** Sparing one's own queue comes first, then sparing higher priorities, then the number of victims. */
    private static final Comparator<List<Victim>> HARM = Comparator.comparing((List<Victim> victims) ->
                    victims.stream().anyMatch(victim -> victim.reason() == Victim.Reason.IN_QUEUE))
            .thenComparingInt(victims -> victims.stream()
                    .mapToInt(victim -> victim.holder().priority())
                    .max()
                    .orElse(Integer.MIN_VALUE))
            .thenComparingInt(List::size)
            .thenComparingLong(victims -> victims.stream()
                    .map(victim -> victim.holder().cluster())
                    .distinct()
                    .count());

    /** Each takes a simulation, and seldom is a second one needed. */
    private static final int MAX_TRIES = 8;

    private final WorkloadView view;
    private final FlavorAssignment choice;
    private final QuotaUsage ledger;
    private final Set<FlavorResource> lacking;

    private Preemptor(WorkloadView view, FlavorAssignment choice) {
        this.view = view;
        this.choice = choice;
        this.ledger = view.ledgerWithoutLeavers();
        this.lacking = choice.usage().items().stream()
                .filter(item -> view.applicant.reservation().isEmpty()
                        && choice.usage().get(item) > ledger.available(view.account, item))
                .collect(Collectors.toSet());
    }

    /** For a choice that cannot start as things are. */
    public static Optional<Plan.Preempt> plan(WorkloadView view, FlavorAssignment choice) {
        if (!view.mayPreempt()) {
            return Optional.empty();
        }
        // Nobody is evicted to make up for what is held for a starving job. One that lacks only that waits.
        Preemptor preemption = new Preemptor(view.withoutHolds(), choice);
        return preemption
                .victims()
                .flatMap(victims ->
                        victims.isEmpty() ? new Preemptor(view, choice).withoutVictims() : preemption.planFor(victims));
    }

    /** The plan to take this very room, if those that are leaving free it, and the quota too. */
    public static Optional<Plan.Preempt> awaiting(WorkloadView view, Nominations.Nomination earmark) {
        Preemptor preemption = new Preemptor(view, earmark.choice());
        Optional<Fit> fit = earmark.fit();
        if (!preemption.lacking.isEmpty()
                || !fit.stream().allMatch(same -> view.hasRoomFor(same, ClusterSnapshot::withoutLeavers))) {
            return Optional.empty();
        }
        List<ObjectKey> own = view.holders.leavingAmong(earmark.awaited()).stream()
                .map(AdmittedWorkload::key)
                .toList();
        return Optional.of(preemption.toPlan(
                List.of(), fit, own.isEmpty() ? AwaitedWorkloads.of(view, earmark.choice(), fit, List.of()) : own));
    }

    private Optional<Plan.Preempt> withoutVictims() {
        return lacking.isEmpty() ? planFor(List.of()) : Optional.empty();
    }

    private Optional<Plan.Preempt> planFor(List<Victim> victims) {
        Optional<Fit> fit = fitWithout(victims);
        return fit.isEmpty() && view.needsRoom(choice)
                ? Optional.empty()
                : Optional.of(toPlan(victims, fit, AwaitedWorkloads.of(view, choice, fit, victims)));
    }

    private Optional<List<Victim>> victims() {
        if (!lacking.stream().allMatch(this::mayEvictFor)) {
            return Optional.empty();
        }
        boolean hasRoom = !view.needsRoom(choice)
                || WorkloadView.fit(choice.gang(), view.rooms(ClusterSnapshot::withoutLeavers))
                        .isPresent();
        if (hasRoom && lacking.isEmpty()) {
            return Optional.of(List.of());
        }
        List<AdmittedWorkload> candidates = view.seeksVictims ? candidates() : List.of();
        List<AdmittedWorkload> forQuota =
                candidates.stream().filter(holder -> holder.usesAnyOf(lacking)).toList();
        // A cluster that is about to report may have room, or victims that are leaving already.
        if (candidates.isEmpty() || !view.shortlist.complete()) {
            return Optional.empty();
        }
        if (hasRoom) {
            return freeingQuota(forQuota);
        }
        Map<String, List<AdmittedWorkload>> byCluster =
                candidates.stream().collect(Collectors.groupingBy(AdmittedWorkload::cluster));
        return view.open().stream()
                .filter(cluster -> choice.gang().hasCapacityIn(cluster.empty()))
                .map(cluster -> freeing(cluster, byCluster.getOrDefault(cluster.name(), List.of()), forQuota))
                .flatMap(Optional::stream)
                .min(HARM);
    }

    /** Victims may be anywhere, but are of one cluster where that does no more harm. */
    private Optional<List<Victim>> freeingQuota(List<AdmittedWorkload> candidates) {
        Map<String, List<AdmittedWorkload>> byCluster = candidates.stream()
                .collect(Collectors.groupingBy(AdmittedWorkload::cluster, LinkedHashMap::new, Collectors.toList()));
        return Stream.concat(Stream.of(candidates), byCluster.values().stream())
                .distinct()
                .flatMap(some -> fewest(Stream.of(some, largestFirst(some)), gone -> true).stream())
                .min(HARM);
    }

    /** Victims on other clusters are taken only for quota that those on this one cannot free. */
    private Optional<List<Victim>> freeing(
            ClusterSnapshot cluster, List<AdmittedWorkload> here, List<AdmittedWorkload> forQuota) {
        Predicate<AdmittedWorkload> isHere = holder -> holder.cluster().equals(cluster.name());

        if (here.isEmpty()) {
            return Optional.empty();
        }
        RoomCheck hasRoomWithout = new RoomCheck(
                choice.gang(),
                cluster,
                gone -> WorkloadView.fit(choice.gang(), List.of(view.left(without(cluster, gone)))));
        if (!hasRoomWithout.test(here)) {
            return Optional.empty();
        }
        List<AdmittedWorkload> elsewhere =
                forQuota.stream().filter(isHere.negate()).toList();
        List<AdmittedWorkload> all =
                Stream.concat(here.stream(), elsewhere.stream()).toList();
        return fewest(Stream.of(here, largestFirst(here), nodeByNode(here)), hasRoomWithout)
                .or(() -> elsewhere.isEmpty()
                        ? Optional.empty()
                        : fewest(Stream.of(all, largestFirst(all)), hasRoomWithout));
    }

    /** Kueue's order is tried first, so it wins where no other does less harm. */
    private Optional<List<Victim>> fewest(
            Stream<List<AdmittedWorkload>> orders, Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        Supplier<EvictionTrial> trials =
                () -> new EvictionTrial(ledger, view.account, choice.usage(), lacking, hasRoomWithout);
        return orders.distinct()
                .flatMap(order -> choose(order, trials).stream())
                .min(HARM);
    }

    /** Passes over victims that could evict the job in turn, since the two would swap places for ever. */
    private Optional<List<Victim>> choose(List<AdmittedWorkload> order, Supplier<EvictionTrial> trials) {
        List<AdmittedWorkload> left = new ArrayList<>(order);
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Optional<List<Victim>> found = view.rules.sharesFairly()
                    ? FairPreemption.choose(view, left, trials)
                    : ClassicPreemption.choose(view, left, trials);
            if (found.isEmpty() || !left.removeAll(ableToStrikeBack(found.get(), trials.get()))) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** Each victim's ground held when it was chosen. It must still hold with all the others gone, and the rest spared. */
    private static Set<AdmittedWorkload> ableToStrikeBack(List<Victim> victims, EvictionTrial trial) {
        victims.forEach(victim -> trial.evict(victim.holder(), victim.reason()));
        Set<AdmittedWorkload> able = new HashSet<>();
        for (Victim victim : victims) {
            AdmittedWorkload holder = victim.holder();
            trial.ledger.add(holder.queue(), holder.usage());
            if (ClassicPreemption.couldStrikeBack(trial, victim) || FairPreemption.couldStrikeBack(trial, victim)) {
                able.add(holder);
            }
            trial.ledger.remove(holder.queue(), holder.usage());
        }
        return able;
    }

    /** Within each priority. That often takes fewer. */
    private List<AdmittedWorkload> largestFirst(List<AdmittedWorkload> candidates) {
        return candidates.stream()
                .sorted(Comparator.comparingInt(AdmittedWorkload::priority)
                        .thenComparingDouble(holder -> -part(holder)))
                .toList();
    }

    /** Those of the node that is easiest to clear first: by its highest priority, and then by their number. */
    private static List<AdmittedWorkload> nodeByNode(List<AdmittedWorkload> candidates) {
        Map<String, List<AdmittedWorkload>> byNode = new LinkedHashMap<>();
        for (AdmittedWorkload holder : candidates) {
            new TreeSet<>(holder.occupancy().bound().keySet())
                    .forEach(node -> byNode.computeIfAbsent(node, first -> new ArrayList<>())
                            .add(holder));
        }
        Stream<AdmittedWorkload> bound = byNode.values().stream()
                .sorted(Comparator.comparingInt((List<AdmittedWorkload> node) ->
                                node.get(node.size() - 1).priority())
                        .thenComparingInt(List::size))
                .flatMap(List::stream);
        return Stream.concat(bound, candidates.stream()).distinct().toList();
    }

    /** How much of the job's need a holder would free, counting no more than the whole of each resource. */
    private double part(AdmittedWorkload holder) {
        return (lacking.isEmpty() ? choice.usage().items() : lacking)
                .stream()
                        .mapToDouble(item -> Math.min(
                                1,
                                (double) holder.usage().get(item)
                                        / choice.usage().get(item)))
                        .sorted()
                        .sum();
    }

    /** A job that is larger than its side of the tree evicts for quota only where its queue may do so to borrow. */
    private boolean mayEvictFor(FlavorResource item) {
        PreemptionPolicy rules = view.queue.preemption();
        if (choice.usage().get(item) <= view.account.quota(item)
                || rules.borrowWithinCohort().isPresent()
                || (view.rules.sharesFairly() && rules.reclaimWithinCohort() != PreemptionPolicy.Reach.NOBODY)) {
            return true;
        }
        QuotaUsage after = ledger.fork();
        after.add(view.queue.name(), choice.usage());
        return view.account.path().stream()
                .anyMatch(step -> step.parent() != null && !after.borrows(step, Set.of(item)));
    }

    private List<AdmittedWorkload> candidates() {
        PreemptionPolicy rules = view.queue.preemption();
        return view.account
                .root()
                .queues()
                .filter(queue -> queue.equals(view.account)
                        || ledger.borrows(queue, choice.usage().items()))
                .flatMap(queue -> view.holders.in(queue.name()).stream()
                        .filter(holder -> queue.equals(view.account)
                                ? rules.withinClusterQueue()
                                        .allows(
                                                view.applicant.rank(),
                                                holder.occupancy().rank())
                                : rules.reclaimWithinCohort()
                                                .allows(
                                                        view.applicant.rank(),
                                                        holder.occupancy().rank())
                                        && holder.usesAnyOf(
                                                lacking.isEmpty()
                                                        ? choice.usage().items()
                                                        : lacking)))
                .filter(holder ->
                        holder.occupancy().canBeEvicted() && !holder.key().equals(view.applicant.key()))
                .sorted(EXPENDABLE)
                .toList();
    }

    private Optional<Fit> fitWithout(List<Victim> victims) {
        List<AdmittedWorkload> gone = victims.stream().map(Victim::holder).toList();
        return view.needsRoom(choice)
                ? WorkloadView.fit(choice.gang(), view.rooms(cluster -> without(cluster, gone)))
                : Optional.empty();
    }

    private Plan.Preempt toPlan(List<Victim> victims, Optional<Fit> fit, List<ObjectKey> awaited) {
        QuotaUsage after = ledger.fork();
        victims.forEach(
                victim -> after.remove(victim.holder().queue(), victim.holder().usage()));
        return new Plan.Preempt(choice, fit, after.borrowingFor(view.account, choice.charges()), victims, awaited);
    }

    private static NodeSnapshot without(ClusterSnapshot cluster, List<AdmittedWorkload> victims) {
        List<AdmittedWorkload> here = victims.stream()
                .filter(victim -> victim.cluster().equals(cluster.name()))
                .toList();
        return here.isEmpty()
                ? cluster.withoutLeavers()
                : cluster.without(
                        Stream.concat(cluster.leaving().stream(), here.stream()).toList());
    }
}
