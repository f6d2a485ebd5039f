package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The quota and the room as one job may use them: less what is set aside for others. Good until anything changes. */
final class View {
    final Applicant applicant;
    final QuotaQueue queue;
    final Rules rules;
    final Holders holders;
    /** Not in the order of their load: for that, see {@link #open}. */
    final Shortlist shortlist;

    final Account account;

    /** Without the job's own reservation, if it has one. */
    final Ledger ledger;

    final Map<ObjectKey, Earmarks.Earmark> earmarks;
    /** Whether running jobs may be searched for victims, which takes long where there are many. */
    final boolean seeksVictims;

    /** Empty but in the view that {@link #forStartingNow} gives. */
    final Handover handover;

    private final Map<String, List<Fit>> setAside = new HashMap<>();
    private @Nullable List<ClusterRoom> open;

    /** Every choice of flavors for the whole job, if known. A search among these notes no obstacles. */
    @Nullable
    List<Choice> choices;

    /** A cluster or a pool is avoided only in favour of one that could run the job, now or once it has room. */
    static View of(
            Applicant applicant,
            QuotaQueue queue,
            Rules rules,
            Holders holders,
            Clusters fleet,
            Earmarks all,
            boolean seeksVictims) {
        List<String> clusters = queue.checks().clusters();
        Map<ObjectKey, Earmarks.Earmark> earmarks = all.against(applicant);
        Shortlist choosy = fleet.shortlist(applicant.need(), clusters, false);
        View view = new View(applicant, queue, rules, holders, choosy, earmarks, seeksVictims, Handover.NONE);
        if (choosy.alternatives().isEmpty()
                || Planner.couldRunOn(view, choosy.alternatives().get())) {
            return view;
        }
        Shortlist lastResort = fleet.shortlist(applicant.need(), clusters, true);
        return new View(applicant, queue, rules, holders, lastResort, earmarks, seeksVictims, Handover.NONE);
    }

    private View(
            Applicant applicant,
            QuotaQueue queue,
            Rules rules,
            Holders holders,
            Shortlist shortlist,
            Map<ObjectKey, Earmarks.Earmark> earmarks,
            boolean seeksVictims,
            Handover handover) {
        this.handover = handover;
        this.seeksVictims = seeksVictims;
        this.applicant = applicant;
        this.queue = queue;
        this.rules = rules;
        this.holders = holders;
        this.shortlist = shortlist;
        this.ledger = holders.ledger().fork();
        this.account = ledger.queue(queue.name());
        this.earmarks = earmarks;
        applicant
                .reservation()
                .ifPresent(held -> ledger.remove(queue.name(), held.admission().usage()));
        earmarks.values().forEach(this::respect);
        handover.removeFrom(ledger);
    }

    /**
     * Keeps for other preemptors only what their victims have freed so far. It tells whether the job can start, and is no
     * ground for choosing victims.
     */
    View forStartingNow() {
        Handover toOthers = Handover.to(earmarks.values(), holders);
        return toOthers.isEmpty()
                ? this
                : new View(applicant, queue, rules, holders, shortlist, earmarks, false, toOthers);
    }

    /** What a preemptor has freed is its own, even if a starving job has come to hold it since. */
    View withoutHolds() {
        Map<ObjectKey, Earmarks.Earmark> ofPreemptors = new LinkedHashMap<>(earmarks);
        ofPreemptors.values().removeIf(earmark -> !earmark.preempts());
        return new View(applicant, queue, rules, holders, shortlist, ofPreemptors, seeksVictims, handover);
    }

    /** Whether other controllers' checks come between the quota for this choice and a cluster. */
    boolean awaitsChecks(Choice choice) {
        return applicant.reservation().isEmpty()
                && !queue.checks().othersFor(choice.flavors()).isEmpty();
    }

    boolean mayPreempt() {
        return queue.preemption().evictsAnyone() && applicant.need().restraint() != Restraint.NOT_AT_ALL;
    }

    /** As in Kueue, the hub's own nodes are not looked at. */
    boolean needsRoom(Choice choice) {
        return !queue.isHubLocal() && !awaitsChecks(choice);
    }

    /** The workload that must be ready before any other starts. */
    Optional<ObjectKey> blocker() {
        return holders.anyStarting().filter(any -> rules.oneAtATime());
    }

    long available(FlavorResource item) {
        return Math.max(0, balance(item));
    }

    /** Negative where more is in use or set aside than there is. */
    long balance(FlavorResource item) {
        long available = ledger.available(account, item);
        // A victim may free more than its preemptor takes, but the surplus is in use until that victim has gone.
        return handover.isEmpty()
                ? available
                : Math.min(available, holders.ledger().available(account, item));
    }

    /** The clusters that could take the job now, best first. */
    List<ClusterRoom> open() {
        if (open == null) {
            open = shortlist.bestFirst(applicant.need());
        }
        return open;
    }

    /** The room on those. */
    List<Room> rooms() {
        return rooms(ClusterRoom::forecast);
    }

    /** The same, as some other forecast has them. */
    List<Room> rooms(Function<ClusterRoom, Room> forecast) {
        List<Room> rooms = new ArrayList<>(open().size());
        for (ClusterRoom cluster : open()) {
            rooms.add(left(forecast.apply(cluster)));
        }
        return rooms;
    }

    /** What is left of a room for this job. */
    Room left(Room room) {
        List<Fit> fits = setAside.get(room.cluster());
        return shortlist.usable(fits == null ? room : handover.left(room, fits));
    }

    /** Whether every pod could land where this fit has it. */
    boolean hasRoomFor(Fit fit, Function<ClusterRoom, Room> forecast) {
        return open().stream()
                .filter(cluster -> cluster.name().equals(fit.cluster()))
                .map(cluster -> Packing.onto(new Draft(left(forecast.apply(cluster))), fit.podSets(), fit.landings()))
                .anyMatch(packing -> packing.landings().equals(fit.landings()));
    }

    /** The quota, had those left that are leaving. */
    Ledger ledgerWithoutLeavers() {
        Ledger after = ledger.fork();
        account.root()
                .queues()
                .forEach(relative -> holders.leavingIn(relative.name())
                        .forEach(holder -> after.remove(holder.queue(), holder.usage())));
        return after;
    }

    /** On nodes that exist, or else on nodes that one cluster can add. */
    static Optional<Fit> fit(Gang gang, List<Room> rooms) {
        return Fit.best(gang, rooms.stream().map(Room::existing).toList())
                .or(() -> Fit.best(gang, rooms.stream().filter(Room::canGrow).toList()));
    }

    /** Whether there is such a fit in one room. */
    static boolean fits(Gang gang, Room room) {
        return Fit.exists(gang, room) || (room.canGrow() && Fit.exists(gang, room.existing()));
    }

    /** The workloads for which something is set aside that this job could have used. */
    List<ObjectKey> rivals() {
        return earmarks.entrySet().stream()
                .filter(entry -> account.root()
                                .queues()
                                .anyMatch(other ->
                                        other.name().equals(entry.getValue().queue()))
                        || queue.checks().clusters().contains(entry.getValue().cluster()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void respect(Earmarks.Earmark earmark) {
        earmark.fit()
                .ifPresent(fit -> setAside.computeIfAbsent(fit.cluster(), first -> new ArrayList<>(1))
                        .add(fit));
        if (earmark.hasQuota() || !ledger.queue(earmark.queue()).root().equals(account.root())) {
            return;
        }
        if (earmark.preempts() || earmark.queue().equals(queue.name())) {
            ledger.add(earmark.queue(), earmark.choice().usage());
        } else {
            // Having waited gives a job no right to what other queues lend.
            ledger.addWithinQuota(
                    ledger.queue(earmark.queue()), earmark.choice().usage());
        }
    }
}
