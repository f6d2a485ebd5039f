package fairlead.manager.lifecycle.input;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubPod;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.Deadlines;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.workload.Avoidance;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.Rank;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one workload's next step depends on.
 *
 * @param kindIsWatched whether a missing job is known to be missing
 * @param placement the scheduler's latest answer; a dispatch here is not stored yet
 * @param preempted why the current attempt must make way; not stored yet either
 * @param earlier what may have run, or may still run, that its Workload knows nothing of
 * @param inSightSince since when this manager could see, without a break, the job and the cluster that it is on
 *
 * @param hubPods its unfinished pods on the hub itself
 * @param avoided clusters that this workload stays away from for now
 * @param failing clusters on which its namespace's jobs keep failing, with the reason
 * @param futile a write that the hub has shown to have no effect, as when its CRD prunes what a worker's keeps
 */
public record ReconcileInput(
        ObjectKey key,
        @Nullable HubJob job,
        @Nullable HubWorkload workload,
        boolean kindIsWatched,
        @Nullable Placement placement,
        @Nullable Problem preempted,
        CopyState copy,
        EarlierRuns earlier,
        Instant inSightSince,
        ExpectedNodes forecast,
        List<HubPod> hubPods,
        UnreadyPods unwell,
        Map<String, Avoidance> avoided,
        Map<String, String> failing,
        @Nullable Request futile,
        long arrival,
        QueueCatalog catalog,
        Instant now) {

    /** As in Kueue, a job that was evicted by a check, or for not becoming ready, goes to the back of its priority. */
    public Rank rankOf(HubWorkload stored) {
        Conditions conditions = stored.conditions();
        String evicted = conditions.isTrue(HubWorkload.EVICTED) ? conditions.reason(HubWorkload.EVICTED) : "";
        boolean lostPlace = evicted.equals(Evictions.ADMISSION_CHECK)
                || (evicted.equals(Deadlines.NOT_READY)
                        && catalog.policy()
                                .podsReady()
                                .filter(QueueingPolicy.PodsReady::keepsPlace)
                                .isEmpty());
        Instant created = (job == null ? stored.meta() : job.meta()).created();
        return new Rank(
                Objects.requireNonNullElse(stored.spec().priority(), 0),
                lostPlace ? conditions.since(HubWorkload.EVICTED) : created,
                arrival);
    }

    /** For the workload's own sake, or its namespace's. */
    public Map<String, Avoidance> allAvoided() {
        Map<String, Avoidance> all = new TreeMap<>(avoided);
        failing.forEach((cluster, why) -> all.putIfAbsent(cluster, new Avoidance(why, false)));
        return all;
    }

    public Claim.Pending waitingWith(HubWorkload stored, Claim.Requirements need) {
        Instant since = Collections.max(
                List.of(stored.meta().created(), stored.conditions().since(HubWorkload.ADMITTED)));
        return new Claim.Pending(rankOf(stored), since, need);
    }

    public boolean isWorthwhile(Step.Write write) {
        return !write.request().equals(futile);
    }
}
