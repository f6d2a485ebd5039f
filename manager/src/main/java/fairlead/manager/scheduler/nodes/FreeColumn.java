package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import java.util.Map;

/** What is free of one resource, by node. It never changes, and a changed copy shares every block of nodes that is the same. */
public final class FreeColumn {
    public static final int BLOCK = 64;

    private final String resource;
    private final long[][] blocks;
    private final long[] largest;
    private final double[] sums;

    FreeColumn(String resource, NodeInfo[] nodes) {
        this.resource = resource;
        blocks = new long[(nodes.length + BLOCK - 1) / BLOCK][BLOCK];
        largest = new long[blocks.length];
        sums = new double[blocks.length];
        for (int node = 0; node < nodes.length; node++) {
            blocks[node / BLOCK][node % BLOCK] = nodes[node].free().get(resource);
        }
        for (int block = 0; block < blocks.length; block++) {
            sumUp(block);
        }
    }

    private FreeColumn(FreeColumn base, Map<Integer, NodeInfo> changed) {
        resource = base.resource;
        blocks = base.blocks.clone();
        largest = base.largest.clone();
        sums = base.sums.clone();
        changed.forEach((index, node) -> {
            int block = index / BLOCK;
            if (!differs(block, base)) {
                blocks[block] = blocks[block].clone();
            }
            blocks[block][index % BLOCK] = node.free().get(resource);
        });
        for (int block = 0; block < blocks.length; block++) {
            if (differs(block, base)) {
                sumUp(block);
            }
        }
    }

    FreeColumn with(Map<Integer, NodeInfo> changed) {
        return new FreeColumn(this, changed);
    }

    public long on(int node) {
        return blocks[node / BLOCK][node % BLOCK];
    }

    public long largestIn(int block) {
        return largest[block];
    }

    double sumOfFirst(int nodes) {
        double sum = 0;
        for (int block = 0; block < nodes / BLOCK; block++) {
            sum += sums[block];
        }
        for (int node = nodes - nodes % BLOCK; node < nodes; node++) {
            sum += (double) on(node);
        }
        return sum;
    }

    private boolean differs(int block, FreeColumn base) {
        return blocks[block] != base.blocks[block];
    }

    private void sumUp(int block) {
        long most = 0;
        double sum = 0;
        for (long free : blocks[block]) {
            most = Math.max(most, free);
            sum += (double) free;
        }
        largest[block] = most;
        sums[block] = sum;
    }
}
