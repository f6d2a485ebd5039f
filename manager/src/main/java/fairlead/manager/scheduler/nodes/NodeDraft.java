package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A room that is being changed node by node. It is copied only when someone wants it whole. */
public final class NodeDraft {
    private final Map<Integer, NodeInfo> changed = new HashMap<>();
    private NodeSnapshot room;

    public NodeDraft(NodeSnapshot room) {
        this.room = room;
    }

    public NodeSnapshot room() {
        room = room.with(changed);
        changed.clear();
        return room;
    }

    /** For what does not depend on the pods. */
    NodeSnapshot outline() {
        return room;
    }

    NodeInfo node(int index) {
        return changed.getOrDefault(index, room.node(index));
    }

    public void set(int index, NodeInfo node) {
        changed.put(index, node);
    }

    /** Does nothing if there is no such node. */
    public void change(String node, UnaryOperator<NodeInfo> change) {
        int index = room.indexOf(node);
        if (index >= 0) {
            set(index, change.apply(node(index)));
        }
    }
}
