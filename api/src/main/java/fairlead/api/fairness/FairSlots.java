package fairlead.api.fairness;

import java.util.HashMap;
import java.util.Map;

/**
 * Bounds the requests in flight. A namespace gets another slot only while it holds fewer than are free, so one namespace
 * takes half of them, two take a third each, and a newcomer need not wait for anyone's reply. Not thread-safe.
 */
public final class FairSlots {
    /** About this much JSON costs an API server, or Fairlead, as much as the rest of a request does. */
    private static final int BYTES_PER_SLOT = 64 << 10;

    private final Map<String, Integer> heldByNamespace = new HashMap<>();
    private int free;

    public FairSlots(int slots) {
        this.free = slots;
    }

    /** As how many small objects an object of this size counts. */
    public static int weightOf(int bytes) {
        return 1 + bytes / BYTES_PER_SLOT;
    }

    public boolean hasRoomFor(String namespace) {
        return roomFor(namespace) > 0;
    }

    /** How many small requests the namespace may start now. */
    public int roomFor(String namespace) {
        return Math.max(0, (free - heldByNamespace.getOrDefault(namespace, 0) + 1) / 2);
    }

    /** A request for a large object takes several slots, even if that is more than the namespace has room for. */
    public void take(String namespace, int bytes) {
        change(namespace, weightOf(bytes));
    }

    public void release(String namespace, int bytes) {
        change(namespace, -weightOf(bytes));
    }

    private void change(String namespace, int slots) {
        free -= slots;
        heldByNamespace.merge(namespace, slots, (held, more) -> held + more == 0 ? null : held + more);
    }
}
