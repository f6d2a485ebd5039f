package fairlead.manager.lifecycle.rules;

import fairlead.api.Backoff;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.RunningOnWorker;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.nodes.NodePool;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Why an attempt has to stop, and how long its cluster is avoided afterwards. */
public final class Evictions {
    static final String DEACTIVATED = "Deactivated";
    public static final String DEACTIVATED_DUE_TO = DEACTIVATED + "DueTo";
    public static final String ADMISSION_CHECK = "AdmissionCheck";
    static final String LACKING = "MissingOnWorker";
    static final String NO_NEW_NODES = "ScaleUpTimedOut";
    static final String JOB_SUSPENDED = "JobSuspended";
    static final String JOB_CHANGED = "JobChanged";
    static final String REJECTED = "RejectedByWorker";
    static final String UNSCHEDULABLE = "UnschedulableOnWorker";
    public static final String HUB_CONTROLLER = "HubControllerActive";
    static final String COPY_LOST = "CopyLost";

    /** Long enough for pods that are making way to finish terminating. */
    private static final Duration STALL_LIMIT = Duration.ofSeconds(60);

    /** Long enough for an object that is made together with the job, by its own controller or a neighbour. */
    private static final Duration LACK_LIMIT = Duration.ofSeconds(20);

    private static final Backoff AVOID = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(5));
    /** A copy lost once or twice is someone's tidying; more often, and something there is deleting them. */
    private static final int LOSSES_FORGIVEN = 2;

    private Evictions() {}

    /** How long to stay away from the cluster that a workload is being evicted from, if it is the cluster's fault. */
    public static Optional<Duration> avoidance(HubWorkload workload) {
        return workload.eviction().flatMap(why -> {
            int strikes = workload.evictionsFor(why.reason()) + 1;
            int counted = switch (why.reason()) {
                case REJECTED, UNSCHEDULABLE, LACKING, NO_NEW_NODES -> strikes;
                case COPY_LOST -> strikes - LOSSES_FORGIVEN;
                default -> 0;
            };
            return counted > 0 ? Optional.of(AVOID.after(counted)) : Optional.empty();
        });
    }

    /** The pools that have let a workload down, while it is being evicted for that. */
    public static List<NodePool> slowPools(ReconcileInput situation) {
        HubWorkload workload = situation.workload();
        return workload != null
                        && workload.admission() != null
                        && workload.eviction()
                                .filter(why -> why.reason().equals(NO_NEW_NODES))
                                .isPresent()
                ? new RunningOnWorker(new CurrentAttempt(situation, workload, workload.admission())).awaitedPools()
                : List.of();
    }

    /** Kueue counts every deactivation under one reason, and its cause apart. */
    public static String countedAs(String reason) {
        return reason.startsWith(DEACTIVATED_DUE_TO) ? DEACTIVATED : reason;
    }

    public static String causeIn(String reason) {
        return reason.startsWith(DEACTIVATED_DUE_TO) ? reason.substring(DEACTIVATED_DUE_TO.length()) : "";
    }

    /** Why a job must neither run nor queue, by its owner's wish. */
    public static Optional<Problem> hold(HubJob job, HubWorkload workload) {
        if (!workload.isActive()) {
            return Optional.of(deactivation(workload.conditions()));
        }
        return job.isHeldByOwner()
                ? problem(JOB_SUSPENDED, job + " was suspended by its owner. Resume it to queue it again.")
                : Optional.empty();
    }

    /** With the cause, if it was Fairlead that deactivated the Workload. */
    private static Problem deactivation(Conditions conditions) {
        String text = "The Workload is deactivated. Set its spec.active to true to queue the job again.";
        if (conditions.isTrue(HubWorkload.DEACTIVATION_TARGET)) {
            Problem cause = conditions.why(HubWorkload.DEACTIVATION_TARGET);
            return new Problem(DEACTIVATED_DUE_TO + cause.reason(), cause.message() + " " + text);
        }
        boolean hasCause = conditions.isTrue(HubWorkload.EVICTED)
                && conditions.reason(HubWorkload.EVICTED).startsWith(DEACTIVATED_DUE_TO);
        return new Problem(DEACTIVATED, hasCause ? conditions.message(HubWorkload.EVICTED) : text);
    }

    /** Why an admitted job must stop, by what the hub alone shows. */
    static Optional<Problem> onHub(CurrentAttempt admitted, HubJob job) {
        HubWorkload workload = admitted.workload();
        // Once started, the webhook refuses edits. Comparing everything then would take the new defaults of an
        // upgraded hub for an edit, and restart every job.
        boolean changed = job.hasStarted(workload.attempt()) ? workload.isOutgrownBy(job) : !workload.describes(job);
        return hold(job, workload)
                .or(() -> admitted.situation()
                        .catalog()
                        .whyDrained(workload.localQueue(), admitted.admission().clusterQueue()))
                .or(() -> changed
                        ? problem(JOB_CHANGED, job + " was edited after its admission, and is queued again.")
                        : Optional.empty());
    }

    /** Why a job cannot be dispatched: a controller on the hub acts on it, and nothing can hold that back. */
    public static Optional<Problem> rival(HubJob job) {
        return job.hubController()
                .filter(controller -> !job.kind().canSuspend())
                .map(controller -> new Problem(
                        HUB_CONTROLLER,
                        "The controller %s on the hub acts on %s and would run it there too. Keep only the CRD on the hub, and create the job again."
                                .formatted(controller, job)));
    }

    public static Optional<Problem> onWorker(RunningOnWorker dispatched, boolean started) {
        ReconcileInput situation = dispatched.admitted().situation();
        String cluster = dispatched.admitted().admission().cluster();
        CopyState sighting = situation.copy();
        if (sighting.in(Phase.INTERRUPTED).isPresent()
                || sighting.in(Phase.GONE).isPresent()
                || (started && sighting instanceof CopyState.Absent)) {
            return problem(COPY_LOST, "The copy on %s was deleted or suspended there.".formatted(cluster));
        }
        if (!(sighting instanceof CopyState.Reported reported)) {
            return Optional.empty();
        }
        AttemptReport report = reported.report();
        if (report.phase() == Phase.REJECTED) {
            return problem(REJECTED, "%s refused the copy: %s".formatted(cluster, report.note()));
        }
        // An agent that has restarted does not know that the job ran, but the Workload does.
        if (dispatched.admitted().workload().conditions().has(HubWorkload.PODS_READY)) {
            return Optional.empty();
        }
        Duration waited = Duration.between(reported.since(), situation.now());
        String cause = "%s could not start the copy: %s".formatted(cluster, report.note());
        if (report.lacking()) {
            return waited.compareTo(LACK_LIMIT) < 0 ? Optional.empty() : problem(LACKING, cause);
        }
        // The agent remembers a pod that was turned down, also when the job no longer wants that pod.
        if (!report.stalled() || (report.health() != null && report.health().allAreWell())) {
            return Optional.empty();
        }
        // Also once the nodes are there, or the job would be withdrawn in the moment before its pods are bound.
        Duration limit = dispatched.suitablePools().stream()
                .map(NodePool::timeout)
                .max(Comparator.naturalOrder())
                .orElse(STALL_LIMIT);
        if (waited.compareTo(limit) < 0) {
            return Optional.empty();
        }
        Optional<NodePool> slowest = dispatched.awaitedPools().stream().max(Comparator.comparing(NodePool::timeout));
        return slowest.isEmpty()
                ? problem(UNSCHEDULABLE, cause)
                : problem(
                        NO_NEW_NODES,
                        "%s did not add nodes to pool %s within %d seconds: %s"
                                .formatted(
                                        cluster,
                                        slowest.get().name(),
                                        slowest.get().timeout().toSeconds(),
                                        report.note()));
    }

    private static Optional<Problem> problem(String reason, String message) {
        return Optional.of(new Problem(reason, message));
    }
}
