package fairlead.manager.lifecycle.rules;

import static fairlead.manager.lifecycle.model.HubWorkload.STOP_OVERDUE;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What is stored while a stop waits for the attempt's last pods, as when their node has died. The attempt itself is not
 * over until they have gone, since they may still run.
 */
public record SlowStop(CurrentAttempt admitted) {
    private static final int DEFAULT_GRACE_SECONDS = 30;

    /** For the order to reach the pods, and for their kubelet to report that they have ended. */
    private static final Duration MARGIN = Duration.ofSeconds(15);

    /** The garbage collector deletes a Workload just after its job, and a patch that crosses that has to be repeated. */
    private static final Duration COLLECTOR = Duration.ofSeconds(2);

    /** By default, Kubernetes' controllers delete 20 pods a second. */
    private static final Duration MARGIN_PER_POD = Duration.ofMillis(50);

    /**
     * Gives back the quota of the pods that have gone.
     *
     * @param lastPods by pod set, the pods that remain; empty while a controller can still make more
     */
    public Optional<Step.Write> returnQuota(Map<String, Integer> lastPods) {
        if (lastPods.isEmpty()) {
            return Optional.empty();
        }
        Map<String, Integer> admittedPods = admitted.admission().counts();
        // A pod that belongs to no known pod set may stand for a pod of any.
        long unplaced = lastPods.entrySet().stream()
                .filter(podSet -> !admittedPods.containsKey(podSet.getKey()))
                .mapToLong(podSet -> Math.max(0, podSet.getValue()))
                .sum();
        Map<String, Integer> gone = new TreeMap<>();
        admittedPods.forEach((podSet, count) -> {
            long left = Math.max(0, lastPods.getOrDefault(podSet, 0)) + unplaced;
            if (left < count) {
                gone.put(podSet, (int) (count - left));
            }
        });
        return gone.equals(workload().reclaimable())
                ? Optional.empty()
                : Optional.of(
                        admitted.status().reclaim(gone).about("reclaimablePods").after(CurrentAttempt.PATIENCE));
    }

    /**
     * Marks the stop as overdue, once it has been seen to last for longer than the pods' grace period.
     *
     * @param holdUp what is left of the attempt, and where
     */
    public Optional<Step.Write> reportOverdue(String holdUp, boolean podsRemain) {
        Problem why = new Problem(
                podsRemain ? "PodsRemain" : "CopyRemains",
                "Attempt %d has not stopped within its grace period. %s %s"
                        .formatted(
                                workload().attempt().number(), holdUp.replaceFirst("\\.?$", "."), wayOut(podsRemain)));
        Step.Write write = admitted.status().stopOverdue(why).about(STOP_OVERDUE);
        if (!workload().isStopOverdue()) {
            JobEvent warning =
                    JobEvent.warning(admitted.situation().job(), workload(), new Problem(STOP_OVERDUE, why.message()));
            return Optional.of(write.after(timeAllowed()).telling(warning));
        }
        return why.equals(workload().conditions().why(STOP_OVERDUE))
                ? Optional.empty()
                : Optional.of(write.after(CurrentAttempt.PATIENCE));
    }

    /** The last step for a finished workload, which stays on the hub and must not go on saying that its pods remain. */
    public Step.Write release() {
        if (workload().isStopOverdue()) {
            return admitted.status().stopped();
        }
        HubJob job = admitted.situation().job();
        boolean isAboutToBeDeleted = (job == null || job.meta().deleting())
                && workload().meta().owned()
                && !workload().meta().deleting();
        return WorkloadWrites.removeFinalizer(workload()).after(isAboutToBeDeleted ? COLLECTOR : Duration.ZERO);
    }

    private String wayOut(boolean podsRemain) {
        String clear = "An administrator of that cluster has to clear this.";
        if (!podsRemain) {
            return clear;
        }
        return (clear + " If a pod's node is dead, they make sure that it is off, and then run there:"
                        + " kubectl delete pods --force -n %s -l %s=%s")
                .formatted(
                        workload().meta().key().namespace(),
                        Names.WORKLOAD_UID_LABEL,
                        workload().attempt().workloadUid());
    }

    private Duration timeAllowed() {
        int grace = workload().spec().podSets().stream()
                .mapToInt(podSet -> podSet.template() == null
                        ? DEFAULT_GRACE_SECONDS
                        : podSet.template()
                                .at("/spec/terminationGracePeriodSeconds")
                                .asInt(DEFAULT_GRACE_SECONDS))
                .max()
                .orElse(DEFAULT_GRACE_SECONDS);
        long pods = admitted.admission().charges().stream()
                .mapToLong(Admission.Charge::count)
                .sum();
        return MARGIN.plus(MARGIN_PER_POD.multipliedBy(pods)).plusSeconds(Math.max(0, grace));
    }

    private HubWorkload workload() {
        return admitted.workload();
    }
}
