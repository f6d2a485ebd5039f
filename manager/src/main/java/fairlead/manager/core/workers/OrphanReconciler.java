package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.ReconcileInput.EarlierRuns;
import fairlead.manager.lifecycle.WorkerCopy;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.OrphanedCopy;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PVector;
import org.pcollections.TreePVector;

/**
 * Compares the workers' reports with the hub's Workloads. A copy that the hub has moved on from is removed. A copy that
 * the hub has no record of is an orphan, as after a restore from a backup or the forced deletion of a Workload: it is
 * kept for its job to adopt. A copy is checked only when its report, its Workload or its worker has changed.
 */
public final class OrphanReconciler {
    private record Copy(Worker worker, Attempt attempt) {}

    private final Map<String, Worker> workers;
    private final WorkloadIndex workloads;
    private final WorkerLossDetector losses;
    private final IdentityReconciler identity;
    private final Consumer<Effect> effects;
    private final Scheduler scheduler;
    private final Map<ObjectKey, PVector<OrphanedCopy>> orphansByJob = new HashMap<>();
    private final Map<OrphanedCopy, Admission> charged = new HashMap<>();
    private final Map<String, PVector<Copy>> byWorkloadUid = new HashMap<>();

    /** The workers that may hold more orphans, and have not reported since the hub was restored. */
    private Set<String> awaited = Set.of();

    OrphanReconciler(
            Map<String, Worker> workers,
            WorkloadIndex workloads,
            WorkerLossDetector losses,
            IdentityReconciler identity,
            Scheduler scheduler,
            Consumer<Effect> effects) {
        this.workers = workers;
        this.workloads = workloads;
        this.losses = losses;
        this.identity = identity;
        this.effects = effects;
        this.scheduler = scheduler;
    }

    public EarlierRuns earlierRunsOf(@Nullable HubJob job) {
        List<OrphanedCopy> copies =
                job == null ? List.of() : orphansOf(job.meta().key());
        return new EarlierRuns(identity.current().hub(), copies, awaited, identity::isAccountedFor);
    }

    /** Checks the copies that a change may have orphaned or adopted, charges the orphans and revisits their jobs. */
    public void reconcile(QueueCatalog catalog) {
        for (String uid : workloads.takeChangedUids()) {
            copiesOf(uid).forEach(copy -> copy.worker().unchecked.add(copy.attempt()));
        }
        for (Worker worker : workers.values()) {
            worker.orphansAreKnown |= worker.isReachable();
            worker.unchecked.forEach(attempt -> check(worker, attempt, catalog));
            worker.unchecked.clear();
        }
        Set<String> unaccountedFor = identity.unaccountedFor();
        if (!unaccountedFor.equals(awaited)) {
            awaited = unaccountedFor;
            workloads.revisitAll();
        }
    }

    /** An orphan is charged to the ClusterQueue that its LocalQueue leads to now. */
    public void localQueuesChanged() {
        workers.values().forEach(worker -> worker.unchecked.addAll(worker.runningOrphans));
    }

    /** Whether {@link #admissions} may be incomplete, because a worker has yet to report. */
    public boolean expectsOrphans() {
        return identity.expectsOrphans();
    }

    /** The quota that running orphans hold. */
    public Stream<Admission> admissions() {
        return charged.values().stream();
    }

    /** The writes that keep the hub's identity stored, and that withdraw the discard orders which are carried out. */
    public List<Request> writes() {
        List<Request> writes = new ArrayList<>(identity.writes(workloads::anyAssignedTo));
        for (Worker worker : workers.values()) {
            if (worker.isReachable()
                    && worker.registration.annotations().containsKey(Names.DISCARD_ANNOTATION)
                    && worker.orphans.values().stream().noneMatch(worker::isDiscarded)) {
                writes.add(
                        Request.annotate(HubTypes.WORKER_CLUSTER, worker.registration, Names.DISCARD_ANNOTATION, null));
            }
        }
        return writes;
    }

    /** The attempts that a WorkerCluster should list as lost, until its worker is back and has accounted for each. */
    public Set<String> lostAttempts(Worker worker, QueueCatalog catalog, Instant now) {
        Set<String> ids = new TreeSet<>(worker.lostAttempts);
        CopyState.Loss loss = losses.of(worker);
        if (loss != CopyState.Loss.NONE) {
            BiPredicate<WorkloadSource, HubWorkload> isLost = (source, workload) ->
                    loss == CopyState.Loss.GIVEN_UP || WorkerCopy.mayBeWrittenOff(source, workload, catalog, now);
            workloads.attemptsOn(worker.name, isLost).forEach(attempt -> ids.add(attempt.id()));
        }
        ids.removeAll(worker.retracted);
        return ids;
    }

    void unregistered(Worker worker) {
        worker.recheckAll();
        worker.unchecked.forEach(attempt -> index(new Copy(worker, attempt), false));
        worker.orphans.values().forEach(this::removeOrphan);
    }

    /** The removals that a worker in reach is due. Each is repeated at every tick until the copy is gone. */
    List<Message.Remove> sweep(Worker worker) {
        List<Message.Remove> removals = new ArrayList<>(worker.surplusCopies());
        for (Attempt attempt : worker.leftovers) {
            // The Workload may have changed since the copy was last checked, and a removal cannot be undone.
            AttemptReport report = worker.reportOf(attempt)
                    .filter(latest -> isLeftover(latest, worker))
                    .orElse(null);
            if (report != null && report.phase() == Phase.GONE) {
                worker.forget(attempt);
            } else if (report != null) {
                removals.add(new Message.Remove(attempt, report.job().namespace(), false));
            }
        }
        retractLosses(worker);
        return removals;
    }

    private void check(Worker worker, Attempt attempt, QueueCatalog catalog) {
        OrphanedCopy before = worker.orphans.get(attempt);
        if (worker.isReachable()) {
            classify(worker, attempt);
        }
        // The orphans of a worker that is out of reach still count, until a person gives the worker up.
        OrphanedCopy after = worker.isReachable() || !worker.profile.givenUp() ? worker.orphans.get(attempt) : null;
        if (before != null && !before.equals(after)) {
            removeOrphan(before);
        }
        if (after != null) {
            if (!orphansOf(after.job()).contains(after)) {
                orphansByJob.put(after.job(), orphansOf(after.job()).plus(after));
                workloads.revisitJob(after.job());
            }
            charge(after, after.claim(catalog));
            if (before == null) {
                effects.accept(
                        Effect.Log.ofCluster(worker.name, "no Workload accounts for its copy of " + after.job()));
            }
        }
        index(new Copy(worker, attempt), worker.reportOf(attempt).isPresent());
    }

    private void removeOrphan(OrphanedCopy copy) {
        PVector<OrphanedCopy> others = orphansOf(copy.job()).minus(copy);
        orphansByJob.compute(copy.job(), (job, before) -> others.isEmpty() ? null : others);
        workloads.revisitJob(copy.job());
        charge(copy, new Claim.None());
    }

    private PVector<OrphanedCopy> orphansOf(ObjectKey job) {
        return orphansByJob.getOrDefault(job, TreePVector.empty());
    }

    private void charge(OrphanedCopy copy, Claim claim) {
        charged.compute(copy, (same, before) -> claim instanceof Claim.Reserved held ? held.admission() : null);
        // No Workload can have this name, since it holds a slash.
        scheduler.setClaim(new ObjectKey(copy.job().namespace(), copy.attempt().id() + "/" + copy.cluster()), claim);
    }

    private void classify(Worker worker, Attempt attempt) {
        List.of(worker.orphans.keySet(), worker.runningOrphans, worker.leftovers, worker.finished.keySet())
                .forEach(attempts -> attempts.remove(attempt));
        worker.reportOf(attempt).ifPresent(report -> {
            current(attempt, worker).ifPresent(workload -> worker.noteIfFinished(report, workload));
            if (isLeftover(report, worker)) {
                worker.leftovers.add(attempt);
            }
            if (isOrphan(report, worker)) {
                worker.orphans.put(attempt, OrphanedCopy.of(worker.name, report));
                if (report.phase() != Phase.ENDED) {
                    worker.runningOrphans.add(attempt);
                }
            }
        });
    }

    private void index(Copy copy, boolean isReported) {
        PVector<Copy> others = copiesOf(copy.attempt().workloadUid()).minus(copy);
        PVector<Copy> all = isReported ? others.plus(copy) : others;
        byWorkloadUid.compute(copy.attempt().workloadUid(), (uid, before) -> all.isEmpty() ? null : all);
    }

    private PVector<Copy> copiesOf(String workloadUid) {
        return byWorkloadUid.getOrDefault(workloadUid, TreePVector.empty());
    }

    /** A loss stays listed for a Workload that is ending or evicted, since a write that got no answer may have let it go. */
    private void retractLosses(Worker worker) {
        if (!worker.lostAttempts.isEmpty()) {
            Set<String> needless = new TreeSet<>(worker.lostAttempts);
            worker.reports.keySet().stream()
                    .filter(attempt -> current(attempt, worker)
                            .filter(workload -> !workload.meta().deleting() && !workload.isFinished())
                            .filter(workload -> workload.eviction().isEmpty())
                            .isEmpty())
                    .forEach(attempt -> needless.remove(attempt.id()));
            worker.retracted.addAll(needless);
        }
    }

    /** Whether nobody wants the copy: the hub has moved on from it, or a person has discarded it. */
    private boolean isLeftover(AttemptReport report, Worker worker) {
        return current(report.attempt(), worker).isEmpty()
                && (!isOrphan(report, worker) || worker.isDiscarded(OrphanedCopy.of(worker.name, report)));
    }

    private boolean isOrphan(AttemptReport report, Worker worker) {
        return current(report.attempt(), worker).isEmpty()
                && holdsWork(report)
                && !isLeftBehind(report.attempt(), worker);
    }

    /** False if the worker never took the copy, or if someone there has deleted it and no pod is left. */
    private static boolean holdsWork(AttemptReport report) {
        return switch (report.phase()) {
            case GONE, REJECTED -> false;
            case INTERRUPTED ->
                !report.provenance().isEmpty() || !report.bound().isEmpty();
            case CREATING, RUNNING, ENDED -> true;
        };
    }

    /** Whether the hub knows of the attempt, and has moved on from it. */
    private boolean isLeftBehind(Attempt attempt, Worker worker) {
        return worker.lostAttempts.contains(attempt.id())
                || workloads
                        .owning(attempt)
                        .filter(workload -> workload.attempt().number() > attempt.number()
                                || (workload.isFinished() && workload.attempt().equals(attempt)))
                        .isPresent();
    }

    /** The Workload that has this very attempt on this worker. */
    private Optional<HubWorkload> current(Attempt attempt, Worker worker) {
        return workloads
                .owning(attempt)
                .filter(workload -> workload.attempt().equals(attempt) && !workload.isReleased())
                .filter(workload -> workload.worker().equals(Optional.of(worker.name)));
    }
}
