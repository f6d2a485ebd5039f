package fairlead.manager.scheduler;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A worker cluster, apart from its nodes.
 *
 * @param resumable the kinds whose jobs can continue there from an earlier attempt
 * @param namespaces none if its agent cannot tell
 * @param avoidedPools those that have lately failed to grow
 * @param closed why it takes no jobs now, as a phrase that follows its name; empty if it does
 */
public record Site(
        String name,
        int cost,
        Map<String, String> labels,
        List<String> kinds,
        List<String> resumable,
        Set<String> namespaces,
        List<Pool> pools,
        Set<String> avoidedPools,
        Contact contact,
        String closed) {
    public enum Contact {
        IN_REACH,
        /** Out of reach so briefly that nobody is evicted for want of its room. */
        EXPECTED,
        LOST
    }
}
