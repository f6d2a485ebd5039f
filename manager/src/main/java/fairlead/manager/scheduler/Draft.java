package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A room that is being changed node by node. It is copied only when someone wants it whole. */
final class Draft {
    private final Map<Integer, NodeRoom> changed = new HashMap<>();
    private Room room;

    Draft(Room room) {
        this.room = room;
    }

    Room room() {
        room = room.with(changed);
        changed.clear();
        return room;
    }

    /** For what does not depend on the pods. */
    Room outline() {
        return room;
    }

    NodeRoom node(int index) {
        return changed.getOrDefault(index, room.node(index));
    }

    void set(int index, NodeRoom node) {
        changed.put(index, node);
    }

    /** Does nothing if there is no such node. */
    void change(String node, UnaryOperator<NodeRoom> change) {
        int index = room.indexOf(node);
        if (index >= 0) {
            set(index, change.apply(node(index)));
        }
    }
}
