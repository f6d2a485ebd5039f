package fairlead.manager.lifecycle;

import fairlead.api.Backoff;
import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import java.time.Duration;
import java.util.Optional;

/** Why an attempt has to stop, and how long its cluster is avoided afterwards. */
public final class Evictions {
    static final String DEACTIVATED = "Deactivated";
    static final String JOB_SUSPENDED = "JobSuspended";
    static final String JOB_CHANGED = "JobChanged";
    static final String REJECTED = "RejectedByWorker";
    static final String UNSCHEDULABLE = "UnschedulableOnWorker";
    static final String HUB_CONTROLLER = "HubControllerActive";
    static final String COPY_LOST = "CopyLost";

    /** Long enough for pods that are making way to finish terminating. */
    static final Duration STALL_LIMIT = Duration.ofSeconds(60);

    private static final Backoff AVOID = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(5));
    /** A copy lost once or twice is someone's tidying; more often, and something there is deleting them. */
    private static final int LOSSES_FORGIVEN = 2;

    private Evictions() {}

    /** How long to stay away from the cluster that a workload is being evicted from, if it is the cluster's fault. */
    public static Optional<Duration> avoidance(HubWorkload workload) {
        return workload.eviction().flatMap(why -> {
            int strikes = workload.evictionsFor(why.reason()) + 1;
            int counted = switch (why.reason()) {
                case REJECTED, UNSCHEDULABLE -> strikes;
                case COPY_LOST -> strikes - LOSSES_FORGIVEN;
                default -> 0;
            };
            return counted > 0 ? Optional.of(AVOID.after(counted)) : Optional.empty();
        });
    }

    /** Why a job must neither run nor queue, by its owner's wish. */
    static Optional<Problem> hold(HubJob job, HubWorkload workload) {
        if (!workload.isActive()) {
            return problem(
                    DEACTIVATED, "The Workload is deactivated. Set its spec.active to true to queue the job again.");
        }
        return job.isHeldByOwner()
                ? problem(JOB_SUSPENDED, job + " was suspended by its owner. Resume it to queue it again.")
                : Optional.empty();
    }

    /** Why an admitted job must stop, by what the hub alone shows. */
    static Optional<Problem> onHub(Admitted admitted, HubJob job) {
        HubWorkload workload = admitted.workload();
        // Once started, the webhook refuses edits. Comparing everything then would take the new defaults of an
        // upgraded hub for an edit, and restart every job.
        boolean changed = job.hasStarted(workload.attempt()) ? workload.isOutgrownBy(job) : !workload.describes(job);
        return hold(job, workload)
                .or(() -> admitted.situation()
                        .catalog()
                        .drain(workload.localQueue(), admitted.admission().clusterQueue()))
                .or(() -> changed
                        ? problem(JOB_CHANGED, job + " was edited after its admission, and is queued again.")
                        : Optional.empty());
    }

    /** Why a job cannot be dispatched: a controller on the hub acts on it, and nothing can hold that back. */
    static Optional<Problem> rival(HubJob job) {
        return job.hubController()
                .filter(controller -> !job.kind().canSuspend())
                .map(controller -> new Problem(
                        HUB_CONTROLLER,
                        "The controller %s on the hub acts on %s and would run it there too. Keep only the CRD on the hub, and create the job again."
                                .formatted(controller, job)));
    }

    static Optional<Problem> onWorker(Situation situation, String cluster, boolean started) {
        Sighting sighting = situation.sighting();
        if (sighting.in(Phase.INTERRUPTED).isPresent()
                || sighting.in(Phase.GONE).isPresent()
                || (started && sighting instanceof Sighting.Absent)) {
            return problem(COPY_LOST, "The copy on %s was deleted or suspended there.".formatted(cluster));
        }
        if (!(sighting instanceof Sighting.Reported reported)) {
            return Optional.empty();
        }
        AttemptReport report = reported.report();
        if (report.phase() == Phase.REJECTED) {
            return problem(REJECTED, "%s refused the copy: %s".formatted(cluster, report.note()));
        }
        return report.stalled() && !situation.now().isBefore(reported.since().plus(STALL_LIMIT))
                ? problem(UNSCHEDULABLE, "%s could not start the copy: %s".formatted(cluster, report.note()))
                : Optional.empty();
    }

    private static Optional<Problem> problem(String reason, String message) {
        return Optional.of(new Problem(reason, message));
    }
}
