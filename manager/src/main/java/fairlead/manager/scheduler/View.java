package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The quota and the room as one job may use them: less what is set aside for others. Good until anything changes. */
final class View {
    final Applicant applicant;
    final QuotaQueue queue;
    final Rules rules;
    final Holders holders;
    final Shortlist clusters;
    final Account account;

    /** Without the job's own reservation, if it has one. */
    final Ledger ledger;

    final Map<ObjectKey, Earmarks.Earmark> earmarks;
    private final List<Fit> setAside = new ArrayList<>();

    View(Applicant applicant, QuotaQueue queue, Rules rules, Holders holders, Clusters fleet, Earmarks all) {
        this(
                applicant,
                queue,
                rules,
                holders,
                Shortlist.of(applicant.need(), queue.checks().clusters(), fleet),
                all.against(applicant));
    }

    private View(
            Applicant applicant,
            QuotaQueue queue,
            Rules rules,
            Holders holders,
            Shortlist clusters,
            Map<ObjectKey, Earmarks.Earmark> earmarks) {
        this.applicant = applicant;
        this.queue = queue;
        this.rules = rules;
        this.holders = holders;
        this.clusters = clusters;
        this.ledger = holders.ledger().fork();
        this.account = ledger.queue(queue.name());
        this.earmarks = earmarks;
        applicant
                .reservation()
                .ifPresent(held -> ledger.remove(queue.name(), held.admission().usage()));
        earmarks.values().forEach(this::respect);
    }

    /** What a preemptor has freed is its own, even if a starving job has come to hold it since. */
    View withoutHolds() {
        Map<ObjectKey, Earmarks.Earmark> ofPreemptors = new TreeMap<>(earmarks);
        ofPreemptors.values().removeIf(earmark -> !earmark.preempts());
        return new View(applicant, queue, rules, holders, clusters, ofPreemptors);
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
        return Math.max(0, ledger.available(account, item));
    }

    /** The open clusters, best first, had these workloads left. */
    List<Room> rooms(Collection<Holder> gone) {
        return clusters.open().stream().map(cluster -> room(cluster, gone)).toList();
    }

    Room room(ClusterRoom cluster, Collection<Holder> gone) {
        Room room = cluster.without(gone);
        for (Fit fit : setAside) {
            room = fit.cluster().equals(cluster.name()) ? fit.occupy(room) : room;
        }
        return room;
    }

    /** Whether every pod could land where this fit has it, had these workloads left. */
    boolean hasRoomFor(Fit fit, Collection<Holder> gone) {
        return clusters.open().stream()
                .filter(cluster -> cluster.name().equals(fit.cluster()))
                .map(cluster -> Packing.of(fit.podSets(), room(cluster, gone).nodes(), fit.landings()))
                .anyMatch(packing -> packing.landings().equals(fit.landings()));
    }

    /** On nodes that exist, or else on nodes that one cluster can add. */
    static Optional<Fit> fit(Gang gang, List<Room> rooms) {
        return Fit.best(gang, rooms.stream().map(Room::existing).toList())
                .or(() -> Fit.best(gang, rooms.stream().filter(Room::canGrow).toList()));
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
        Usage usage = earmark.choice().usage();
        if (!earmark.preempts() && !earmark.queue().equals(queue.name())) {
            // Having waited gives a job no right to what other queues lend.
            Account owner = ledger.queue(earmark.queue());
            usage = usage.atMost(item -> Math.max(0, owner.quota(item) - ledger.used(owner, item)));
        }
        if (!earmark.hasQuota()) {
            ledger.add(earmark.queue(), usage);
        }
        earmark.fit().ifPresent(setAside::add);
    }
}
