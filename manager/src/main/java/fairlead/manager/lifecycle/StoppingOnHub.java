package fairlead.manager.lifecycle;

import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.SlowStop;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Duration;
import java.util.Optional;

/** A job that runs on the hub was evicted or deleted. It is suspended, and keeps its quota until its pods have gone. */
record StoppingOnHub(CurrentAttempt attempt) implements WorkloadPhase {
    /** A controller that has not seen the suspension yet may still create a pod within this time. */
    private static final Duration SUSPENSION_SETTLE_TIME = Duration.ofSeconds(2);

    @Override
    public Step next() {
        HubWorkload workload = attempt.workload();
        Optional<HubJob> job = attempt.input().source().liveJob();
        if (job.isPresent() && !job.get().isAtRest()) {
            return JobWrites.suspend(job.get());
        }
        if (!attempt.input().hubPods().isEmpty()) {
            return new SlowStop(attempt).awaitHubPods();
        }
        Step last = job.isEmpty() || workload.meta().deleting()
                ? WorkloadWrites.letGo(workload)
                : attempt.status().requeue(workload.eviction().orElseThrow());
        return last instanceof Step.Write write ? write.after(SUSPENSION_SETTLE_TIME) : last;
    }

    @Override
    public Claim claim() {
        return attempt.leaving();
    }
}
