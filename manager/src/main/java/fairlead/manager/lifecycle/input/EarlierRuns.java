package fairlead.manager.lifecycle.input;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the fleet can tell of runs of one job that its Workload knows nothing of.
 *
 * @param hub the identity of the cluster that this manager runs on
 * @param copies the unknown copies of that name
 * @param awaited the workers that have not reported since the hub was restored, and so may hold a copy of any job
 * @param isAccountedFor whether a worker is in reach or given up, so that no copy can be running there unseen
 */
public record EarlierRuns(
        String hub, List<OrphanedCopy> copies, Set<String> awaited, Predicate<String> isAccountedFor) {}
