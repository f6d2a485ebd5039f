package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.nodes.PodSet;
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
final class Planner {
    /** Each takes a simulation for every cluster. */
    private static final int MAX_CHOICES_TO_PREEMPT_FOR = 16;

    private final View view;
    private final List<PodSet> podSets;
    private final QuotaQueue.Fungibility fungibility;
    private final Obstacles obstacles = new Obstacles();
    private Plan.@Nullable Viable best;
    private int simulated;

    private Planner(View view, List<PodSet> podSets) {
        this.view = view;
        this.podSets = podSets;
        this.fungibility = view.queue.fungibility();
    }

    /** {@code freed} is what the job has evicted others for already, if anything. */
    static Plan plan(View view, Optional<Earmarks.Earmark> freed) {
        if (freed.isEmpty()) {
            return afresh(view);
        }
        View now = view.forStartingNow();
        Plan plan = afresh(now);
        if (plan instanceof Plan.Start) {
            return plan;
        }
        // While what its victims are freeing is still enough, nobody else is evicted.
        Choice choice = freed.get().choice();
        List<PodSet> podSets = choice.gang().podSets();
        // A preemptor stays on its nodes. If it chose anew in every round, it and others would keep displacing each
        // other.
        return new Planner(now.withoutHolds(), podSets)
                .startAsPlanned(choice, freed.get().fit())
                .or(() -> Preemption.awaiting(view.withoutHolds(), freed.get()))
                .or(() -> new Planner(view, podSets).withoutNewVictims(choice))
                .orElseGet(() -> now.handover.isEmpty() ? plan : afresh(view));
    }

    private static Plan afresh(View view) {
        Claim.Need need = view.applicant.need();
        if (view.applicant.reservation().isPresent()) {
            return new Planner(view, need.podSets()).findCluster();
        }
        Plan whole = new Planner(view, need.podSets()).findAll();
        return whole instanceof Plan.Wait && need.minCount().isPresent()
                ? largestPart(view, need.minCount().getAsInt())
                : whole;
    }

    /** The choice that a job with a reservation has made already. */
    static Optional<Choice> reservedChoice(View view) {
        return view.applicant.reservation().map(Claim.Holding::admission).map(admission -> {
            Map<String, List<String>> levels = new HashMap<>();
            admission
                    .charges()
                    .forEach(charge -> levels.put(charge.podSet(), view.queue.levelsOf(charge.flavorNames())));
            return new Choice(
                    List.of(),
                    admission.charges(),
                    new Gang(view.applicant.need().podSets(), levels),
                    admission.usage());
        });
    }

    /** Whether the job would fit one of these clusters with every node empty, in a flavor that its queue can give it. */
    static boolean couldRunOn(View view, List<ClusterRoom> clusters) {
        List<Room> rooms = clusters.stream()
                .map(cluster -> view.shortlist.usable(cluster.empty()))
                .toList();
        Predicate<Choice> fits = choice -> rooms.stream().anyMatch(room -> Fit.exists(choice.gang(), room));
        return reservedChoice(view)
                .map(fits::test)
                .orElseGet(() -> FlavorSearch.run(
                        view,
                        smallest(view.applicant.need()),
                        new FlavorSearch.Outlook(view.account::potential, Optional.empty(), Obstacles.Kind.ROOM),
                        new Obstacles(),
                        found -> fits.test(found.choice())));
    }

    /** The job at the smallest size that it accepts. */
    static List<PodSet> smallest(Claim.Need need) {
        return need.minCount().isPresent() ? resized(need, need.minCount().getAsInt()) : need.podSets();
    }

    /** Partial admission. What fits at one size fits at every smaller one, so the largest is found by halving. */
    private static Plan largestPart(View view, int minCount) {
        Claim.Need need = view.applicant.need();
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

    private static List<PodSet> resized(Claim.Need need, int count) {
        List<PodSet> podSets = new ArrayList<>(need.podSets());
        podSets.set(0, podSets.get(0).withCount(count));
        return podSets;
    }

    private Optional<Plan> startAsPlanned(Choice choice, Optional<Fit> fit) {
        return hasQuota(choice) && fit.stream().allMatch(same -> view.hasRoomFor(same, ClusterRoom::forecast))
                ? Optional.of(start(choice, fit))
                : Optional.empty();
    }

    private Optional<Plan> withoutNewVictims(Choice choice) {
        if (startsUnaided(choice)) {
            return Optional.of(start(choice, View.fit(choice.gang(), view.rooms())));
        }
        return Preemption.plan(view, choice)
                .filter(plan -> plan.victims().isEmpty())
                .map(Plan.class::cast);
    }

    private Plan findCluster() {
        Choice choice = reservedChoice(view).orElseThrow();
        List<Room> rooms = view.rooms();
        Optional<Fit> fit = View.fit(choice.gang(), rooms);
        if (fit.isPresent() || view.queue.isHubLocal()) {
            return start(choice, fit);
        }
        List<Room> ever =
                view.shortlist.possible().stream().map(ClusterRoom::empty).toList();
        if (!ever.isEmpty() && Fit.best(choice.gang(), ever).isEmpty()) {
            obstacles.noteNoRoom(Obstacles.Kind.NEVER_ROOM, choice.gang(), ever);
            return new Plan.Wait(() -> obstacles.explain(view), true);
        }
        obstacles.noteNoRoom(Obstacles.Kind.ROOM, choice.gang(), rooms);
        return Preemption.plan(view, choice)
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
            List<ClusterRoom> possible = view.shortlist.possible();
            FlavorSearch.Outlook ever = new FlavorSearch.Outlook(
                    view.account::potential,
                    possible.isEmpty() ? Optional.empty() : emptied(possible),
                    Obstacles.Kind.NEVER_ROOM);
            if (!FlavorSearch.run(view, podSets, ever, lasting, found -> true)) {
                return new Plan.Wait(() -> lasting.explain(view), true);
            }
        }
        if (view.mayPreempt() && couldPreemptingBeBetter()) {
            FlavorSearch.run(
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
        List<Room> rooms = view.rooms();
        boolean canGrow = rooms.stream().anyMatch(Room::canGrow);
        List<Room> existing = canGrow ? rooms.stream().map(Room::existing).toList() : rooms;
        FlavorSearch.run(
                view,
                podSets,
                outlook(view::available, Optional.of(existing)),
                canGrow ? new Obstacles() : obstacles,
                this::tryStarting);
        if (best == null && canGrow) {
            FlavorSearch.run(view, podSets, outlook(view::available, Optional.of(rooms)), obstacles, this::tryStarting);
        }
        if (best == null && hasOtherChecks()) {
            // Quota comes first here, and the checks may well be what brings the room.
            FlavorSearch.run(
                    view,
                    podSets,
                    outlook(view::available, emptied(view.open())),
                    new Obstacles(),
                    found -> view.awaitsChecks(found.choice()) && tryStarting(found));
        }
    }

    private boolean tryStarting(FlavorSearch.Found found) {
        return consider(start(found.choice(), found.fit()));
    }

    private Plan.Start start(Choice choice, Optional<Fit> fit) {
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

    private boolean tryPreempting(FlavorSearch.Found found) {
        Choice choice = found.choice();
        if (best != null && settlesFor(best) && !best.choice().comesAfter(choice)) {
            return true;
        }
        return !startsUnaided(choice)
                && (++simulated > MAX_CHOICES_TO_PREEMPT_FOR
                        || Preemption.plan(view, choice).filter(this::consider).isPresent());
    }

    private boolean hasQuota(Choice choice) {
        return view.applicant.reservation().isPresent() || choice.usage().isWithin(view::available);
    }

    private boolean startsUnaided(Choice choice) {
        return hasQuota(choice)
                && (!view.needsRoom(choice)
                        || View.fit(choice.gang(), view.rooms()).isPresent());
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
                .mapToInt(victim -> victim.ground() == Victim.Ground.IN_QUEUE ? 3 : 2)
                .max()
                .orElse(1);
    }

    private FlavorSearch.Outlook outlook(ToLongFunction<FlavorResource> quota, Optional<List<Room>> rooms) {
        return new FlavorSearch.Outlook(quota, rooms.filter(any -> !view.queue.isHubLocal()), Obstacles.Kind.ROOM);
    }

    /** A check may add tolerations, so until it has spoken no taint rules a node out. */
    private Optional<List<Room>> emptied(List<ClusterRoom> clusters) {
        return Optional.of(clusters.stream()
                .map(ClusterRoom::empty)
                .map(room -> hasOtherChecks() ? room.untainted() : room)
                .toList());
    }

    private boolean hasOtherChecks() {
        return !view.queue.checks().others().isEmpty();
    }
}
