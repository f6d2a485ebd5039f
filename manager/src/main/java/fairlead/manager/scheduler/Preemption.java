package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds whom to evict so that a job gets both the quota and the room. Who may be evicted is Kueue's rule; the nodes
 * decide among those. Workloads that are leaving anyway count as gone.
 */
final class Preemption {
    /** Kueue's order: the lowest priority first, then whoever has run for the shortest time. */
    private static final Comparator<Holder> EXPENDABLE = Comparator.comparingInt(Holder::priority)
            .thenComparing(holder -> holder.standing().since(), Comparator.reverseOrder())
            .thenComparing(holder -> holder.standing().rank(), Comparator.reverseOrder())
            .thenComparing(Holder::key);

    /** Sparing one's own queue comes first, then sparing higher priorities, then the number of victims. */
    private static final Comparator<List<Victim>> HARM = Comparator.comparing((List<Victim> victims) ->
                    victims.stream().anyMatch(victim -> victim.ground() == Victim.Ground.IN_QUEUE))
            .thenComparingInt(victims -> victims.stream()
                    .mapToInt(victim -> victim.holder().priority())
                    .max()
                    .orElse(Integer.MIN_VALUE))
            .thenComparingInt(List::size)
            .thenComparingLong(victims -> victims.stream()
                    .map(victim -> victim.holder().cluster())
                    .distinct()
                    .count());

    private final View view;
    private final Choice choice;
    private final Collection<Holder> leaving;
    private final Ledger ledger;
    private final Set<FlavorResource> lacking;

    private Preemption(View view, Choice choice) {
        this.view = view;
        this.choice = choice;
        this.leaving = view.holders.leaving();
        this.ledger = view.ledger.fork();
        leaving.forEach(holder -> ledger.remove(holder.queue(), holder.usage()));
        this.lacking = choice.usage().items().stream()
                .filter(item -> view.applicant.reservation().isEmpty()
                        && choice.usage().get(item) > ledger.available(view.account, item))
                .collect(Collectors.toSet());
    }

    /** For a choice that cannot start as things are. */
    static Optional<Plan.Preempt> plan(View view, Choice choice) {
        if (!view.queue.preemption().evictsAnyone()) {
            return Optional.empty();
        }
        Preemption preemption = new Preemption(view, choice);
        return preemption.victims().map(preemption::toPlan);
    }

    private Optional<List<Victim>> victims() {
        if (!lacking.stream().allMatch(this::mayEvictFor)) {
            return Optional.empty();
        }
        List<Holder> candidates = candidates();
        List<Holder> forQuota =
                candidates.stream().filter(holder -> holder.usesAnyOf(lacking)).toList();
        if (!view.needsRoom(choice)
                || View.fit(choice.gang(), view.rooms(leaving)).isPresent()) {
            return lacking.isEmpty() ? Optional.of(List.of()) : fewest(forQuota, gone -> true);
        }
        if (candidates.isEmpty() || !view.clusters.complete()) {
            return Optional.empty();
        }
        return view.clusters.open().stream()
                .map(cluster -> freeing(cluster, candidates, forQuota))
                .flatMap(Optional::stream)
                .min(HARM);
    }

    /** Victims on other clusters are taken only for quota that those on this one cannot free. */
    private Optional<List<Victim>> freeing(ClusterRoom cluster, List<Holder> candidates, List<Holder> forQuota) {
        Predicate<Holder> isHere = holder -> holder.cluster().equals(cluster.name());
        Predicate<List<Holder>> hasRoomWithout =
                gone -> View.fit(choice.gang(), List.of(view.room(cluster, withLeavers(gone))))
                        .isPresent();
        List<Holder> here = candidates.stream().filter(isHere).toList();
        if (here.isEmpty() || !hasRoomWithout.test(here)) {
            return Optional.empty();
        }
        List<Holder> elsewhere = forQuota.stream().filter(isHere.negate()).toList();
        return fewest(here, hasRoomWithout)
                .or(() -> elsewhere.isEmpty()
                        ? Optional.empty()
                        : fewest(
                                Stream.concat(here.stream(), elsewhere.stream()).toList(), hasRoomWithout));
    }

    /** Tries Kueue's order, and the largest first within each priority, which often takes fewer. */
    private Optional<List<Victim>> fewest(List<Holder> candidates, Predicate<List<Holder>> hasRoomWithout) {
        List<Holder> largestFirst = candidates.stream()
                .sorted(Comparator.comparingInt(Holder::priority).thenComparingDouble(holder -> -part(holder)))
                .toList();
        Supplier<Trial> trials = () -> new Trial(ledger, view.account, choice.usage(), lacking, hasRoomWithout);
        return Stream.of(candidates, largestFirst)
                .distinct()
                .map(order -> view.rules.sharesFairly()
                        ? FairVictims.choose(view, order, trials)
                        : ClassicVictims.choose(view, order, trials))
                .flatMap(Optional::stream)
                .min(HARM);
    }

    /** How much of the job's need a holder would free, counting no more than the whole of each resource. */
    private double part(Holder holder) {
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
        PreemptionRules rules = view.queue.preemption();
        if (choice.usage().get(item) <= view.account.quota(item)
                || rules.whileBorrowing().isPresent()
                || (view.rules.sharesFairly() && rules.withinCohort() != PreemptionRules.Reach.NOBODY)) {
            return true;
        }
        Ledger after = ledger.fork();
        after.add(view.queue.name(), choice.usage());
        return view.account.path().stream()
                .anyMatch(step -> step.parent() != null && !after.borrows(step, Set.of(item)));
    }

    private List<Holder> candidates() {
        PreemptionRules rules = view.queue.preemption();
        return view.account
                .root()
                .queues()
                .filter(queue -> queue.equals(view.account)
                        || ledger.borrows(queue, choice.usage().items()))
                .flatMap(queue -> view.holders.in(queue.name()).stream()
                        .filter(holder -> queue.equals(view.account)
                                ? rules.withinQueue()
                                        .allows(
                                                view.applicant.rank(),
                                                holder.standing().rank())
                                : rules.withinCohort()
                                                .allows(
                                                        view.applicant.rank(),
                                                        holder.standing().rank())
                                        && holder.usesAnyOf(
                                                lacking.isEmpty()
                                                        ? choice.usage().items()
                                                        : lacking)))
                .filter(holder ->
                        holder.standing().canBeEvicted() && !holder.key().equals(view.applicant.key()))
                .sorted(EXPENDABLE)
                .toList();
    }

    private Plan.Preempt toPlan(List<Victim> victims) {
        Ledger after = ledger.fork();
        victims.forEach(
                victim -> after.remove(victim.holder().queue(), victim.holder().usage()));
        Optional<Fit> fit = view.needsRoom(choice)
                ? View.fit(
                        choice.gang(),
                        view.rooms(
                                withLeavers(victims.stream().map(Victim::holder).toList())))
                : Optional.empty();
        Set<String> relatives = view.account.root().queues().map(Account::name).collect(Collectors.toSet());
        List<ObjectKey> awaited = leaving.stream()
                .filter(holder -> (relatives.contains(holder.queue())
                                && holder.usesAnyOf(choice.usage().items()))
                        || fit.filter(found -> found.cluster().equals(holder.cluster()))
                                .isPresent())
                .map(Holder::key)
                .toList();
        return new Plan.Preempt(choice, fit, after.borrowingFor(view.account, choice.charges()), victims, awaited);
    }

    private List<Holder> withLeavers(List<Holder> gone) {
        return Stream.concat(leaving.stream(), gone.stream()).toList();
    }
}
