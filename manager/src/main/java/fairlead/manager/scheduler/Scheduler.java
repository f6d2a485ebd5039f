package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.manager.scheduler.explain.Explainer;
import fairlead.manager.scheduler.explain.FitReport;
import fairlead.manager.scheduler.explain.WaitReasons;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeTotals;
import fairlead.manager.scheduler.placement.NoFitCache;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.placement.Planner;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.PendingQueues;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.AdmittedWorkloads;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The global queue, the quota in use and the room on every cluster, updated by deltas. The same updates always
 * give the same decisions. Not thread-safe.
 */
public final class Scheduler {
    public record Decision(ObjectKey workload, Placement placement) {}

    private final SchedulerConfig rules;
    private final FleetSnapshot clusters = new FleetSnapshot();
    private final AdmittedWorkloads holders = new AdmittedWorkloads();
    private final Nominations earmarks = new Nominations(clusters::loosen);
    private final NoFitCache vacancies = new NoFitCache(clusters, earmarks);
    private final Map<ObjectKey, Claim> claims = new HashMap<>();
    private final PendingQueues lines = new PendingQueues(earmarks);
    /** The jobs that have their quota, and wait for a cluster. */
    private final NavigableSet<PendingWorkload> cleared = new TreeSet<>();
    /** Why jobs wait, as far as that has been worked out since the last change. Peers share the entry of their first. */
    private Map<ObjectKey, Optional<Problem>> reasons = new HashMap<>();
    /** What was set aside for each job just dispatched. It gets that back if the admission is not stored after all. */
    private final Map<ObjectKey, Nominations.Nomination> redeemed = new HashMap<>();

    private Map<String, ClusterQueueInfo> queues = Map.of();
    private boolean changed;
    /** Whether the queues or the fleet's machines have changed, so that every job has other prospects. */
    private boolean reshaped;

    private Instant nextLook = Instant.MAX;
    private long cycles;
    private long plans;

    public Scheduler(SchedulerConfig rules) {
        this.rules = rules;
    }

    /** Every active queue must be in the trees. */
    public void setQueues(Map<String, ClusterQueueInfo> active, QuotaTrees trees) {
        boolean hasOtherTrees = holders.setTrees(trees);
        if (hasOtherTrees || !active.equals(queues)) {
            reshaped = true;
            lines.endRests();
        }
        // What is set aside rests on the flavors and checks of its queue.
        reshaped |= earmarks.dropIf(queue -> !Objects.equals(active.get(queue), queues.get(queue)));
        redeemed.values()
                .removeIf(earmark -> !Objects.equals(active.get(earmark.queue()), queues.get(earmark.queue())));
        queues = Map.copyOf(active);
    }

    public void setCluster(ClusterInfo site) {
        reshaped |= clusters.put(site);
    }

    public void removeCluster(String name) {
        reshaped |= clusters.remove(name);
    }

    public void replaceNodes(String cluster, Collection<NodeInfo> nodes) {
        clusters.clear(cluster);
        clusters.update(cluster, nodes, List.of());
        reshaped = true;
    }

    public void updateNodes(String cluster, Collection<NodeInfo> nodes, Collection<String> removed) {
        if (!nodes.isEmpty() || !removed.isEmpty()) {
            reshaped |= clusters.update(cluster, nodes, removed);
            changed = true;
        }
    }

    /** The cluster's nodes as last reported. */
    public Collection<NodeInfo> nodes(String cluster) {
        return clusters.room(cluster).reported();
    }

    public NodeTotals totals(String cluster) {
        return clusters.room(cluster).totals();
    }

    public ExpectedNodes expectedNodesOf(ObjectKey workload) {
        return holding(claims.get(workload))
                .map(held -> clusters.room(held.admission().cluster()))
                .map(room -> new ExpectedNodes(room.hostsOf(workload), room.poolsOf(workload)))
                .orElse(ExpectedNodes.NONE);
    }

    public boolean holdsQuota(ObjectKey workload) {
        return holding(claims.get(workload)).isPresent();
    }

    /** The jobs that wait for a queue's quota, in the order in which a round takes them. */
    public List<ObjectKey> line(String queue) {
        return inLine(queue).sorted(turnOrder()).map(PendingWorkload::key).toList();
    }

    /** How many are before a job in its queue's line, or would be. */
    public int aheadOf(ObjectKey workload, Claim.Pending claim) {
        PendingWorkload job = new PendingWorkload(workload, claim, Optional.empty());
        Comparator<PendingWorkload> order = turnOrder();
        return (int) inLine(job.queue())
                .filter(other -> order.compare(other, job) < 0)
                .count();
    }

    /** Empty unless the job wants an answer. It changes nothing. */
    public Optional<FitReport> appraise(ObjectKey workload) {
        return appraise(workload, claims.get(workload));
    }

    /** The same for a claim that nobody has made. */
    public Optional<FitReport> appraise(ObjectKey workload, @Nullable Claim claim) {
        return PendingWorkload.of(workload, claim)
                .flatMap(job -> Optional.ofNullable(queues.get(job.queue())).map(queue -> {
                    FleetSnapshot fleet = clusters.scratch();
                    return new Explainer(
                                    WorkloadView.of(job, queue, rules, holders, fleet, earmarks, true),
                                    fleet,
                                    earmarks.of(workload))
                            .appraise(aheadOf(workload, job.claim()));
                }));
    }

    /** Returns whether it is news. */
    public boolean setClaim(ObjectKey workload, Claim claim) {
        Claim before = claim instanceof Claim.None ? claims.remove(workload) : claims.put(workload, claim);
        if (claim.equals(before == null ? new Claim.None() : before)) {
            return false;
        }
        Optional<PendingWorkload> applicant = PendingWorkload.of(workload, claim);
        PendingWorkload.of(workload, before).ifPresent(left -> {
            lines.remove(workload);
            cleared.remove(left);
            changed |= isStrict(left);
            if (applicant
                    .filter(again -> again.queue().equals(left.queue())
                            && again.requirements()
                                    .podSets()
                                    .equals(left.requirements().podSets()))
                    .isEmpty()) {
                changed |= earmarks.set(workload, Optional.empty());
            }
        });
        Optional<Nominations.Nomination> unspent = Optional.ofNullable(redeemed.remove(workload));
        if (unspent.isPresent() && applicant.filter(unspent.get()::isFor).isPresent()) {
            earmarks.set(workload, unspent);
        }
        Optional<Claim.Reserved> holding = holding(claim);
        holding(before).ifPresent(held -> {
            holders.remove(workload, held);
            String cluster = held.admission().cluster();
            clusters.room(cluster).remove(workload);
            clusters.loosen(cluster);
            if (holding.filter(again -> again.admission().cluster().equals(cluster))
                    .isEmpty()) {
                clusters.room(cluster).promise(workload, List.of());
            }
            changed = true;
        });
        holding.ifPresent(held -> {
            AdmittedWorkload holder = holders.add(workload, held);
            ClusterSnapshot cluster = clusters.room(holder.cluster());
            cluster.add(holder);
            cluster.promise(workload, held.unbound());
            if (holder.isLeaving()) {
                clusters.loosen(holder.cluster());
            }
        });
        applicant.ifPresent(joined -> {
            if (joined.reservation().isPresent()) {
                cleared.add(joined);
            } else {
                lines.add(joined);
            }
            changed = true;
        });
        return true;
    }

    /**
     * Dispatches every job that can start, and names the workloads that must make way. A dispatched job holds its quota
     * and room from now on. Of those that must wait it answers only preemptors and jobs that have their quota: the others
     * may be many, so ask {@link #whyWaits}.
     */
    public List<Decision> schedule(Instant now) {
        changed |= lines.passTo(now) || reshaped || !now.isBefore(nextLook);
        if (!changed) {
            return List.of();
        }
        if (reshaped) {
            lines.forgetProspects();
            vacancies.forget();
        }
        changed = false;
        reshaped = false;
        cycles++;
        Stream<PendingWorkload> preemptors = earmarks.all().entrySet().stream()
                .filter(entry -> entry.getValue().preempts())
                .flatMap(entry -> lines.job(entry.getKey()).stream());
        List<PendingWorkload> first = Stream.concat(cleared.stream(), preemptors)
                .filter(job -> queues.containsKey(job.queue()))
                .sorted()
                .toList();
        SchedulingCycle round = new SchedulingCycle(new Books(), lines, earmarks, vacancies, now);
        List<Decision> decisions = round.run(first, queues, holders, rules);
        nextLook = round.nextLook();
        reasons = new HashMap<>();
        for (Decision decision : decisions) {
            if (decision.placement() instanceof Placement.Wait wait) {
                reasons.put(decision.workload(), Optional.of(wait.why()));
            }
        }
        return decisions;
    }

    /**
     * Why a job waits for quota, as of the last round. Empty if it does not, or if that round has left it something that
     * the next will give it.
     */
    public Optional<Problem> whyWaits(ObjectKey workload) {
        PendingWorkload job = lines.job(workload).orElse(null);
        ClusterQueueInfo queue = job == null ? null : queues.get(job.queue());
        if (job == null || queue == null) {
            return Optional.empty();
        }
        lines.followEarmarks();
        PendingWorkload head = lines.of(queue.name()).firstKey();
        if (queue.strictFifo() && !head.key().equals(workload) && !reasons.containsKey(workload)) {
            return Optional.of(WaitReasons.behind(queue, head, workload));
        }
        PendingWorkload first = reasons.containsKey(workload)
                ? job
                : lines.peersOf(workload).orElseThrow().jobs.first();
        return reasons.computeIfAbsent(first.key(), key -> {
            Books books = new Books();
            if (books.plan(books.viewFor(first, false)) instanceof Plan.Wait wait) {
                return Optional.of(WaitReasons.of(wait, earmarks.of(key)));
            }
            // Packing several pod sets is a heuristic, which now and then succeeds with less room where it failed with
            // more.
            reshaped |= !changed;
            return Optional.empty();
        });
    }

    /** The waiting jobs for which quota or room is set aside. */
    public Set<ObjectKey> nominated() {
        return new TreeSet<>(earmarks.all().keySet());
    }

    /** What is held for each of the {@link #nominated} workloads. */
    public List<NominationInfo> nominations() {
        return earmarks.all().entrySet().stream()
                .map(entry -> NominationInfo.of(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** How many groups of alike jobs wait. A round takes a glance at each. */
    public int equivalenceClasses() {
        return lines.groups();
    }

    /** Grows whenever the reasons for waiting may have changed. */
    public long cycles() {
        return cycles;
    }

    /** How often it has searched flavors and clusters for a job, which is where its time goes. */
    public long plans() {
        return plans;
    }

    private Stream<PendingWorkload> inLine(String queue) {
        return lines.jobsIn(queue);
    }

    /** Those for which others are making way go first. */
    private Comparator<PendingWorkload> turnOrder() {
        return Comparator.comparing((PendingWorkload job) -> earmarks.of(job.key())
                        .filter(Nominations.Nomination::preempts)
                        .isEmpty())
                .thenComparing(Comparator.naturalOrder());
    }

    private boolean isStrict(PendingWorkload job) {
        ClusterQueueInfo queue = queues.get(job.queue());
        return queue != null && queue.strictFifo();
    }

    private static Optional<Claim.Reserved> holding(@Nullable Claim claim) {
        if (claim instanceof Claim.ChecksPassed cleared) {
            return Optional.of(cleared.reservation());
        }
        return claim instanceof Claim.Reserved held ? Optional.of(held) : Optional.empty();
    }

    private final class Books implements SchedulingCycle.Books {
        @Override
        public boolean isOpen(PendingWorkload applicant) {
            return applicant.reservation().isEmpty() || cleared.contains(applicant);
        }

        @Override
        public WorkloadView viewFor(PendingWorkload applicant, boolean seeksVictims) {
            return WorkloadView.of(
                    applicant,
                    Objects.requireNonNull(queues.get(applicant.queue())),
                    rules,
                    holders,
                    clusters,
                    earmarks,
                    seeksVictims);
        }

        @Override
        public Plan plan(WorkloadView view) {
            plans++;
            return WaitReasons.unlessBlocked(
                    Planner.plan(view, earmarks.of(view.applicant.key()).filter(Nominations.Nomination::preempts)),
                    view);
        }

        @Override
        public void admit(PendingWorkload applicant, Claim.Reserved holding, Optional<Fit> fit) {
            fit.ifPresent(found -> clusters.room(found.cluster()).expect(applicant.key(), found.nodes()));
            Optional<Nominations.Nomination> freed =
                    earmarks.of(applicant.key()).filter(Nominations.Nomination::preempts);
            setClaim(applicant.key(), holding);
            freed.ifPresent(earmark -> redeemed.put(applicant.key(), earmark));
            // A queue or a cohort that has begun to borrow has opened its jobs to being reclaimed.
            QuotaUsage ledger = holders.ledger();
            Usage usage = holding.admission().usage();
            changed |= ledger.queue(applicant.queue()).path().stream()
                    .anyMatch(step -> ledger.borrows(step, usage.items()));
        }

        @Override
        public void evict(AdmittedWorkload victim) {
            Claim.Reserved held = holding(claims.get(victim.key())).orElseThrow();
            setClaim(victim.key(), held.leaving());
        }

        @Override
        public void earmark(ObjectKey workload, Optional<Nominations.Nomination> earmark) {
            changed |= earmarks.set(workload, earmark);
        }
    }
}
