package fairlead.manager.lifecycle;

import fairlead.api.faults.PodEnd;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.PodHealth;
import fairlead.api.review.FollowedObject;
import fairlead.manager.lifecycle.elastic.GrowthAnswers;
import fairlead.manager.lifecycle.faults.HubFault;
import fairlead.manager.lifecycle.faults.NodeRestart;
import fairlead.manager.lifecycle.faults.PastFaults;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubRoom;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.JobReview;
import fairlead.manager.lifecycle.model.Observations;
import fairlead.manager.lifecycle.model.OrphanedCopy;
import fairlead.manager.lifecycle.model.SchedulerAnswer;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.snapshot.ReviewBook;
import fairlead.manager.scheduler.workload.Rank;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one workload's next step depends on.
 *
 * @param workload null until the Workload has been created, and after it has gone
 * @param expectedNodes the nodes and pools on which the scheduler counts the pods that are not bound yet
 * @param following see {@link JobReview}
 * @param hubPods the workload's unfinished pods on the hub itself
 * @param hubPodEnds its attempt's failed and lost pods there; empty unless some were lost with their nodes
 * @param gatedPods the names of the pods there that wait for quota
 * @param hubRoom where those pods are, if they are held to topology domains
 * @param failingClusters the clusters on which the jobs of its namespace keep failing, each with the reason
 * @param arrival orders the jobs that were created in the same second
 */
public record ReconcileInput(
        ObjectKey key,
        WorkloadSource source,
        @Nullable HubWorkload workload,
        SchedulerAnswer answer,
        GrowthAnswers growth,
        ExpectedNodes expectedNodes,
        ReviewBook reviews,
        @Nullable List<FollowedObject> following,
        CopyState copy,
        EarlierRuns earlier,
        List<HubPod> hubPods,
        List<PodEnd> hubPodEnds,
        Set<String> gatedPods,
        HubRoom hubRoom,
        Observations observations,
        Map<String, String> failingClusters,
        WriteTrouble writes,
        long arrival,
        QueueCatalog catalog,
        Instant now) {

    /**
     * What follows from the workload's writes that have failed.
     *
     * @param ineffective a write that the hub has shown to have no effect, as when its CRD prunes a field that a worker keeps
     * @param admissionPausedUntil the workload leaves its quota to others until then, as its admission was not stored
     * @param preemptionPausedUntil it preempts nobody until then, as it had preempted others for that admission
     */
    public record WriteTrouble(
            @Nullable Request ineffective,
            boolean keepFailing,
            Instant admissionPausedUntil,
            Instant preemptionPausedUntil) {}

    /**
     * What the workers report of runs of a job that its Workload has no record of.
     *
     * @param hub the identity of the cluster that this manager runs on
     * @param copies the orphaned copies that have the job's name
     * @param awaited the workers that have not reported since the hub was restored, and so may hold a copy of any job
     * @param isAccountedFor whether a worker is in reach or given up, so that no copy can be running there unseen
     */
    public record EarlierRuns(
            String hub, List<OrphanedCopy> copies, Set<String> awaited, Predicate<String> isAccountedFor) {}

    /**
     * An unfinished pod of a job that runs on the hub itself.
     *
     * @param node empty until the pod is bound
     * @param well see {@code PodHealth.isWell}
     */
    public record HubPod(
            String workloadUid,
            String name,
            String podSet,
            String node,
            boolean deleting,
            boolean well,
            boolean running) {

        public static PodHealth healthOf(List<HubPod> pods) {
            return PodHealth.of(
                    pods.stream().filter(pod -> !pod.deleting()).collect(Collectors.toMap(HubPod::name, HubPod::well)),
                    pods.stream().anyMatch(HubPod::running));
        }
    }

    /** The job, also while it is being deleted. */
    public Optional<HubJob> job() {
        return source.visibleJob();
    }

    public JobReview reviewOf(HubJob job, HubWorkload stored) {
        return new JobReview(job, stored, following);
    }

    /** The identity of the cluster that this manager runs on. */
    public String hub() {
        return earlier.hub();
    }

    /** By pod set, the node of each pod that is bound on the hub itself. */
    Map<String, List<String>> nodesOfHubPods() {
        return hubPods.stream()
                .filter(pod -> !pod.node().isEmpty())
                .collect(Collectors.groupingBy(HubPod::podSet, Collectors.mapping(HubPod::node, Collectors.toList())));
    }

    public boolean anyPodRuns() {
        return hubPods.stream().anyMatch(HubPod::running)
                || copy.latestReport()
                        .map(AttemptReport::health)
                        .filter(PodHealth::anyRuns)
                        .isPresent();
    }

    /** Empty unless a node fault bears on the attempt. */
    Optional<NodeRestart> nodeRestart() {
        HubWorkload stored = workload;
        return stored == null
                ? Optional.empty()
                : copy.latestReport()
                        .filter(report -> report.nodeFault() != null || NodeRestart.isUnderWay(stored))
                        .flatMap(report -> job().map(job -> new NodeRestart(job, stored, report, catalog)))
                        .or(() -> hubFault().map(HubFault::restart));
    }

    /** Empty unless the attempt runs on the hub, and has lost pods with their nodes. */
    Optional<HubFault> hubFault() {
        HubWorkload stored = workload;
        if (hubPodEnds.isEmpty() || stored == null || !(stored.destination() instanceof Destination.Hub)) {
            return Optional.empty();
        }
        return job().flatMap(job -> HubFault.of(job, stored, hubPodEnds, HubPod.healthOf(hubPods), catalog, now));
    }

    PastFaults.NodeAvoidance avoidedNodes(HubWorkload stored) {
        return PastFaults.avoidance(stored, now);
    }

    public boolean hasPassed(Instant time) {
        return !now.isBefore(time);
    }

    public boolean isAdmissionPaused() {
        return !hasPassed(writes.admissionPausedUntil());
    }

    public boolean mayTakeEffect(Step.Write write) {
        return !write.request().equals(writes.ineffective());
    }

    public StatusPatch statusPatch(HubWorkload stored) {
        return new StatusPatch(stored, now);
    }

    /** As in Kueue, a job that was evicted by a check, or for not becoming ready, goes to the back of its priority. */
    public Rank rankOf(HubWorkload stored) {
        Eviction.Reason reason = stored.lastEviction().map(Eviction::reason).orElse(Eviction.Reason.OTHER);
        boolean keepsPlace = catalog.policy()
                .podsReady()
                .filter(QueueingPolicy.PodsReady::keepsPlace)
                .isPresent();
        boolean lostPlace = reason == Eviction.Reason.ADMISSION_CHECK
                || (reason == Eviction.Reason.PODS_READY_TIMEOUT && !keepsPlace);
        Instant created = job().filter(job -> stored.takenOverBy().isEmpty())
                .map(HubJob::meta)
                .orElse(stored.meta())
                .created();
        return new Rank(
                stored.priority(),
                lostPlace ? stored.conditions().since(HubWorkload.EVICTED) : created,
                arrival,
                stored.localQueue().name());
    }
}
