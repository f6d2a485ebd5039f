package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.memo.Memo;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one pod asks of a node. Equal pod shapes share an instance, so a cluster can look it up by identity. */
final class Demand {
    private static final int MAX_REMEMBERED = 16_384;
    private static final Memo<PodShape, Demand> BY_SHAPE = new Memo<>(MAX_REMEMBERED);
    private static final Memo<PodShape, Constraints> CONSTRAINTS = new Memo<>(MAX_REMEMBERED);

    /** One shape is asked about for cluster after cluster, and comparing shapes takes longer than most of those answers. */
    private static final ThreadLocal<Map.@Nullable Entry<PodShape, Demand>> LAST = new ThreadLocal<>();

    /** A pod shape without its requests. All pods that may run on the same nodes share an instance. */
    static final class Constraints {
        final PodShape shape;

        private Constraints(PodShape shape) {
            this.shape = shape;
        }
    }

    final Constraints constraints;
    final Resources footprint;
    final String[] resources;
    final long[] amounts;

    private Demand(PodShape shape) {
        constraints = CONSTRAINTS.get(shape.withRequests(Resources.NONE), Constraints::new);
        footprint = shape.footprint();
        resources = footprint.names().toArray(String[]::new);
        amounts = Arrays.stream(resources).mapToLong(footprint::get).toArray();
    }

    @SuppressWarnings("ReferenceEquality")
    static Demand of(PodShape shape) {
        Map.Entry<PodShape, Demand> last = LAST.get();
        if (last == null || last.getKey() != shape) {
            last = Map.entry(shape, BY_SHAPE.get(shape, Demand::new));
            LAST.set(last);
        }
        return last.getValue();
    }
}
