package fairlead.manager.core.workloads;

import fairlead.api.Problem;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.history.Milestone;
import fairlead.manager.lifecycle.history.WorkloadLabels;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.scheduler.workload.Placement;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns what happens to workloads into facts for the metrics, and into one log line for each decision. */
record DecisionLog(Consumer<Effect> effects) {

    void passed(Milestone milestone) {
        effects.accept(new Effect.Passed(milestone));
        WorkloadLabels labels = milestone.labels();
        if (milestone instanceof Milestone.QuotaReserved reserved && reserved.awaitsChecks()) {
            String text = "Quota reserved in ClusterQueue %s, until its checks pass".formatted(labels.clusterQueue());
            log(labels, "QuotaReserved", "", text);
        } else if (milestone instanceof Milestone.Admitted admitted) {
            String where =
                    labels.destination().worker().map(name -> "cluster " + name).orElse("the hub");
            long seconds = admitted.waited().toSeconds();
            String text =
                    "Admitted by ClusterQueue %s to %s, after %d s".formatted(labels.clusterQueue(), where, seconds);
            log(labels, "Admitted", "", text);
        } else if (milestone instanceof Milestone.Evicted evicted) {
            Problem why = evicted.why();
            String text = "Attempt %d is withdrawn. %s".formatted(labels.attempt(), why.message());
            log(labels, "Evicted", why.reason(), text);
        } else if (milestone instanceof Milestone.Requeued requeued) {
            String text = "Attempt %d has stopped, and its quota is free".formatted(labels.attempt());
            log(labels, "Requeued", requeued.reason(), text);
        } else if (milestone instanceof Milestone.Finished finished) {
            String result = finished.succeeded() ? "Succeeded" : "Failed";
            log(labels, "Finished", result, result + (finished.message().isEmpty() ? "" : ": " + finished.message()));
        } else if (milestone instanceof Milestone.Deleted) {
            log(labels, "Deleted", "", "The Workload was deleted before it had finished");
        }
    }

    void preempted(WorkloadLabels labels, Placement.Preempted victim) {
        passed(new Milestone.Preempted(labels, victim.why().reason(), victim.forQueue()));
        // The victim's own condition names the preemptor only if both are in the same namespace.
        if (!victim.forWorkload().namespace().equals(labels.workload().namespace())) {
            String text = "Makes way for Workload %s".formatted(victim.forWorkload());
            log(labels, "Preempted", victim.why().reason(), text);
        }
    }

    void recorded(JobEvent event, Optional<WorkloadLabels> labels) {
        if (event.kind() != JobEvent.Kind.EVICTION) {
            Problem what = event.what();
            effects.accept(new Effect.Log(
                    "%s %s: %s".formatted(event.type().kind(), event.object().key(), what.message()),
                    labels.map(known -> known.fields(what.reason(), "")).orElse(Map.of())));
        }
    }

    private void log(WorkloadLabels labels, String decision, String reason, String text) {
        effects.accept(new Effect.Log(labels.title() + ": " + text, labels.fields(decision, reason)));
    }
}
