package fairlead.manager.core;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The copies that the hub has no record of and that may still run, as after a restore from a backup or the forced
 * deletion of a Workload. Their jobs must not start beside them.
 */
record Strays(Map<ObjectKey, Stray> byJob, Map<String, Stray> byWorkloadUid) {
    static final Strays NONE = new Strays(Map.of(), Map.of());

    /** Gives someone who restored the hub from a backup the time to notice. */
    static final Duration GRACE = Duration.ofMinutes(30);

    record Stray(String cluster, Attempt attempt, ObjectKey job, boolean mayRun, Instant since) {
        static Stray of(String cluster, AttemptReport report, Instant since) {
            boolean mayRun = report.phase() != Phase.ENDED && report.phase() != Phase.REJECTED;
            return new Stray(cluster, report.attempt(), report.job(), mayRun, since);
        }

        Instant deadline() {
            return since.plus(GRACE);
        }
    }

    /** A worker that is not expected back holds nothing up, since nobody could end its strays. */
    static Strays on(Collection<Worker> workers) {
        Strays found = new Strays(new HashMap<>(), new HashMap<>());
        workers.stream()
                .filter(worker -> worker.isInReach() || worker.isExpected())
                .flatMap(worker -> worker.strays.values().stream())
                .filter(Stray::mayRun)
                .forEach(stray -> {
                    found.byJob.put(stray.job(), stray);
                    found.byWorkloadUid.put(stray.attempt().workloadUid(), stray);
                });
        return found;
    }

    Optional<Problem> inTheWayOf(ObjectKey job, String workloadUid) {
        return Optional.ofNullable(byWorkloadUid.getOrDefault(workloadUid, byJob.get(job)))
                .map(stray -> new Problem(
                        "EarlierCopyRuns",
                        ("Cluster %s runs a copy of %s that no Workload accounts for. The job waits until that has"
                                        + " ended or is deleted there, which Fairlead does %d minutes after finding it.")
                                .formatted(stray.cluster(), job, GRACE.toMinutes())));
    }
}
