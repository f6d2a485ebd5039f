package fairlead.manager.scheduler.nodes;

/** A node for some pods. {@code space} is how many its resources would take, and {@code pods} how many may go there. */
record Slot(int node, int tier, long space, int turn, long pods) implements Comparable<Slot> {
    /** The tightest nodes first, which keeps whole nodes for the pods that need them. */
    @Override
    public int compareTo(Slot other) {
        return compareTo(other.tier, other.space, other.turn);
    }

    int compareTo(int otherTier, long otherSpace, int otherTurn) {
        if (tier != otherTier) {
            return Integer.compare(tier, otherTier);
        }
        return space != otherSpace ? Long.compare(space, otherSpace) : Integer.compare(turn, otherTurn);
    }

    Slot limitedTo(long fewer) {
        return new Slot(node, tier, space, turn, Math.min(pods, fewer));
    }
}
