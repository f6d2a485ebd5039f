package fairlead.manager.scheduler.flavors;

import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodSetTopologyRequest;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.Flavor;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Finds the flavors that a job could have, in the queue's order. It walks the pod sets and their resource groups, and
 * backs up when quota or room runs out. So a flavor is offered only if some cluster has room on its nodes.
 */
public final class FlavorAssigner {
    /** Eighteen pod sets over many flavors have more combinations than are worth trying. */
    private static final int MAX_STEPS = 2_000;

    private static final FlavorAssignment NOTHING = new FlavorAssignment(List.of(), List.of(), Gang.EMPTY, Usage.NONE);

    /**
     * The quota and the room to assume.
     *
     * @param rooms best first; empty if room is of no concern
     * @param noRoom what it means that the pods fit none of them
     */
    public record Outlook(
            ToLongFunction<FlavorResource> quota, Optional<List<NodeSnapshot>> rooms, Obstacles.Kind noRoom) {}

    public record Found(FlavorAssignment choice, Optional<Fit> fit) {}

    /** A pod set whose flavors are being chosen, with those of its first {@code groups} resource groups settled. */
    private record Partial(
            PodSet podSet,
            Resources total,
            int groups,
            Map<String, String> flavors,
            List<Integer> positions,
            Usage taken) {}

    private final WorkloadView view;
    private final ClusterQueueInfo queue;
    private final List<PodSet> podSets;
    private final Outlook outlook;
    private final Obstacles obstacles;
    private final Predicate<Found> isEnough;
    private int steps;

    private FlavorAssigner(
            WorkloadView view, List<PodSet> podSets, Outlook outlook, Obstacles obstacles, Predicate<Found> isEnough) {
        this.view = view;
        this.queue = view.queue;
        this.podSets = podSets;
        this.outlook = outlook;
        this.obstacles = obstacles;
        this.isEnough = isEnough;
    }

    /** Offers each choice in turn, until one is enough. Returns whether one was. */
    public static boolean run(
            WorkloadView view, List<PodSet> podSets, Outlook outlook, Obstacles obstacles, Predicate<Found> isEnough) {
        if (view.choices != null && podSets.equals(view.applicant.requirements().podSets())) {
            return among(view.choices, outlook, isEnough);
        }
        return new FlavorAssigner(view, podSets, outlook, obstacles, isEnough).nextPodSet(NOTHING, outlook.rooms());
    }

    /** Every choice for which the queue could ever have the quota. Empty if there are more than {@code limit}. */
    public static Optional<List<FlavorAssignment>> all(WorkloadView view, List<PodSet> podSets, int limit) {
        List<FlavorAssignment> choices = new ArrayList<>();
        Outlook ever = new Outlook(view.account::potential, Optional.empty(), Obstacles.Kind.ROOM);
        FlavorAssigner search = new FlavorAssigner(
                view, podSets, ever, new Obstacles(), found -> choices.add(found.choice()) && choices.size() > limit);
        return search.nextPodSet(NOTHING, ever.rooms()) || search.steps > MAX_STEPS
                ? Optional.empty()
                : Optional.of(choices);
    }

    private static boolean among(List<FlavorAssignment> choices, Outlook outlook, Predicate<Found> isEnough) {
        for (FlavorAssignment choice : choices) {
            if (choice.usage().isWithin(outlook.quota())) {
                Optional<Fit> fit = outlook.rooms().flatMap(rooms -> Fit.best(choice.gang(), rooms));
                if ((fit.isPresent() || outlook.rooms().isEmpty()) && isEnough.test(new Found(choice, fit))) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean nextPodSet(FlavorAssignment sofar, Optional<List<NodeSnapshot>> rooms) {
        int done = sofar.charges().size();
        if (done == podSets.size()) {
            Optional<Fit> fit = rooms.flatMap(all -> Fit.best(sofar.gang(), all));
            return (rooms.isPresent() && fit.isEmpty())
                    ? noRoom(sofar, rooms.get())
                    : isEnough.test(new Found(sofar, fit));
        }
        Optional<List<NodeSnapshot>> left = rooms;
        if (done > 0 && rooms.isPresent()) {
            left = Optional.of(rooms.get().stream()
                    .filter(room -> Fit.exists(sofar.gang(), room))
                    .toList());
            if (left.get().isEmpty()) {
                return noRoom(sofar, rooms.get());
            }
        }
        PodSet podSet = podSets.get(done);
        return nextGroup(
                sofar,
                left,
                new Partial(
                        podSet,
                        queue.charge(podSet, view.rules.pricing()),
                        0,
                        Map.of(),
                        sofar.positions(),
                        sofar.usage()));
    }

    private boolean nextGroup(FlavorAssignment sofar, Optional<List<NodeSnapshot>> rooms, Partial partial) {
        PodSet podSet = partial.podSet();
        if (partial.groups() == queue.resourceGroups().size()) {
            Admission.Charge charge =
                    new Admission.Charge(podSet.name(), podSet.count(), partial.flavors(), partial.total(), Map.of());
            List<String> levels = queue.levelsOf(charge.flavorNames());
            return offersItsLevel(podSet, levels)
                    && nextPodSet(
                            new FlavorAssignment(
                                    partial.positions(),
                                    append(sofar.charges(), charge),
                                    sofar.gang().and(podSet, levels),
                                    partial.taken()),
                            rooms);
        }
        ClusterQueueInfo.ResourceGroup group = queue.resourceGroups().get(partial.groups());
        Resources need = partial.total().only(group.resources());
        if (need.equals(Resources.NONE)) {
            return nextGroup(
                    sofar,
                    rooms,
                    new Partial(
                            podSet,
                            partial.total(),
                            partial.groups() + 1,
                            partial.flavors(),
                            partial.positions(),
                            partial.taken()));
        }
        for (int position = 0; position < group.flavors().size() && ++steps <= MAX_STEPS; position++) {
            Flavor flavor = group.flavors().get(position);
            Usage taken = partial.taken().plus(Usage.of(flavor.name(), need));
            if (suits(flavor, group, podSet) && affords(flavor, need.names(), taken)) {
                Map<String, String> chosen = new TreeMap<>(partial.flavors());
                need.names().forEach(resource -> chosen.put(resource, flavor.name()));
                PodSet flavored = podSet.withShape(flavor.applyTo(podSet.shape()));
                if (nextGroup(
                        sofar,
                        rooms,
                        new Partial(
                                flavored,
                                partial.total(),
                                partial.groups() + 1,
                                chosen,
                                append(partial.positions(), position),
                                taken))) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean noRoom(FlavorAssignment sofar, List<NodeSnapshot> rooms) {
        obstacles.noteNoRoom(outlook.noRoom(), sofar.gang(), rooms);
        return false;
    }

    private boolean suits(Flavor flavor, ClusterQueueInfo.ResourceGroup group, PodSet podSet) {
        // As in Kueue, a flavor with a Topology is kept for those who ask, unless there is no other.
        boolean keptForOthers = podSet.topologyRequest().mode() == PodSetTopologyRequest.Mode.NONE
                && !flavor.levels().isEmpty()
                && group.flavors().stream().anyMatch(other -> other.levels().isEmpty());
        return unless(
                podSet,
                keptForOthers
                        ? Optional.of("flavor %s is only for pods that ask for a topology".formatted(flavor.name()))
                        : flavor.objectionTo(podSet.shape()));
    }

    private boolean offersItsLevel(PodSet podSet, List<String> levels) {
        PodSetTopologyRequest closeness = podSet.topologyRequest();
        if (closeness.mode() == PodSetTopologyRequest.Mode.REQUIRED && queue.isHubLocal()) {
            return unless(
                    podSet, Optional.of("the pods require a topology, which only a queue that dispatches can give"));
        }
        boolean offered = closeness.level().isEmpty() || levels.contains(closeness.level()) || podSet.count() == 0;
        return offered
                || unless(
                        podSet,
                        Optional.of("the pods ask for topology level %s, which no flavor's Topology has"
                                .formatted(closeness.level())));
    }

    private boolean unless(PodSet podSet, Optional<String> objection) {
        String which = podSets.size() > 1 ? "for pod set %s, ".formatted(podSet.name()) : "";
        objection.ifPresent(text -> obstacles.note(Obstacles.Kind.FLAVOR, () -> which + text));
        return objection.isEmpty();
    }

    /** What is taken includes the part of the job's earlier pod sets. */
    private boolean affords(Flavor flavor, Set<String> resources, Usage taken) {
        return within(flavor, resources, taken, view.account::potential, Obstacles.Kind.NEVER_QUOTA, "in all")
                && within(flavor, resources, taken, outlook.quota(), Obstacles.Kind.QUOTA, "unused");
    }

    private boolean within(
            Flavor flavor,
            Set<String> resources,
            Usage taken,
            ToLongFunction<FlavorResource> quota,
            Obstacles.Kind kind,
            String word) {
        for (String resource : resources) {
            FlavorResource item = new FlavorResource(flavor.name(), resource);
            // A need that has stopped at the largest long is larger than any quota.
            long limit = Math.min(quota.applyAsLong(item), Long.MAX_VALUE - 1);
            if (taken.get(item) > limit) {
                obstacles.note(
                        kind,
                        () -> "the job needs %s %s, and flavor %s of ClusterQueue %s has %s %s%s"
                                .formatted(
                                        Quantities.format(resource, taken.get(item)),
                                        resource,
                                        flavor.name(),
                                        queue.name(),
                                        Quantities.format(resource, limit),
                                        word,
                                        view.account.parent() == null ? "" : ", with what it may borrow"));
                return false;
            }
        }
        return true;
    }

    private static <T> List<T> append(List<T> list, T item) {
        List<T> longer = new ArrayList<>(list);
        longer.add(item);
        return List.copyOf(longer);
    }
}
