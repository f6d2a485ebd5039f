package fairlead.manager.lifecycle;

import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.WorkerCopy;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.scheduler.nodes.NodePool;
import fairlead.manager.scheduler.workload.Claim;
import java.util.List;

/** A dispatched job was evicted or deleted. It keeps its cluster and quota until the worker confirms that the copy has gone. */
public record StoppingOnWorker(WorkerCopy copy) implements WorkloadPhase {

    @Override
    public Step next() {
        ReconcileInput input = copy.attempt().input();
        HubWorkload workload = copy.attempt().workload();
        if (!copy.isGone()) {
            return copy.remove(input.source().visibleJob());
        }
        if (!(input.source() instanceof WorkloadSource.LiveJob live)
                || workload.meta().deleting()) {
            return WorkloadWrites.discard(input.source(), workload);
        }
        return live.job().isAtRest()
                ? new PodFailures(input, workload).requeue(workload.eviction().orElseThrow())
                : JobWrites.suspend(live.job());
    }

    @Override
    public Claim claim() {
        return copy.attempt().leaving();
    }

    /** The pools that did not add nodes in time, if the job was evicted for that. */
    public List<NodePool> slowPools() {
        return copy.attempt()
                .workload()
                .eviction()
                .filter(eviction -> eviction.reason() == Eviction.Reason.SCALE_UP_TIMED_OUT)
                .map(eviction -> copy.awaitedPools())
                .orElse(List.of());
    }
}
