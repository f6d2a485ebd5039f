package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** Gives equal pod shapes one identity, so that a hundred clusters can look a shape up without comparing it. */
public final class Demands {
    /** Users can make up any number of shapes. Forgetting one only costs the time to work it out again. */
    private static final int MAX_REMEMBERED = 16_384;

    /**
     * What one pod asks of a node.
     */
    static final class Demand {
        /** Its shape without requests: the same object for all pods that may run on the same nodes. */
        final PodShape rules;

        final Resources footprint;
        final String[] resources;
        final long[] amounts;

        private Demand(PodShape rules, Resources footprint) {
            this.rules = rules;
            this.footprint = footprint;
            this.resources = footprint.names().toArray(String[]::new);
            this.amounts = Arrays.stream(resources).mapToLong(footprint::get).toArray();
        }
    }

    private final IdentityHashMap<PodShape, Demand> byInstance = new IdentityHashMap<>();
    private final Map<PodShape, Demand> byShape = new HashMap<>();
    private final Map<PodShape, PodShape> rules = new HashMap<>();

    Demand of(PodShape shape) {
        Demand known = byInstance.get(shape);
        return known != null ? known : learn(shape);
    }

    private Demand learn(PodShape shape) {
        if (byInstance.size() >= MAX_REMEMBERED) {
            byInstance.clear();
        }
        if (byShape.size() >= MAX_REMEMBERED) {
            byShape.clear();
            rules.clear();
        }
        Demand demand = byShape.computeIfAbsent(shape, first -> {
            PodShape bare = new PodShape(
                    Resources.NONE, shape.nodeSelector(), shape.affinity(), shape.tolerations(), shape.nodeName());
            return new Demand(rules.computeIfAbsent(bare, same -> same), shape.footprint());
        });
        byInstance.put(shape, demand);
        return demand;
    }
}
