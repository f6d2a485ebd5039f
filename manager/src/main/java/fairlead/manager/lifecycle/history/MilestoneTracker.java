package fairlead.manager.lifecycle.history;

import static fairlead.manager.lifecycle.model.HubWorkload.ADMITTED;
import static fairlead.manager.lifecycle.model.HubWorkload.EVICTED;
import static fairlead.manager.lifecycle.model.HubWorkload.FINISHED;
import static fairlead.manager.lifecycle.model.HubWorkload.PODS_READY;
import static fairlead.manager.lifecycle.model.HubWorkload.QUOTA_RESERVED;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.step.StatusPatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds a workload's milestones by comparing each stored version with the one before. So a write counts once however
 * often it was tried, and a new leader counts nothing that its predecessor did.
 */
public final class MilestoneTracker {
    private @Nullable HubWorkload last;
    private boolean awaitsWorkload;
    private Instant queuedAt = Instant.EPOCH;
    /** Set until the copy is reported. The stored time has only whole seconds. */
    private @Nullable Instant admittedAt;

    public List<Milestone> follow(ReconcileInput situation) {
        HubWorkload before = last;
        HubWorkload after = situation.workload();
        HubJob job = situation.job();
        Instant now = situation.now();
        List<Milestone> passed = new ArrayList<>();
        if (before != null
                && (after == null || !before.meta().uid().equals(after.meta().uid()))) {
            if (!before.isFinished()) {
                passed.add(new Milestone.Deleted(WorkloadLabels.of(job, before)));
            }
            before = null;
            admittedAt = null;
        }
        if (after != null && before == null) {
            queuedAt = after.queuedAt();
            if (awaitsWorkload && job != null && job.meta().generation() <= 1) {
                passed.add(new Milestone.Created(
                        WorkloadLabels.of(job, after), between(job.meta().created(), now)));
            }
        } else if (after != null
                && before != null
                && !before.meta().resourceVersion().equals(after.meta().resourceVersion())) {
            onTheWayIn(job, before, after, now, passed);
            onTheWayOut(job, before, after, now, passed);
        }
        if (after != null && admittedAt != null && hasCopy(situation.copy())) {
            passed.add(new Milestone.Dispatched(WorkloadLabels.of(job, after), between(admittedAt, now)));
            admittedAt = null;
        }
        awaitsWorkload = after == null && last == null;
        last = after;
        return passed;
    }

    private void onTheWayIn(
            @Nullable HubJob job, HubWorkload before, HubWorkload after, Instant now, List<Milestone> passed) {
        if (after.admission() == null) {
            queuedAt = after.queuedAt();
            admittedAt = null;
            return;
        }
        Conditions was = before.conditions();
        Conditions is = after.conditions();
        Duration waited = between(queuedAt, now);
        if (before.admission() == null) {
            passed.add(new Milestone.QuotaReserved(
                    WorkloadLabels.of(job, after), waited, after.admission().awaitsChecks()));
        }
        if (is.isTrue(ADMITTED) && !was.isTrue(ADMITTED)) {
            admittedAt = now;
            Optional<Duration> onChecks =
                    Optional.ofNullable(before.admission()).map(reserved -> between(is.since(QUOTA_RESERVED), now));
            passed.add(new Milestone.Admitted(WorkloadLabels.of(job, after), waited, onChecks));
        }
        if (is.isTrue(PODS_READY) && !was.has(PODS_READY)) {
            // The condition is written only once readiness has lasted.
            Instant ready = now.minus(CurrentAttempt.RUNNING_STATUS);
            passed.add(new Milestone.Ready(
                    WorkloadLabels.of(job, after), between(queuedAt, ready), between(is.since(ADMITTED), ready)));
        }
    }

    private static void onTheWayOut(
            @Nullable HubJob job, HubWorkload before, HubWorkload after, Instant now, List<Milestone> passed) {
        Conditions is = after.conditions();
        if (before.eviction().isEmpty() && after.eviction().isPresent()) {
            Problem why = after.eviction().get();
            String reason = Evictions.countedAs(why.reason());
            passed.add(new Milestone.Evicted(
                    WorkloadLabels.of(job, after),
                    why,
                    reason,
                    Evictions.causeIn(why.reason()),
                    after.evictionsFor(reason) == 0,
                    Optional.of(PODS_READY).filter(is::isTrue).map(ready -> between(is.since(ready), now))));
        }
        if (before.eviction().isPresent() && after.admission() == null) {
            passed.add(new Milestone.Requeued(
                    WorkloadLabels.of(job, before),
                    Evictions.countedAs(before.eviction().get().reason()),
                    between(before.conditions().since(EVICTED), now)));
        }
        if (after.isFinished() && !before.isFinished()) {
            passed.add(new Milestone.Finished(
                    WorkloadLabels.of(job, after),
                    !is.reason(FINISHED).equals(StatusPatch.FAILED),
                    is.message(FINISHED)));
        }
    }

    private static boolean hasCopy(CopyState sighting) {
        return sighting.in(Phase.RUNNING).isPresent()
                || sighting.in(Phase.ENDED).isPresent();
    }

    /** The hub's clock may be ahead of this one. */
    private static Duration between(Instant from, Instant to) {
        return to.isBefore(from) ? Duration.ZERO : Duration.between(from, to);
    }
}
