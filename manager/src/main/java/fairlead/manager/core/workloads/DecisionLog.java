package fairlead.manager.core.workloads;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.history.Milestone;
import fairlead.manager.lifecycle.history.MilestoneTracker;
import fairlead.manager.lifecycle.history.WorkloadLabels;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.workload.Placement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns what happens to workloads into facts for the metrics, and one log line for each decision. */
public final class DecisionLog {
    private final Map<ObjectKey, MilestoneTracker> trails = new HashMap<>();
    private final Consumer<Effect> effects;

    public DecisionLog(Consumer<Effect> effects) {
        this.effects = effects;
    }

    public void follow(ReconcileInput situation) {
        for (Milestone milestone : trails.computeIfAbsent(situation.key(), first -> new MilestoneTracker())
                .follow(situation)) {
            effects.accept(new Effect.Passed(milestone));
            log(milestone);
        }
        if (situation.job() == null && situation.workload() == null) {
            trails.remove(situation.key());
        }
    }

    public void scheduled(List<Scheduler.Decision> decisions, boolean anyJoined, WorkloadCache entries) {
        boolean admitted = false;
        for (Scheduler.Decision decision : decisions) {
            admitted |= decision.placement() instanceof Placement.Dispatch;
            if (decision.placement() instanceof Placement.Preempted victim) {
                preempted(entries.get(decision.workload()), victim);
            }
        }
        if (anyJoined || !decisions.isEmpty()) {
            effects.accept(new Effect.Scheduled(admitted));
        }
    }

    /** An eviction has its line already, also where the answer to its write was lost. */
    public void told(JobEvent notice, @Nullable HubWorkload workload) {
        if (!notice.isEviction()) {
            effects.accept(new Effect.Log(
                    "%s %s: %s"
                            .formatted(
                                    notice.type().kind(),
                                    notice.object().key(),
                                    notice.what().message()),
                    workload == null
                            ? Map.of()
                            : WorkloadLabels.of(notice.job(), workload)
                                    .fields(notice.what().reason(), "")));
        }
    }

    private void preempted(WorkloadEntry entry, Placement.Preempted victim) {
        HubWorkload workload = entry.workload().get();
        if (workload != null) {
            WorkloadLabels subject = WorkloadLabels.of(entry.job().get(), workload);
            effects.accept(new Effect.Passed(
                    new Milestone.Preempted(subject, victim.why().reason(), victim.forQueue())));
            // The victim's own condition names a preemptor only within its namespace.
            if (!victim.forWorkload().namespace().equals(subject.workload().namespace())) {
                log(subject, "Preempted", victim.why().reason(), "Makes way for Workload " + victim.forWorkload());
            }
        }
    }

    private void log(Milestone milestone) {
        WorkloadLabels subject = milestone.subject();
        if (milestone instanceof Milestone.QuotaReserved reserved && reserved.awaitsChecks()) {
            log(
                    subject,
                    "QuotaReserved",
                    "",
                    "Quota reserved in ClusterQueue %s, until its checks pass".formatted(subject.clusterQueue()));
        } else if (milestone instanceof Milestone.Admitted admitted) {
            String where = subject.cluster().isEmpty() ? "the hub" : "cluster " + subject.cluster();
            log(
                    subject,
                    "Admitted",
                    "",
                    "Admitted by ClusterQueue %s to %s, after %d s"
                            .formatted(
                                    subject.clusterQueue(),
                                    where,
                                    admitted.waited().toSeconds()));
        } else if (milestone instanceof Milestone.Evicted evicted) {
            log(
                    subject,
                    "Evicted",
                    evicted.why().reason(),
                    "Attempt %d is withdrawn. %s"
                            .formatted(subject.attempt(), evicted.why().message()));
        } else if (milestone instanceof Milestone.Requeued requeued) {
            log(
                    subject,
                    "Requeued",
                    requeued.reason(),
                    "Attempt %d has stopped, and its quota is free".formatted(subject.attempt()));
        } else if (milestone instanceof Milestone.Finished finished) {
            String result = finished.succeeded() ? "Succeeded" : "Failed";
            log(
                    subject,
                    "Finished",
                    result,
                    finished.message().isEmpty() ? result : result + ": " + finished.message());
        } else if (milestone instanceof Milestone.Deleted) {
            log(subject, "Deleted", "", "The Workload was deleted before it had finished");
        }
    }

    private void log(WorkloadLabels subject, String decision, String reason, String text) {
        effects.accept(new Effect.Log(subject.title() + ": " + text, subject.fields(decision, reason)));
    }
}
