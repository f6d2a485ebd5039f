package fairlead.manager.scheduler;

import fairlead.api.resources.Resources;
import java.util.List;

/**
 * A ClusterQueue that can admit, with every reference resolved.
 *
 * @param strict whether a job that does not fit holds up those behind it
 * @param check its MultiKueue admission check; empty if its jobs run on the hub
 * @param clusters where its jobs may go, in order of preference
 */
public record QuotaQueue(String name, boolean strict, List<Group> groups, String check, List<String> clusters) {
    /** Resources that a pod set takes from one and the same flavor. */
    public record Group(List<String> resources, List<Quota> quotas) {}

    public record Quota(Flavor flavor, Resources nominal) {}

    public boolean isHubLocal() {
        return check.isEmpty();
    }

    boolean covers(String resource) {
        return groups.stream().anyMatch(group -> group.resources().contains(resource));
    }
}
