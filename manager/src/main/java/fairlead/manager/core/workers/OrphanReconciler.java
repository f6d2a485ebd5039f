package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.DiscardOrder;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.EarlierRuns;
import fairlead.manager.lifecycle.input.OrphanedCopy;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.WorkerCopy;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds what the workers report against the hub's Workloads, and deals with the attempts that none of them accounts for. */
public final class OrphanReconciler {
    private final Map<String, Worker> workers;
    private final WorkerRegistry.WorkloadIndex workloads;
    private final WorkerLossDetector losses;
    private final Set<String> suspects = new TreeSet<>();
    private final IdentityReconciler keeper;
    private final Scheduler scheduler;
    private final Consumer<Effect> effects;
    private OrphanedCopies strays = OrphanedCopies.NONE;
    private Map<ObjectKey, Claim> charged = Map.of();

    OrphanReconciler(
            Map<String, Worker> workers,
            WorkerRegistry.WorkloadIndex workloads,
            WorkerLossDetector losses,
            IdentityReconciler keeper,
            Scheduler scheduler,
            Consumer<Effect> effects) {
        this.workers = workers;
        this.workloads = workloads;
        this.losses = losses;
        this.effects = effects;
        this.keeper = keeper;
        this.scheduler = scheduler;
    }

    public EarlierRuns earlierRunsOf(@Nullable HubJob job) {
        return new EarlierRuns(
                keeper.identity().hub(),
                job == null ? List.of() : strays.of(job.meta().key()),
                strays.awaited(),
                keeper::isAccountedFor);
    }

    /** The hub has lost its record of something that this cluster may hold. */
    public void recheck(String cluster) {
        suspects.add(cluster);
    }

    /** Before anything is admitted: looks for strays where one may have appeared since the last sweep. */
    public void findNewOrphans() {
        if (!suspects.isEmpty() || !keeper.unaccountedFor().equals(strays.awaited())) {
            workers.values().stream()
                    .filter(worker -> suspects.contains(worker.name) && worker.isReachable())
                    .forEach(worker -> noteStrays(worker, unaccounted(worker)));
            suspects.clear();
            gatherStrays();
        }
    }

    /** Tells the scheduler what the strays hold. */
    public void chargeQuota(QueueCatalog catalog) {

        Map<ObjectKey, Claim> claims = strays.claims(catalog);
        charged.keySet().stream()
                .filter(key -> !claims.containsKey(key))
                .forEach(key -> scheduler.setClaim(key, new Claim.None()));
        claims.forEach(scheduler::setClaim);
        charged = claims;
    }

    /** Whether some may be missing from {@link #strayAdmissions} yet. */
    public boolean expectsOrphans() {
        return keeper.expectsStrays();
    }

    public Stream<Admission> admissions() {
        return charged.values().stream()
                .flatMap(claim ->
                        claim instanceof Claim.Reserved holding ? Stream.of(holding.admission()) : Stream.empty());
    }

    /** The writes that keep the hub's identity stored, and that take back the orders to discard which are done. */
    public List<Request> writes() {
        List<Request> writes = new ArrayList<>(keeper.writes(workloads::anyAssignedTo));
        for (Worker worker : workers.values()) {
            if (worker.isReachable()
                    && worker.registration.annotations().containsKey(Names.DISCARD_ANNOTATION)
                    && worker.strays.values().stream().noneMatch(copy -> isDiscarded(copy, worker))) {
                writes.add(IdentityReconciler.annotate(worker.registration, Names.DISCARD_ANNOTATION, null));
            }
        }
        return writes;
    }

    /** Orders the removals that are due. They repeat until the attempt is gone. A worker out of reach keeps the strays that it had. */
    void sweep() {
        for (Worker worker : workers.values()) {
            Worker.Session session = worker.session;
            if (session == null || !worker.isReachable()) {
                continue;
            }
            List<AttemptReport> unaccounted = unaccounted(worker);
            noteStrays(worker, unaccounted);
            for (AttemptReport report : unaccounted) {
                OrphanedCopy stray = worker.strays.get(report.attempt());
                if (report.phase() == AttemptReport.Phase.GONE) {
                    worker.reports.remove(report.attempt());
                } else if (stray == null || isDiscarded(stray, worker)) {
                    effects.accept(new Effect.Send(
                            session.id(),
                            new Message.Remove(report.attempt(), report.job().namespace(), false)));
                }
            }
            retractNotes(worker);
        }
        gatherStrays();
    }

    /** What a WorkerCluster should list: the attempts that may be written off there, until it has returned and each is accounted for. */
    public Set<String> lostAttempts(Worker worker, QueueCatalog catalog, Instant now) {
        Set<String> ids = new TreeSet<>(worker.lostAttempts);
        CopyState.Loss loss = losses.of(worker);
        if (loss != CopyState.Loss.NONE) {
            workloads
                    .attemptsOn(
                            worker.name,
                            (source, workload) -> loss == CopyState.Loss.GIVEN_UP
                                    || WorkerCopy.mayBeWrittenOff(source, workload, catalog, now))
                    .forEach(attempt -> ids.add(attempt.id()));
        }
        ids.removeAll(worker.retracted);
        return ids;
    }

    /** A note stays for a Workload that is on its way out, since a write that got no answer may have let that go. */
    private void retractNotes(Worker worker) {
        if (!worker.lostAttempts.isEmpty()) {
            Set<String> needless = new TreeSet<>(worker.lostAttempts);
            worker.reports.keySet().stream()
                    .filter(attempt -> !isCurrent(attempt, worker) || isOnItsWayOut(attempt))
                    .forEach(attempt -> needless.remove(attempt.id()));
            worker.retracted.addAll(needless);
        }
    }

    private boolean isOnItsWayOut(Attempt attempt) {
        return workloads
                .owning(attempt)
                .filter(workload -> workload.meta().deleting() || workload.isFinished())
                .isPresent();
    }

    private List<AttemptReport> unaccounted(Worker worker) {
        return worker.reports.values().stream()
                .map(CopyState.Reported::report)
                .filter(report -> !isCurrent(report.attempt(), worker))
                .toList();
    }

    private void noteStrays(Worker worker, List<AttemptReport> unaccounted) {
        Set<Attempt> known = Set.copyOf(worker.strays.keySet());
        worker.strays.clear();
        worker.straysAreKnown = true;
        for (AttemptReport report : unaccounted) {
            if (!isOver(report) && !isLeftBehind(report.attempt(), worker)) {
                worker.strays.put(report.attempt(), OrphanedCopy.of(worker.name, report));
                if (!known.contains(report.attempt())) {
                    effects.accept(
                            Effect.Log.ofCluster(worker.name, "no Workload accounts for its copy of " + report.job()));
                }
            }
        }
    }

    /** Whether there is no work to lose: the worker never took the copy, or someone there has deleted it and no pod is left. */
    private static boolean isOver(AttemptReport report) {
        return switch (report.phase()) {
            case GONE, REJECTED -> true;
            case INTERRUPTED -> report.provenance().isEmpty() && report.bound().isEmpty();
            case CREATING, RUNNING, ENDED -> false;
        };
    }

    private static boolean isDiscarded(OrphanedCopy copy, Worker worker) {
        return DiscardOrder.of(worker.registration).covers(copy.job(), !copy.mayRun());
    }

    private void gatherStrays() {
        OrphanedCopies found = OrphanedCopies.on(workers.values(), keeper.unaccountedFor());
        if (!found.equals(strays)) {
            strays = found;
            workloads.revisitAll();
        }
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

    private boolean isCurrent(Attempt attempt, Worker worker) {
        HubWorkload workload = workloads.owning(attempt).orElse(null);
        return workload != null
                && workload.attempt().equals(attempt)
                && workload.admission() != null
                && workload.admission().cluster().equals(worker.name)
                && !workload.isReleased();
    }
}
