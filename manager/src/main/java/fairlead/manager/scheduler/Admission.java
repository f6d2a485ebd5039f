package fairlead.manager.scheduler;

import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The scheduler's one decision for a workload: quota, flavors and cluster. */
public record Admission(String clusterQueue, String check, String cluster, List<Charge> charges) {
    /**
     * What one pod set is charged.
     *
     * @param flavors the flavor of each resource
     * @param total for all its pods together
     */
    public record Charge(String podSet, int count, Map<String, String> flavors, Resources total) {
        public Set<String> flavorNames() {
            return new TreeSet<>(flavors.values());
        }
    }

    public boolean isOnHub() {
        return cluster.isEmpty();
    }

    public Usage usage() {
        Usage usage = Usage.NONE;
        for (Charge charge : charges) {
            for (Map.Entry<String, String> entry : charge.flavors().entrySet()) {
                String resource = entry.getKey();
                usage = usage.plus(
                        entry.getValue(),
                        Resources.NONE.with(resource, charge.total().get(resource)));
            }
        }
        return usage;
    }
}
