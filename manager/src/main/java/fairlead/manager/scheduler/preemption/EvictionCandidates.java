package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.snapshot.Backfill;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.AdmittedWorkloads;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import fairlead.manager.scheduler.workload.Rank;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The admitted workloads that a preemptor's queue lets it evict for one flavor assignment, read from the index in
 * {@link AdmittedWorkloads}. Workloads that are leaving anyway count as gone, and those within their min-runtime are
 * left out. Immutable.
 */
public final class EvictionCandidates {
    /** All that decides, apart from the admitted workloads themselves, which of them are candidates. */
    public record Scope(
            Rank preemptor,
            List<QuotaNode> queues,
            Set<FlavorResource> contested,
            Optional<Instant> nextEndOfProtection,
            Optional<Backfill> ofQuotaHold,
            List<ObjectKey> holdsThatGiveWay) {}

    private final WorkloadView view;
    private final FlavorAssignment assignment;
    private final QuotaUsage quota;
    private final Set<FlavorResource> lacking = new HashSet<>();
    private final Lazy<List<QuotaNode>> queues = new Lazy<>(this::findQueues);

    public EvictionCandidates(WorkloadView view, FlavorAssignment assignment) {
        this.view = view;
        this.assignment = assignment;
        this.quota = view.quotaWithoutLeaving();
        assignment.usage().amounts().forEach((item, amount) -> {
            if (!view.workload().hasQuota() && amount > quota.available(view.quotaNode(), item)) {
                lacking.add(item);
            }
        });
    }

    /** The quota before anyone is evicted. */
    QuotaUsage quota() {
        return quota;
    }

    /** The quota that the preemptor is short of. */
    Set<FlavorResource> lacking() {
        return lacking;
    }

    public Scope scope() {
        // What is contested matters only in other queues, and it changes often.
        return new Scope(
                view.workload().rank(),
                queues(),
                areAllOwn() ? Set.of() : contested(),
                admitted().protections().nextEnd(),
                view.loans().quotaHold().flatMap(Nomination::backfill),
                view.loans().holdsThatGiveWay());
    }

    /** True if no queue has a candidate. */
    public boolean isEmpty() {
        return queues().isEmpty();
    }

    /** The queues that may have a candidate: the preemptor's own, and those that borrow what it needs. */
    private List<QuotaNode> queues() {
        return queues.get();
    }

    /** False if the preemptor would lack quota even with every candidate gone. */
    public boolean mayFreeQuota() {
        if (lacking.isEmpty()) {
            return true;
        }
        QuotaUsage without = without(quota, queues());
        return lacking.stream()
                .allMatch(item ->
                        mayEvictFor(item) && assignment.usage().get(item) <= without.available(view.quotaNode(), item));
    }

    /** False if the preemptor would not fit the cluster even with every candidate there gone. */
    public boolean mayFreeRoomOn(ClusterSnapshot cluster) {
        return Fit.existsWithOrWithoutGrowth(assignment.gang(), view.usable(cluster.withoutLeaving()))
                || (assignment.gang().hasCapacityIn(cluster.empty())
                        && new RoomCheck(view, assignment.gang(), cluster).test(on(cluster.destination())));
    }

    /** In {@link AdmittedWorkload#EVICTION_ORDER}. */
    List<AdmittedWorkload> on(Destination destination) {
        return merged(queues().stream()
                        .map(queue -> among(queue, admitted().evictableOn(queue.name(), destination)))
                        .toList())
                .toList();
    }

    /** Of each queue, the first candidate there. */
    Stream<AdmittedWorkload> firstOn(Destination destination) {
        return queues().stream()
                .flatMap(queue -> among(queue, admitted().evictableOn(queue.name(), destination)).findFirst().stream());
    }

    /** The candidates on any cluster that use quota which the preemptor lacks, in the same order. */
    Stream<AdmittedWorkload> usingLackingQuota() {
        List<Stream<AdmittedWorkload>> sources = new ArrayList<>();
        for (String flavor :
                lacking.stream().map(FlavorResource::flavor).distinct().toList()) {
            for (QuotaNode queue : queues()) {
                sources.add(among(queue, admitted().evictableUsing(queue.name(), flavor)));
            }
        }
        return merged(sources).filter(candidate -> candidate.usesAnyOf(lacking));
    }

    /** Whether all candidates are in the preemptor's own queue. */
    boolean areAllOwn() {
        return queues().stream().allMatch(this::isOwn);
    }

    boolean includes(AdmittedWorkload workload) {
        return workload.occupancy().canBeEvicted()
                && queues().stream()
                        .anyMatch(queue -> queue.name().equals(workload.queue()) && allows(queue, workload));
    }

    private Stream<AdmittedWorkload> among(QuotaNode queue, Stream<AdmittedWorkload> inOrder) {
        return inOrder.takeWhile(workload -> reaches(queue, workload.priority()))
                .filter(workload -> allows(queue, workload));
    }

    private static Stream<AdmittedWorkload> merged(List<Stream<AdmittedWorkload>> sources) {
        if (sources.size() == 1) {
            return sources.get(0);
        }
        Set<AdmittedWorkload> all = new TreeSet<>(AdmittedWorkload.EVICTION_ORDER);
        sources.forEach(source -> source.forEach(all::add));
        return all.stream();
    }

    private boolean allows(QuotaNode queue, AdmittedWorkload workload) {
        return policyFor(queue)
                        .allows(view.workload().rank(), workload.occupancy().rank())
                && admitted().protections().until(workload).isEmpty()
                && !view.loans().spares(workload)
                && (isOwn(queue) ? !workload.key().equals(view.workload().key()) : workload.usesAnyOf(contested()));
    }

    private List<QuotaNode> findQueues() {
        return view.quotaNode().root().queues().stream()
                .filter(queue -> reaches(queue, admitted().in(queue.name()).lowestPriority()))
                .filter(queue -> isOwn(queue)
                        || (quota.borrows(queue, contested()) && !isSafeByShare(queue) && !isSafeFromBorrower(queue)))
                .toList();
    }

    /** Under fair sharing, whether a sibling queue has the lower share even with all of our own candidates gone. */
    private boolean isSafeByShare(QuotaNode other) {
        QuotaNode own = view.quotaNode();
        if (!view.snapshot().config().sharesFairly() || !Objects.equals(own.parent(), other.parent())) {
            return false;
        }
        QuotaUsage admitted = quota.plus(own.name(), assignment.usage());
        return admitted.borrows(own, contested())
                && without(admitted, List.of(own)).share(own).compareTo(quota.share(other)) > 0;
    }

    /** Without fair sharing, whether we have no right to reclaim from a queue, since we would borrow whomever we evicted. */
    private boolean isSafeFromBorrower(QuotaNode other) {
        if (view.snapshot().config().sharesFairly()
                || view.queue().preemption().borrowWithinCohort().isPresent()) {
            return false;
        }
        QuotaNode own = view.quotaNode();
        Set<FlavorResource> items = assignment.usage().items();
        QuotaUsage admitted = quota.plus(own.name(), assignment.usage());
        return own.branchFrom(other).stream().allMatch(step -> admitted.borrows(step, items))
                && without(admitted, List.of(own)).borrows(own, items);
    }

    private QuotaUsage without(QuotaUsage before, List<QuotaNode> emptied) {
        QuotaUsage after = before;
        for (QuotaNode queue : emptied) {
            after = after.minus(
                    queue.name(), admitted().preemptibleUsage(queue.name(), priority -> reaches(queue, priority)));
        }
        return after;
    }

    /** A workload that is larger than its side of the tree evicts for quota only if its queue may evict to borrow. */
    private boolean mayEvictFor(FlavorResource item) {
        PreemptionPolicy policy = view.queue().preemption();
        if (assignment.usage().get(item) <= view.quotaNode().quota(item)
                || policy.borrowWithinCohort().isPresent()
                || (view.snapshot().config().sharesFairly()
                        && policy.reclaimWithinCohort() != PreemptionPolicy.Reach.NOBODY)) {
            return true;
        }
        QuotaUsage after = quota.plus(view.queue().name(), assignment.usage());
        return view.quotaNode().path().stream()
                .anyMatch(step -> step.parent() != null && !after.borrows(step, Set.of(item)));
    }

    /** What the preemptor is short of, or all that it uses if it is only short of room. */
    Set<FlavorResource> contested() {
        return lacking.isEmpty() ? assignment.usage().items() : lacking;
    }

    private boolean reaches(QuotaNode queue, long priority) {
        return policyFor(queue).mayReach(view.workload().rank().priority(), priority);
    }

    private PreemptionPolicy.Reach policyFor(QuotaNode queue) {
        PreemptionPolicy policy = view.queue().preemption();
        return isOwn(queue) ? policy.withinClusterQueue() : policy.reclaimWithinCohort();
    }

    private boolean isOwn(QuotaNode queue) {
        return queue.equals(view.quotaNode());
    }

    private AdmittedWorkloads admitted() {
        return view.snapshot().admitted();
    }
}
