package fairlead.manager.lifecycle.rules;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kube.Conditions;
import fairlead.api.nodes.PodSet;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.resources.Resources;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.AdmissionCheckStates;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Occupancy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What holds for a workload that has quota, wherever it runs. */
public record CurrentAttempt(ReconcileInput situation, HubWorkload workload, Admission admission) {
    /** A job that ends within this time has its status written only once. */
    public static final Duration RUNNING_STATUS = Duration.ofSeconds(3);

    /** Long enough for a reconnect or an ordinary stop to pass without a write for every job. */
    public static final Duration PATIENCE = Duration.ofSeconds(8);

    public StatusPatch status() {
        return new StatusPatch(workload, situation.now());
    }

    public PodSetUpdates grants() {
        return new PodSetUpdates(workload, admission, situation.catalog());
    }

    /** Goes on with what each pod set is to be given, unless a flavor that it was charged has gone. */
    public Step withInjections(HubJob job, Map<String, String> labels, Function<Map<String, PodSetInfo>, Step> next) {
        return grants().injections(labels)
                .map(next)
                .orElseGet(() -> evict(
                        job, new Problem("FlavorNotFound", "A ResourceFlavor was deleted before the job started.")));
    }

    /** The size of its first pod set, if it was admitted with fewer pods than it would run. */
    public OptionalInt partialCount(HubJob job) {
        return admission.charges().isEmpty()
                        || workload.podSets().isEmpty()
                        || admission.charges().get(0).count()
                                >= job.leftOf(workload.podSets()).get(0).count()
                ? OptionalInt.empty()
                : OptionalInt.of(admission.charges().get(0).count());
    }

    /** The write that must come before the start of a job whose progress holds only for the size that it runs with. */
    public Optional<Step.Write> noteSize(HubJob job) {
        OptionalInt count = partialCount(job);
        return job.kind().dividesWorkBySize(job.object())
                ? JobWrites.annotate(
                                job,
                                Names.ADMITTED_SIZE_ANNOTATION,
                                count.isPresent() ? Integer.toString(count.getAsInt()) : null)
                        .map(write -> write.about(Names.ADMITTED_SIZE_ANNOTATION))
                : Optional.empty();
    }

    /** The job as it runs now, with the status that its controller gives it there. Empty while that is not known. */
    Optional<JsonNode> live(HubJob job) {
        if (admission.cluster().isEmpty()) {
            return job.hasStarted(workload.attempt()) ? Optional.of(job.object()) : Optional.empty();
        }
        return situation
                .copy()
                .in(AttemptReport.Phase.RUNNING)
                .map(report -> Json.object().setAll(asAdmitted(job)).set("status", report.status()));
    }

    public ObjectNode asAdmitted(HubJob job) {
        OptionalInt count = partialCount(job);
        return count.isPresent() ? job.kind().resized(job.object(), count.getAsInt()) : job.object();
    }

    /** The first write of a stop, if anything on the hub calls for one. */
    public Optional<Step> interruption(HubJob job) {
        if (workload.isActive() && workload.conditions().isTrue(HubWorkload.DEACTIVATION_TARGET)) {
            return Optional.of(WorkloadWrites.deactivate(workload));
        }
        AdmissionCheckStates checks =
                AdmissionCheckStates.of(workload).among(situation.catalog().checksOf(admission.clusterQueue()));
        return Evictions.onHub(this, job)
                .map(why -> evict(job, why))
                .or(() -> checks.anyIn(AdmissionCheckStates.REJECTED)
                        .map(answer -> deactivate(new Problem(Evictions.ADMISSION_CHECK, answer + "."))))
                .or(() -> checks.anyIn(AdmissionCheckStates.RETRY)
                        .map(answer -> evict(job, new Problem(Evictions.ADMISSION_CHECK, answer + "."))))
                .or(() -> Optional.ofNullable(situation.preempted())
                        .map(why ->
                                telling(status().preempt(why), job, new Problem(HubWorkload.PREEMPTED, why.message()))))
                .or(() -> new Deadlines(this, job).overdue());
    }

    public Step evict(HubJob job, Problem why) {
        return telling(status().evict(why), job, why);
    }

    public Step deactivate(Problem cause) {
        return status().markForDeactivation(cause);
    }

    Step telling(Step.Write eviction, HubJob job, Problem why) {
        String text = "Attempt %d is withdrawn. %s".formatted(workload.attempt().number(), why.message());
        return eviction.telling(new JobEvent(job, true, new Problem(why.reason(), text), true));
    }

    /** Stores what holds the workload up, or that nothing does any more. */
    public Optional<Step.Write> say(Optional<Problem> holdUp) {
        Conditions conditions = workload.conditions();
        Optional<Problem> stored = Optional.of(HubWorkload.WAITING_FOR_WORKER)
                .filter(conditions::has)
                .map(conditions::why);
        return stored.equals(holdUp)
                ? Optional.empty()
                : Optional.of(status().waitingForWorker(holdUp)
                        .about(HubWorkload.WAITING_FOR_WORKER)
                        .after(holdUp.isPresent() ? PATIENCE : Duration.ZERO));
    }

    /** Stores the quota that pods which have ended give back. */
    public Optional<Step.Write> sayReclaimable(HubJob job) {
        return live(job)
                .map(live -> job.kind().reclaimablePods(live, admission.counts()))
                .filter(pods -> !pods.equals(workload.reclaimable()))
                .map(pods -> status().reclaim(pods).about("reclaimablePods").after(RUNNING_STATUS));
    }

    public Optional<Step.Write> sayReadiness(HubJob job) {
        return live(job)
                .map(job.kind()::isReady)
                .filter(ready -> ready != workload.conditions().isTrue(HubWorkload.PODS_READY))
                .map(ready -> status().podsReady(ready)
                        .about(HubWorkload.PODS_READY)
                        .after(ready ? RUNNING_STATUS : PATIENCE));
    }

    /** A job that is scaled to nothing never reports being ready, and has no pod to wait for. */
    boolean hasPods() {
        return admission.charges().stream().anyMatch(charge -> charge.count() > 0);
    }

    /** The quota that it holds, with its pods that need room and have none yet. */
    public Claim.Reserved holding(List<PodSet> unbound) {
        Map<String, Resources> bound = situation.copy() instanceof CopyState.Reported reported
                ? reported.report().bound()
                : Map.of();
        Occupancy standing = new Occupancy(
                workload.attempt().workloadUid(),
                situation.rankOf(workload),
                workload.conditions().since(HubWorkload.QUOTA_RESERVED),
                state(unbound),
                bound);
        return new Claim.Reserved(workload.held().orElseThrow(), unbound, standing);
    }

    /** It holds no quota, but pods that outlast it are about to free their room, and nobody is evicted for that. */
    public Claim afterItsEnd() {
        Occupancy standing = holding(List.of()).occupancy().leaving();
        return standing.bound().isEmpty()
                ? new Claim.None()
                : new Claim.Reserved(
                        new Admission(admission.clusterQueue(), admission.cluster(), List.of(), false),
                        List.of(),
                        standing);
    }

    private Occupancy.State state(List<PodSet> unbound) {
        HubJob job = situation.job();
        boolean unwatched = job == null && !situation.kindIsWatched();
        if (!workload.isOurs() || unwatched) {
            return Occupancy.State.BEYOND_REACH;
        }
        if (workload.isStopOverdue()) {
            return Occupancy.State.STUCK;
        }
        boolean leaving = job == null
                || job.meta().deleting()
                || job.outcome().isPresent()
                || workload.meta().deleting()
                || workload.eviction().isPresent()
                || Evictions.hold(job, workload).isPresent()
                || situation.copy().in(AttemptReport.Phase.ENDED).isPresent();
        // A stop goes on after a reconnect, so a new leader takes no second victim before the first one's agent is
        // back.
        if (situation.copy() instanceof CopyState.OutOfReach away && !(leaving && away.briefly())) {
            return Occupancy.State.BEYOND_REACH;
        }
        if (job == null || leaving) {
            return Occupancy.State.LEAVING;
        }
        // Until it is marked as started, a job does not say which part of its status is from earlier attempts.
        boolean ready = live(job)
                .filter(live -> job.hasStarted(workload.attempt()))
                .filter(live -> job.kind().reportsReadiness() ? job.kind().isReady(live) : unbound.isEmpty())
                .isPresent();
        return ready || !hasPods() ? Occupancy.State.RUNNING : Occupancy.State.STARTING;
    }
}
