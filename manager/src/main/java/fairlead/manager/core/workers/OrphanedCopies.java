package fairlead.manager.core.workers;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.input.OrphanedCopy;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pcollections.PVector;
import org.pcollections.TreePVector;

/** The fleet's orphaned copies by the name of their job. Running orphans are charged to the scheduler's quota. */
final class OrphanedCopies {
    private final Scheduler scheduler;
    private final WorkloadIndex workloads;
    private final Map<ObjectKey, PVector<OrphanedCopy>> byJob = new HashMap<>();
    private final Map<OrphanedCopy, Admission> charged = new HashMap<>();

    OrphanedCopies(Scheduler scheduler, WorkloadIndex workloads) {
        this.scheduler = scheduler;
        this.workloads = workloads;
    }

    PVector<OrphanedCopy> of(ObjectKey job) {
        return byJob.getOrDefault(job, TreePVector.empty());
    }

    Stream<Admission> admissions() {
        return charged.values().stream();
    }

    /** Adds the copy or, if it is known, brings its charge up to date. */
    void add(OrphanedCopy copy, QueueCatalog catalog) {
        if (!of(copy.job()).contains(copy)) {
            byJob.put(copy.job(), of(copy.job()).plus(copy));
            workloads.revisitJob(copy.job());
        }
        charge(copy, copy.claim(catalog));
    }

    void remove(OrphanedCopy copy) {
        byJob.computeIfPresent(copy.job(), (job, copies) -> copies.equals(List.of(copy)) ? null : copies.minus(copy));
        workloads.revisitJob(copy.job());
        charge(copy, new Claim.None());
    }

    private void charge(OrphanedCopy copy, Claim claim) {
        charged.compute(copy, (same, before) -> claim instanceof Claim.Reserved held ? held.admission() : null);
        // No Workload can have this name, since it holds a slash.
        scheduler.setClaim(new ObjectKey(copy.job().namespace(), copy.attempt().id() + "/" + copy.cluster()), claim);
    }
}
