package fairlead.manager.scheduler.placement;

import fairlead.api.Problem;
import fairlead.api.nodes.PodSet;
import fairlead.manager.scheduler.flavors.FlavorAssigner;
import fairlead.manager.scheduler.flavors.Obstacles;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.preemption.Preemptor;
import fairlead.manager.scheduler.preemption.Victim;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Decides for one job: flavors, cluster and victims together. It changes nothing. */
public final class Planner {
    /** Each takes a simulation for every cluster. */
    private static final int MAX_CHOICES_TO_PREEMPT_FOR = 16;

    private final WorkloadView view;
    private final List<PodSet> podSets;
    private final ClusterQueueInfo.Fungibility fungibility;
    private final Obstacles obstacles = new Obstacles();
    private Plan.@Nullable Viable best;
    private int simulated;

    private Planner(WorkloadView view, List<PodSet> podSets) {
        this.view = view;
        this.podSets = podSets;
        this.fungibility = view.queue.fungibility();
    }

    /** {@code freed} is what the job has evicted others for already, if anything. */
    public static Plan plan(WorkloadView view, Optional<Nominations.Nomination> freed) {
        if (freed.isEmpty()) {
            return afresh(view);
        }
        WorkloadView now = view.forStartingNow();
        Plan plan = afresh(now);
        if (plan instanceof Plan.Start) {
            return plan;
        }
        // While what its victims are freeing is still enough, nobody else is evicted.
        FlavorAssignment choice = freed.get().choice();
        List<PodSet> podSets = choice.gang().podSets();
        // A preemptor stays on its nodes. If it chose anew in every round, it and others would keep displacing each
        // other.
        return new Planner(now.withoutHolds(), podSets)
                .startAsPlanned(choice, freed.get().fit())
                .or(() -> Preemptor.awaiting(view.withoutHolds(), freed.get()))
                .or(() -> new Planner(view, podSets).withoutNewVictims(choice))
                .orElseGet(() -> now.handover.isEmpty() ? plan : afresh(view));
    }

    private static Plan afresh(WorkloadView view) {
        Claim.Requirements need = view.applicant.requirements();
        if (view.applicant.reservation().isPresent()) {
            return new Planner(view, need.podSets()).findCluster();
        }
        Plan whole = new Planner(view, need.podSets()).findAll();
        return whole instanceof Plan.Wait && need.minCount().isPresent()
                ? largestPart(view, need.minCount().getAsInt())
                : whole;
    }

    /** The choice that a job with a reservation has made already. */
    public static Optional<FlavorAssignment> reservedChoice(WorkloadView view) {
        return view.applicant.reservation().map(Claim.Reserved::admission).map(admission -> {
            Map<String, List<String>> levels = new HashMap<>();
            admission
                    .charges()
                    .forEach(charge -> levels.put(charge.podSet(), view.queue.levelsOf(charge.flavorNames())));
            return new FlavorAssignment(
                    List.of(),
                    admission.charges(),
                    new Gang(view.applicant.requirements().podSets(), levels),
                    admission.usage());
        });
    }

    /** Whether the job would fit one of these clusters with every node empty, in a flavor that its queue can give it. */
    public static boolean couldRunOn(WorkloadView view, List<ClusterSnapshot> clusters) {
        List<NodeSnapshot> rooms = clusters.stream()
                .map(cluster -> view.shortlist.usable(cluster.empty()))
                .toList();
        Predicate<FlavorAssignment> fits = choice -> rooms.stream().anyMatch(room -> Fit.exists(choice.gang(), room));
        return reservedChoice(view)
                .map(fits::test)
                .orElseGet(() -> FlavorAssigner.run(
                        view,
                        smallest(view.applicant.requirements()),
                        new FlavorAssigner.Outlook(view.account::potential, Optional.empty(), Obstacles.Kind.ROOM),
                        new Obstacles(),
                        found -> fits.test(found.choice())));
    }

    /** The job at the smallest size that it accepts. */
    public static List<PodSet> smallest(Claim.Requirements need) {
        return need.minCount().isPresent() ? resized(need, need.minCount().getAsInt()) : need.podSets();
    }

    /** Partial admission. What fits at one size fits at every smaller one, so the largest is found by halving. */
    private static Plan largestPart(WorkloadView view, int minCount) {
        Claim.Requirements need = view.applicant.requirements();
        Plan found = new Planner(view, resized(need, minCount)).findAll();
        int fits = minCount;
        int tooMany = need.podSets().get(0).count();
        while (found instanceof Plan.Viable && tooMany - fits > 1) {
            int count = fits + (tooMany - fits) / 2;
            Plan plan = new Planner(view, resized(need, count)).findAll();
            if (plan instanceof Plan.Viable) {
                found = plan;
                fits = count;
            } else {
                tooMany = count;
            }
        }
        return found;
    }

    private static List<PodSet> resized(Claim.Requirements need, int count) {
        List<PodSet> podSets = new ArrayList<>(need.podSets());
        podSets.set(0, podSets.get(0).withCount(count));
        return podSets;
    }

    private Optional<Plan> startAsPlanned(FlavorAssignment choice, Optional<Fit> fit) {
        return hasQuota(choice) && fit.stream().allMatch(same -> view.hasRoomFor(same, ClusterSnapshot::forecast))
                ? Optional.of(start(choice, fit))
                : Optional.empty();
    }

    private Optional<Plan> withoutNewVictims(FlavorAssignment choice) {
        if (startsUnaided(choice)) {
            return Optional.of(start(choice, WorkloadView.fit(choice.gang(), view.rooms())));
        }
        return Preemptor.plan(view, choice)
                .filter(plan -> plan.victims().isEmpty())
                .map(Plan.class::cast);
    }

    private Plan findCluster() {
        FlavorAssignment choice = reservedChoice(view).orElseThrow();
        List<NodeSnapshot> rooms = view.rooms();
        Optional<Fit> fit = WorkloadView.fit(choice.gang(), rooms);
        if (fit.isPresent() || view.queue.isHubLocal()) {
            return start(choice, fit);
        }
        List<NodeSnapshot> ever =
                view.shortlist.possible().stream().map(ClusterSnapshot::empty).toList();
        if (!ever.isEmpty() && Fit.best(choice.gang(), ever).isEmpty()) {
            obstacles.noteNoRoom(Obstacles.Kind.NEVER_ROOM, choice.gang(), ever);
            return new Plan.Wait(() -> obstacles.explain(view), true);
        }
        obstacles.noteNoRoom(Obstacles.Kind.ROOM, choice.gang(), rooms);
        return Preemptor.plan(view, choice)
                .map(Plan.class::cast)
                .orElseGet(() -> new Plan.Wait(() -> obstacles.explain(view), false));
    }

    private Plan findAll() {
        Optional<String> uncovered = podSets.stream()
                .flatMap(podSet -> view.queue.charge(podSet, view.rules.pricing()).names().stream())
                .filter(resource -> !view.queue.covers(resource))
                .findFirst();
        if (uncovered.isPresent()) {
            String text = "ClusterQueue %s has no quota for %s. Add it to a resource group, or use another queue.";
            return new Plan.Wait(
                    new Problem("NoMatchingFlavor", text.formatted(view.queue.name(), uncovered.get())), true);
        }
        findUnused();
        if (best == null) {
            Obstacles lasting = new Obstacles();
            List<ClusterSnapshot> possible = view.shortlist.possible();
            FlavorAssigner.Outlook ever = new FlavorAssigner.Outlook(
                    view.account::potential,
                    possible.isEmpty() ? Optional.empty() : emptied(possible),
                    Obstacles.Kind.NEVER_ROOM);
            if (!FlavorAssigner.run(view, podSets, ever, lasting, found -> true)) {
                return new Plan.Wait(() -> lasting.explain(view), true);
            }
        }
        if (view.mayPreempt() && couldPreemptingBeBetter()) {
            FlavorAssigner.run(
                    view,
                    podSets,
                    outlook(view.account::potential, emptied(view.open())),
                    new Obstacles(),
                    this::tryPreempting);
        }
        return best != null ? best : new Plan.Wait(() -> obstacles.explain(view), false);
    }

    /** Room that exists comes before room that a cluster must grow for, whatever the flavor. */
    private void findUnused() {
        List<NodeSnapshot> rooms = view.rooms();
        boolean canGrow = rooms.stream().anyMatch(NodeSnapshot::canGrow);
        List<NodeSnapshot> existing =
                canGrow ? rooms.stream().map(NodeSnapshot::existing).toList() : rooms;
        FlavorAssigner.run(
                view,
                podSets,
                outlook(view::available, Optional.of(existing)),
                canGrow ? new Obstacles() : obstacles,
                this::tryStarting);
        if (best == null && canGrow) {
            FlavorAssigner.run(
                    view, podSets, outlook(view::available, Optional.of(rooms)), obstacles, this::tryStarting);
        }
        if (best == null && hasOtherChecks()) {
            // Quota comes first here, and the checks may well be what brings the room.
            FlavorAssigner.run(
                    view,
                    podSets,
                    outlook(view::available, emptied(view.open())),
                    new Obstacles(),
                    found -> view.awaitsChecks(found.choice()) && tryStarting(found));
        }
    }

    private boolean tryStarting(FlavorAssigner.Found found) {
        return consider(start(found.choice(), found.fit()));
    }

    private Plan.Start start(FlavorAssignment choice, Optional<Fit> fit) {
        return new Plan.Start(
                choice,
                fit.filter(any -> view.needsRoom(choice)),
                view.ledger.borrowingFor(view.account, choice.charges()),
                view.awaitsChecks(choice));
    }

    private boolean couldPreemptingBeBetter() {
        return best == null
                || fungibility.settlesForPreempting()
                || (fungibility.prefersPreempting() && best.borrowing() > 0);
    }

    private boolean tryPreempting(FlavorAssigner.Found found) {
        FlavorAssignment choice = found.choice();
        if (best != null && settlesFor(best) && !best.choice().comesAfter(choice)) {
            return true;
        }
        return !startsUnaided(choice)
                && (++simulated > MAX_CHOICES_TO_PREEMPT_FOR
                        || Preemptor.plan(view, choice).filter(this::consider).isPresent());
    }

    private boolean hasQuota(FlavorAssignment choice) {
        return view.applicant.reservation().isPresent() || choice.usage().isWithin(view::available);
    }

    private boolean startsUnaided(FlavorAssignment choice) {
        return hasQuota(choice)
                && (!view.needsRoom(choice)
                        || WorkloadView.fit(choice.gang(), view.rooms()).isPresent());
    }

    /** Keeps the plan if it is the best so far, and returns whether the search may stop. */
    private boolean consider(Plan.Viable plan) {
        boolean enough = settlesFor(plan);
        if (best == null || enough || (!settlesFor(best) && preference().compare(plan, best) < 0)) {
            best = plan;
        }
        return enough;
    }

    private boolean settlesFor(Plan.Viable plan) {
        return (plan.borrowing() == 0 || fungibility.settlesForBorrowing())
                && (plan instanceof Plan.Start || fungibility.settlesForPreempting());
    }

    private Comparator<Plan.Viable> preference() {
        Comparator<Plan.Viable> byHarm = Comparator.comparingInt(Planner::harm);
        Comparator<Plan.Viable> byBorrowing = Comparator.comparingInt(Plan.Viable::borrowing);
        return fungibility.prefersPreempting() ? byBorrowing.thenComparing(byHarm) : byHarm.thenComparing(byBorrowing);
    }

    /** Starting now is better than waiting for leavers, that than reclaiming, and that than evicting one's own. */
    private static int harm(Plan.Viable plan) {
        if (!(plan instanceof Plan.Preempt preempt)) {
            return 0;
        }
        return preempt.victims().stream()
                .mapToInt(victim -> victim.reason() == Victim.Reason.IN_QUEUE ? 3 : 2)
                .max()
                .orElse(1);
    }

    private FlavorAssigner.Outlook outlook(ToLongFunction<FlavorResource> quota, Optional<List<NodeSnapshot>> rooms) {
        return new FlavorAssigner.Outlook(quota, rooms.filter(any -> !view.queue.isHubLocal()), Obstacles.Kind.ROOM);
    }

    /** A check may add tolerations, so until it has spoken no taint rules a node out. */
    private Optional<List<NodeSnapshot>> emptied(List<ClusterSnapshot> clusters) {
        return Optional.of(clusters.stream()
                .map(ClusterSnapshot::empty)
                .map(room -> hasOtherChecks() ? room.untainted() : room)
                .toList());
    }

    private boolean hasOtherChecks() {
        return !view.queue.checks().others().isEmpty();
    }
}
