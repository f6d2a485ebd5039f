package fairlead.manager.lifecycle.input;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the workers report of runs of a job that its Workload has no record of.
 *
 * @param hub the identity of the cluster that this manager runs on
 * @param copies the orphaned copies that have the job's name
 * @param awaited the workers that have not reported since the hub was restored, and so may hold a copy of any job
 * @param isAccountedFor whether a worker is in reach or given up, so that no copy can be running there unseen
 */
public record EarlierRuns(
        String hub, List<OrphanedCopy> copies, Set<String> awaited, Predicate<String> isAccountedFor) {}
