package fairlead.manager.core;

import fairlead.api.Attempt;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.HubWorkload;
import fairlead.manager.lifecycle.Sighting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Holds what the workers report against the hub's Workloads, and deals with the attempts that none of them accounts for. */
final class Reckoning {
    private final Map<String, Worker> workers;
    private final Workers.Workloads workloads;
    private final Losses losses;
    private final Set<String> suspects = new TreeSet<>();
    private Strays strays = Strays.NONE;

    Reckoning(Map<String, Worker> workers, Workers.Workloads workloads, Losses losses) {
        this.workers = workers;
        this.workloads = workloads;
        this.losses = losses;
    }

    Strays strays() {
        return strays;
    }

    /** The hub has lost its record of something that this cluster may hold. */
    void suspect(String cluster) {
        suspects.add(cluster);
    }

    /** Before anything is admitted: looks for strays where one may have appeared since the last sweep. */
    void findNewStrays(Instant now) {
        if (!suspects.isEmpty()) {
            workers.values().stream()
                    .filter(worker -> suspects.contains(worker.name) && worker.isInReach())
                    .forEach(worker -> noteStrays(worker, unaccounted(worker), now));
            suspects.clear();
            gatherStrays();
        }
    }

    /** The removals that are due. They repeat until the attempt is gone. A worker out of reach keeps the strays that it had. */
    List<Effect> sweep(Instant now) {
        List<Effect> removals = new ArrayList<>();
        for (Worker worker : workers.values()) {
            Worker.Session session = worker.session;
            if (session == null || !worker.isInReach()) {
                continue;
            }
            List<AttemptReport> unaccounted = unaccounted(worker);
            noteStrays(worker, unaccounted, now);
            for (AttemptReport report : unaccounted) {
                Strays.Stray stray = worker.strays.get(report.attempt());
                if (report.phase() == AttemptReport.Phase.GONE) {
                    worker.reports.remove(report.attempt());
                } else if (stray == null || !now.isBefore(stray.deadline())) {
                    removals.add(new Effect.Send(
                            session.id(),
                            new Message.Remove(report.attempt(), report.job().namespace(), false)));
                }
            }
            retractNotes(worker);
        }
        gatherStrays();
        return removals;
    }

    /** What a WorkerCluster should list: all that a lost worker holds, until it has returned and each is accounted for. */
    Set<String> lostAttempts(Worker worker) {
        Set<String> ids = new TreeSet<>(worker.lostAttempts);
        if (!worker.isInReach() && losses.of(worker) != Sighting.Loss.NONE) {
            workloads.attemptsOn(worker.name).forEach(attempt -> ids.add(attempt.id()));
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
                .map(Sighting.Reported::report)
                .filter(report -> !isCurrent(report.attempt(), worker))
                .toList();
    }

    private void noteStrays(Worker worker, List<AttemptReport> unaccounted, Instant now) {
        Map<Attempt, Strays.Stray> before = Map.copyOf(worker.strays);
        worker.strays.clear();
        for (AttemptReport report : unaccounted) {
            if (report.phase() != AttemptReport.Phase.GONE && !isLeftBehind(report.attempt(), worker)) {
                Instant since = Optional.ofNullable(before.get(report.attempt()))
                        .map(Strays.Stray::since)
                        .orElse(now);
                worker.strays.put(report.attempt(), Strays.Stray.of(worker.name, report, since));
            }
        }
    }

    private void gatherStrays() {
        Strays found = Strays.on(workers.values());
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
