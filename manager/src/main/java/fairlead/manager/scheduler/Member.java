package fairlead.manager.scheduler;

import java.util.Map;

/**
 * The quota that a ClusterQueue or a Cohort brings to its tree.
 *
 * @param cohort the one above it, which need not be declared; empty for none
 */
public record Member(String name, String cohort, double weight, Map<FlavorResource, Allowance> quotas) {
    public record Allowance(long nominal, long borrowingLimit, long lendingLimit) {
        public static final long UNLIMITED = Long.MAX_VALUE;
        static final Allowance NONE = new Allowance(0, UNLIMITED, UNLIMITED);
    }
}
