package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import java.util.Map;

/**
 * What is free of one resource, by node. Searches read these arrays instead of the nodes, and skip a whole block of
 * nodes that has too little. Immutable: a changed copy shares every block that is the same.
 */
public final class FreeColumn {
    static final int BLOCK = Long.SIZE;

    final String resource;
    private final long[][] blocks;
    private final long[] largest;

    /** By block, a bit for each node that has anything free. */
    private final long[] notFull;

    /** Only the nodes that exist count towards the load. They come first. */
    private final int existing;

    private final double allocatable;
    private final double[] freeByBlock;
    private final double load;

    FreeColumn(String resource, NodeInfo[] nodes, int existing, double allocatable) {
        this.resource = resource;
        this.existing = existing;
        this.allocatable = allocatable;
        blocks = new long[blocksFor(nodes.length)][BLOCK];
        largest = new long[blocks.length];
        notFull = new long[blocks.length];
        freeByBlock = new double[blocks.length];
        for (int node = 0; node < nodes.length; node++) {
            blocks[node / BLOCK][node % BLOCK] = nodes[node].free().get(resource);
        }
        for (int block = 0; block < blocks.length; block++) {
            sumUp(block);
        }
        load = findLoad();
    }

    /** {@code changed} has the nodes that differ from those of {@code base}, by number. */
    FreeColumn(FreeColumn base, Map<Integer, NodeInfo> changed) {
        resource = base.resource;
        existing = base.existing;
        allocatable = base.allocatable;
        blocks = base.blocks.clone();
        largest = base.largest.clone();
        notFull = base.notFull.clone();
        freeByBlock = base.freeByBlock.clone();
        changed.forEach((index, node) -> {
            int block = index / BLOCK;
            if (blocks[block] == base.blocks[block]) {
                blocks[block] = blocks[block].clone();
            }
            blocks[block][index % BLOCK] = node.free().get(resource);
        });
        for (int block = 0; block < blocks.length; block++) {
            if (blocks[block] != base.blocks[block]) {
                sumUp(block);
            }
        }
        load = findLoad();
    }

    static int blocksFor(int nodes) {
        return (nodes + BLOCK - 1) / BLOCK;
    }

    static long bitOf(int node) {
        return 1L << (node % BLOCK);
    }

    long on(int node) {
        return blocks[node / BLOCK][node % BLOCK];
    }

    /** A bit for each node of the block that may have this amount free. */
    long mayHold(int block, long amount) {
        return largest[block] < amount ? 0 : notFull[block];
    }

    /** The part of the resource that is taken on the existing nodes, from 0 to 1. */
    public double load() {
        return load;
    }

    private void sumUp(int block) {
        long most = 0;
        long bits = 0;
        double sum = 0;
        for (int i = 0; i < BLOCK; i++) {
            most = Math.max(most, blocks[block][i]);
            bits |= blocks[block][i] > 0 ? bitOf(i) : 0;
            sum += block * BLOCK + i < existing ? (double) blocks[block][i] : 0;
        }
        largest[block] = most;
        notFull[block] = bits;
        freeByBlock[block] = sum;
    }

    private double findLoad() {
        double free = 0;
        for (double inBlock : freeByBlock) {
            free += inBlock;
        }
        return allocatable == 0 ? 0 : 1 - free / allocatable;
    }
}
