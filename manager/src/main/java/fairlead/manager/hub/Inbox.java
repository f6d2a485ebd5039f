package fairlead.manager.hub;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Event;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for the core. A newer version of an object takes the place of one that is still waiting, so a
 * busy hub adds no more events than it has objects. Safe from any thread.
 */
final class Inbox {
    private record Identity(ResourceType type, ObjectKey key, String uid) {}

    private static final class Slot {
        final CompletableFuture<Void> taken = new CompletableFuture<>();
        final @Nullable Identity identity;
        Event event;

        Slot(Event event, @Nullable Identity identity) {
            this.event = event;
            this.identity = identity;
        }
    }

    private final Deque<Slot> slots = new ArrayDeque<>();
    private final Map<Identity, Slot> replaceable = new HashMap<>();

    synchronized void add(Event event) {
        Slot slot = new Slot(event, null);
        if (event instanceof Event.Observed observed && observed.change() instanceof Change.Stored stored) {
            Identity identity = new Identity(
                    stored.type(), stored.key(), Json.text(stored.object().at("/metadata/uid")));
            slot = new Slot(event, identity);
            Slot older = replaceable.putIfAbsent(identity, slot);
            if (older != null) {
                older.event = event;
                return;
            }
        } else if (event instanceof Event.Observed observed && observed.change() instanceof Change.Deleted deleted) {
            // An object that leaves a watch's selector may come back, and must then be heard of after this.
            replaceable.remove(new Identity(deleted.type(), deleted.key(), deleted.uid()));
        } else if (event instanceof Event.Kinds) {
            // The core reads an object by the kinds that it knows, so no object may overtake this event.
            replaceable.clear();
        }
        slots.add(slot);
        notifyAll();
    }

    /** Completes once all that waits now has been taken. */
    synchronized CompletableFuture<Void> emptied() {
        return slots.isEmpty() ? CompletableFuture.completedFuture(null) : slots.getLast().taken;
    }

    /** The oldest events, or none if none comes in time. */
    synchronized List<Event> take(int limit, Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (slots.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        List<Event> taken = new ArrayList<>();
        while (!slots.isEmpty() && taken.size() < limit) {
            Slot slot = slots.remove();
            replaceable.remove(slot.identity, slot);
            taken.add(slot.event);
            slot.taken.complete(null);
        }
        return taken;
    }
}
