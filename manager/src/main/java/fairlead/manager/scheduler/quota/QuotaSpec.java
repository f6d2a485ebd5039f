package fairlead.manager.scheduler.quota;

import java.util.Map;

/**
 * The quota that a ClusterQueue or a Cohort brings to its tree.
 *
 * @param cohort its parent, which need not be declared; empty for none, as in Kueue's fields
 */
public record QuotaSpec(String name, String cohort, double weight, Map<FlavorResource, Limits> quotas) {
    public record Limits(long nominal, long borrowingLimit, long lendingLimit) {
        public static final long UNLIMITED = Long.MAX_VALUE;
        static final Limits NONE = new Limits(0, UNLIMITED, UNLIMITED);
    }
}
