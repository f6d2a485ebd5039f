package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A scratch copy of a {@link NodeSnapshot} that one computation changes node by node. */
public final class NodeDraft {
    private final Map<Integer, NodeInfo> changed = new HashMap<>();
    private NodeSnapshot base;

    public NodeDraft(NodeSnapshot base) {
        this.base = base;
    }

    /** The nodes with all changes so far. */
    public NodeSnapshot build() {
        base = base.with(changed);
        changed.clear();
        return base;
    }

    /** The same machines, perhaps without the latest changes. Cheaper than {@link #build}. */
    NodeSnapshot machines() {
        return base;
    }

    NodeInfo node(int index) {
        return changed.getOrDefault(index, base.node(index));
    }

    public void set(int index, NodeInfo node) {
        changed.put(index, node);
    }

    /** Does nothing if there is no such node. */
    public void change(String node, UnaryOperator<NodeInfo> change) {
        int index = base.indexOf(node);
        if (index >= 0) {
            set(index, change.apply(node(index)));
        }
    }
}
