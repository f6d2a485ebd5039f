package fairlead.manager.scheduler.snapshot;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where a dispatched workload's unbound pods are counted.
 *
 * @param hosts by pod set, the names of the hosts, the one filled last at the end
 * @param pools the elastic pools that must add a node for them
 */
public record ExpectedNodes(Map<String, List<String>> hosts, Set<String> pools) {
    public static final ExpectedNodes NONE = new ExpectedNodes(Map.of(), Set.of());
}
