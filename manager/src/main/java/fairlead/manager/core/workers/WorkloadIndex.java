package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** What this package needs to know about workloads, and how it has them reconciled again. */
public interface WorkloadIndex {
    /** The Workload that an attempt belongs to. */
    Optional<HubWorkload> owning(Attempt attempt);

    boolean anyAssignedTo(String cluster);

    List<Attempt> attemptsOn(String cluster, BiPredicate<WorkloadSource, HubWorkload> which);

    /** Hands over the Workload UIDs for whose attempts {@link #owning} may have a new answer. */
    List<String> takeChangedUids();

    void revisitWorkload(String uid);

    /** Revisits the jobs of every kind that have this name. */
    void revisitJob(ObjectKey job);

    void revisitAllOn(String cluster);

    void revisitAll();
}
