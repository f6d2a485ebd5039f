package fairlead.manager.lifecycle;

import fairlead.api.Backoff;
import fairlead.api.Problem;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.AdmissionCheckStates;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The steps of a workload that has quota, and waits for other controllers' checks and then for a cluster. */
public record AwaitingChecks(CurrentAttempt admitted) {
    private static final Backoff NOWHERE_TO_GO = new Backoff(Duration.ofMinutes(1), Duration.ofHours(1));

    public static Problem awaiting(List<String> checks) {
        return new Problem(
                "UnsatisfiedAdmissionChecks",
                "Quota is reserved. The job starts once these admission checks are Ready: "
                        + String.join(", ", checks));
    }

    static Problem cancellation(Problem cause) {
        return new Problem("ReservationCancelled", cause.message());
    }

    Step next() {
        ReconcileInput situation = admitted.situation();
        HubWorkload workload = admitted.workload();
        HubJob job = situation.job();
        if (job == null || job.meta().deleting() || workload.meta().deleting()) {
            return Lifecycle.discard(job, workload);
        }
        if (!job.isAtRest()) {
            return Pending.stopUnadmitted(job);
        }
        return workload.eviction()
                .<Step>map(why -> admitted.status().requeue(why))
                .or(() -> admitted.interruption(job))
                .orElseGet(() -> {
                    Resolved<ClusterQueueInfo> queue = queue(job);
                    return queue.found()
                            .map(this::await)
                            .orElseGet(() -> admitted.evict(
                                    job, cancellation(queue.fault().orElseThrow())));
                });
    }

    Claim claim() {
        Claim.Reserved reservation = admitted.holding(List.of());
        HubJob job = admitted.situation().job();
        if (job == null
                || reservation.occupancy().state() == Occupancy.State.LEAVING
                || !job.isAtRest()
                || admitted.interruption(job).isPresent()
                || admitted.grants().conflict().isPresent()) {
            return reservation;
        }
        return queue(job)
                .found()
                .filter(queue -> listsTheChecksOf(queue) && pending(queue).isEmpty())
                .flatMap(queue -> job.need(
                                queue, admitted.workload(), admitted.grants().podSets(), admitted.situation())
                        .found())
                .<Claim>map(need -> new Claim.ChecksPassed(
                        reservation, admitted.situation().waitingWith(admitted.workload(), need)))
                .orElse(reservation);
    }

    private Step await(ClusterQueueInfo queue) {
        HubWorkload workload = admitted.workload();
        Optional<String> conflict = admitted.grants().conflict();
        if (conflict.isPresent() && listsTheChecksOf(queue)) {
            return admitted.deactivate(new Problem(Evictions.ADMISSION_CHECK, conflict.get()));
        }
        Problem stored = workload.conditions().why(HubWorkload.ADMITTED);
        List<String> pending = pending(queue);
        Problem why = !pending.isEmpty()
                ? awaiting(pending)
                : admitted.situation().placement() instanceof Placement.Wait wait ? wait.why() : stored;
        if (why.reason().equals(Placement.Wait.FITS_NO_CLUSTER)) {
            // Its quota would otherwise be lost to the queue for good.
            return admitted.status().timeOut(cancellation(why), NOWHERE_TO_GO).after(CurrentAttempt.PATIENCE);
        }
        Step.Write write = admitted.status().reserved(admitted.admission(), queue, why);
        if (!listsTheChecksOf(queue)) {
            return write;
        }
        return why.equals(stored) ? Step.REST : write.after(CurrentAttempt.RUNNING_STATUS);
    }

    /** Until it does, the pod sets may have the updates of a check that no longer counts. */
    private boolean listsTheChecksOf(ClusterQueueInfo queue) {
        return AdmissionCheckStates.of(admitted.workload())
                .names()
                .equals(Set.copyOf(AdmissionCheckStates.dueFor(queue, admitted.admission())));
    }

    private List<String> pending(ClusterQueueInfo queue) {
        AdmissionCheckStates states = AdmissionCheckStates.of(admitted.workload());
        return queue.checks().othersFor(admitted.admission().flavorNames()).stream()
                .filter(check -> !states.isReady(check))
                .toList();
    }

    /** As in Kueue, a queue that stops admitting cancels its reservations. */
    private Resolved<ClusterQueueInfo> queue(HubJob job) {
        return Pending.queue(admitted.situation(), job, admitted.workload())
                .flatMap(queue -> queue.name().equals(admitted.admission().clusterQueue())
                        ? job.need(queue, admitted.workload(), job.podSets(), admitted.situation())
                                .flatMap(need -> new Resolved.Found<>(queue))
                        : Resolved.broken("Misconfigured", "The job's LocalQueue leads to another ClusterQueue now."));
    }
}
