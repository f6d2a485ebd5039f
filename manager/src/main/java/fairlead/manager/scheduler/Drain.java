package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A cluster's nodes without the pods of the jobs that are sure to end. Only a node that has changed is worked out again. */
final class Drain {
    private final Map<String, List<Holder>> byNode = new HashMap<>();
    private final Set<String> stale = new HashSet<>();
    private final Draft draft;

    Drain(Room reported, Collection<Holder> holders) {
        draft = new Draft(reported);
        holders.forEach(this::add);
    }

    static boolean takes(Holder holder) {
        return holder.isLeaving() || holder.standing().canBeEvicted();
    }

    void add(Holder holder) {
        if (takes(holder)) {
            for (String node : holder.standing().bound().keySet()) {
                byNode.computeIfAbsent(node, first -> new ArrayList<>(2)).add(holder);
                stale.add(node);
            }
        }
    }

    void remove(Holder holder) {
        for (String node : holder.standing().bound().keySet()) {
            byNode.computeIfPresent(node, (name, here) -> {
                here.removeIf(other -> other.key().equals(holder.key()));
                return here.isEmpty() ? null : here;
            });
            stale.add(node);
        }
    }

    void changed(String node) {
        stale.add(node);
    }

    /** {@code reported} has the same machines as when this was made. */
    Room of(Room reported) {
        for (String name : stale) {
            int index = reported.indexOf(name);
            if (index >= 0) {
                NodeRoom node = reported.node(index);
                for (Holder holder : byNode.getOrDefault(name, List.of())) {
                    node = holder.goneFrom(node);
                }
                draft.set(index, node);
            }
        }
        stale.clear();
        return draft.room();
    }
}
