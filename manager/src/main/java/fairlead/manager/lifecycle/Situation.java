package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.Policy;
import fairlead.manager.scheduler.Avoidance;
import fairlead.manager.scheduler.Claim;
import fairlead.manager.scheduler.Forecast;
import fairlead.manager.scheduler.Placement;
import fairlead.manager.scheduler.Rank;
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
public record Situation(
        ObjectKey key,
        @Nullable HubJob job,
        @Nullable HubWorkload workload,
        boolean kindIsWatched,
        @Nullable Placement placement,
        @Nullable Problem preempted,
        Sighting sighting,
        EarlierRuns earlier,
        Instant inSightSince,
        Forecast forecast,
        List<HubPod> hubPods,
        UnwellPods unwell,
        Map<String, Avoidance> avoided,
        Map<String, String> failing,
        @Nullable Request futile,
        long arrival,
        Catalog catalog,
        Instant now) {

    /** As in Kueue, a job that was evicted by a check, or for not becoming ready, goes to the back of its priority. */
    Rank rankOf(HubWorkload stored) {
        Conditions conditions = stored.conditions();
        String evicted = conditions.isTrue(HubWorkload.EVICTED) ? conditions.reason(HubWorkload.EVICTED) : "";
        boolean lostPlace = evicted.equals(Evictions.ADMISSION_CHECK)
                || (evicted.equals(Deadlines.NOT_READY)
                        && catalog.policy()
                                .podsReady()
                                .filter(Policy.PodsReady::keepsPlace)
                                .isEmpty());
        Instant created = (job == null ? stored.meta() : job.meta()).created();
        return new Rank(
                Objects.requireNonNullElse(stored.spec().priority(), 0),
                lostPlace ? conditions.since(HubWorkload.EVICTED) : created,
                arrival);
    }

    /** For the workload's own sake, or its namespace's. */
    Map<String, Avoidance> allAvoided() {
        Map<String, Avoidance> all = new TreeMap<>(avoided);
        failing.forEach((cluster, why) -> all.putIfAbsent(cluster, new Avoidance(why, false)));
        return all;
    }

    Claim.Waiting waitingWith(HubWorkload stored, Claim.Need need) {
        Instant since = Collections.max(
                List.of(stored.meta().created(), stored.conditions().since(HubWorkload.ADMITTED)));
        return new Claim.Waiting(rankOf(stored), since, need);
    }

    boolean isWorthwhile(Step.Write write) {
        return !write.request().equals(futile);
    }
}
