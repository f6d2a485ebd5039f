package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.nodes.Packing;
import fairlead.manager.scheduler.placement.Planner;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.workload.AdmittedWorkloads;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The quota and the room as one job may use them: less what is set aside for others. Good until anything changes. */
public final class WorkloadView {
    public final PendingWorkload applicant;
    public final ClusterQueueInfo queue;
    public final SchedulerConfig rules;
    public final AdmittedWorkloads holders;
    /** Not in the order of their load: for that, see {@link #open}. */
    public final CandidateClusters shortlist;

    public final QuotaNode account;

    /** Without the job's own reservation, if it has one. */
    public final QuotaUsage ledger;

    public final Map<ObjectKey, Nominations.Nomination> earmarks;
    /** Whether running jobs may be searched for victims, which takes long where there are many. */
    public final boolean seeksVictims;

    /** Empty but in the view that {@link #forStartingNow} gives. */
    public final OthersVictims handover;

    private final Map<String, List<Fit>> setAside = new HashMap<>();
    private @Nullable List<ClusterSnapshot> open;

    /** Every choice of flavors for the whole job, if known. A search among these notes no obstacles. */
    public @Nullable List<FlavorAssignment> choices;

    /** A cluster or a pool is avoided only in favour of one that could run the job, now or once it has room. */
    public static WorkloadView of(
            PendingWorkload applicant,
            ClusterQueueInfo queue,
            SchedulerConfig rules,
            AdmittedWorkloads holders,
            FleetSnapshot fleet,
            Nominations all,
            boolean seeksVictims) {
        List<String> clusters = queue.checks().clusters();
        Map<ObjectKey, Nominations.Nomination> earmarks = all.against(applicant);
        CandidateClusters choosy = fleet.shortlist(applicant.requirements(), clusters, false);
        WorkloadView view =
                new WorkloadView(applicant, queue, rules, holders, choosy, earmarks, seeksVictims, OthersVictims.NONE);
        if (choosy.alternatives().isEmpty()
                || Planner.couldRunOn(view, choosy.alternatives().get())) {
            return view;
        }
        CandidateClusters lastResort = fleet.shortlist(applicant.requirements(), clusters, true);
        return new WorkloadView(
                applicant, queue, rules, holders, lastResort, earmarks, seeksVictims, OthersVictims.NONE);
    }

    private WorkloadView(
            PendingWorkload applicant,
            ClusterQueueInfo queue,
            SchedulerConfig rules,
            AdmittedWorkloads holders,
            CandidateClusters shortlist,
            Map<ObjectKey, Nominations.Nomination> earmarks,
            boolean seeksVictims,
            OthersVictims handover) {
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
    public WorkloadView forStartingNow() {
        OthersVictims toOthers = OthersVictims.to(earmarks.values(), holders);
        return toOthers.isEmpty()
                ? this
                : new WorkloadView(applicant, queue, rules, holders, shortlist, earmarks, false, toOthers);
    }

    /** What a preemptor has freed is its own, even if a starving job has come to hold it since. */
    public WorkloadView withoutHolds() {
        Map<ObjectKey, Nominations.Nomination> ofPreemptors = new LinkedHashMap<>(earmarks);
        ofPreemptors.values().removeIf(earmark -> !earmark.preempts());
        return new WorkloadView(applicant, queue, rules, holders, shortlist, ofPreemptors, seeksVictims, handover);
    }

    /** Whether other controllers' checks come between the quota for this choice and a cluster. */
    public boolean awaitsChecks(FlavorAssignment choice) {
        return applicant.reservation().isEmpty()
                && !queue.checks().othersFor(choice.flavors()).isEmpty();
    }

    public boolean mayPreempt() {
        return queue.preemption().evictsAnyone() && applicant.requirements().restraint() != PreemptionLimit.NOT_AT_ALL;
    }

    /** As in Kueue, the hub's own nodes are not looked at. */
    public boolean needsRoom(FlavorAssignment choice) {
        return !queue.isHubLocal() && !awaitsChecks(choice);
    }

    /** The workload that must be ready before any other starts. */
    public Optional<ObjectKey> blocker() {
        return holders.anyStarting().filter(any -> rules.blockAdmission());
    }

    public long available(FlavorResource item) {
        return Math.max(0, balance(item));
    }

    /** Negative where more is in use or set aside than there is. */
    public long balance(FlavorResource item) {
        long available = ledger.available(account, item);
        // A victim may free more than its preemptor takes, but the surplus is in use until that victim has gone.
        return handover.isEmpty()
                ? available
                : Math.min(available, holders.ledger().available(account, item));
    }

    /** The clusters that could take the job now, best first. */
    public List<ClusterSnapshot> open() {
        if (open == null) {
            open = shortlist.bestFirst(applicant.requirements());
        }
        return open;
    }

    /** The room on those. */
    public List<NodeSnapshot> rooms() {
        return rooms(ClusterSnapshot::forecast);
    }

    /** The same, as some other forecast has them. */
    public List<NodeSnapshot> rooms(Function<ClusterSnapshot, NodeSnapshot> forecast) {
        List<NodeSnapshot> rooms = new ArrayList<>(open().size());
        for (ClusterSnapshot cluster : open()) {
            rooms.add(left(forecast.apply(cluster)));
        }
        return rooms;
    }

    /** What is left of a room for this job. */
    public NodeSnapshot left(NodeSnapshot room) {
        List<Fit> fits = setAside.get(room.cluster());
        return shortlist.usable(fits == null ? room : handover.left(room, fits));
    }

    /** Whether every pod could land where this fit has it. */
    public boolean hasRoomFor(Fit fit, Function<ClusterSnapshot, NodeSnapshot> forecast) {
        return open().stream()
                .filter(cluster -> cluster.name().equals(fit.cluster()))
                .map(cluster -> Packing.onto(new NodeDraft(left(forecast.apply(cluster))), fit.podSets(), fit.nodes()))
                .anyMatch(packing -> packing.nodes().equals(fit.nodes()));
    }

    /** The quota, had those left that are leaving. */
    public QuotaUsage ledgerWithoutLeavers() {
        QuotaUsage after = ledger.fork();
        account.root()
                .queues()
                .forEach(relative -> holders.leavingIn(relative.name())
                        .forEach(holder -> after.remove(holder.queue(), holder.usage())));
        return after;
    }

    /** On nodes that exist, or else on nodes that one cluster can add. */
    public static Optional<Fit> fit(Gang gang, List<NodeSnapshot> rooms) {
        return Fit.best(gang, rooms.stream().map(NodeSnapshot::existing).toList())
                .or(() -> Fit.best(
                        gang, rooms.stream().filter(NodeSnapshot::canGrow).toList()));
    }

    /** Whether there is such a fit in one room. */
    public static boolean fits(Gang gang, NodeSnapshot room) {
        return Fit.exists(gang, room) || (room.canGrow() && Fit.exists(gang, room.existing()));
    }

    /** The workloads for which something is set aside that this job could have used. */
    public List<ObjectKey> rivals() {
        return earmarks.entrySet().stream()
                .filter(entry -> account.root()
                                .queues()
                                .anyMatch(other ->
                                        other.name().equals(entry.getValue().queue()))
                        || queue.checks().clusters().contains(entry.getValue().cluster()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void respect(Nominations.Nomination earmark) {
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
