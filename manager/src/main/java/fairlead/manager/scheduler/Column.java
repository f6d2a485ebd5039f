package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import java.util.Map;

/** What is free of one resource, by node. It never changes, and a changed copy shares every block of nodes that is the same. */
final class Column {
    static final int BLOCK = 64;

    private final String resource;
    private final long[][] blocks;
    private final long[] largest;
    private final double[] sums;

    Column(String resource, NodeRoom[] nodes) {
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

    private Column(Column base, Map<Integer, NodeRoom> changed) {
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

    Column with(Map<Integer, NodeRoom> changed) {
        return new Column(this, changed);
    }

    long on(int node) {
        return blocks[node / BLOCK][node % BLOCK];
    }

    long largestIn(int block) {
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

    private boolean differs(int block, Column base) {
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
