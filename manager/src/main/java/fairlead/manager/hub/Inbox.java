package fairlead.manager.hub;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The events that wait for the core. A newer version of an object takes the place of one that is still waiting, so a
 * busy hub adds no more than it holds. Safe from any thread.
 */
final class Inbox {
    private record Identity(ResourceType type, ObjectKey key, String uid) {}

    private final List<Event> events = new ArrayList<>();
    private final Map<Identity, Integer> places = new HashMap<>();

    private CompletableFuture<Void> nextTake = new CompletableFuture<>();

    synchronized void add(Event event) {
        if (event instanceof Event.Observed observed && observed.change() instanceof Change.Stored stored) {
            String uid = Json.text(stored.object().at("/metadata/uid"));
            Integer place = places.putIfAbsent(new Identity(stored.type(), stored.key(), uid), events.size());
            if (place != null) {
                events.set(place, event);
                return;
            }
        } else if (event instanceof Event.Observed observed && observed.change() instanceof Change.Deleted deleted) {
            // An object that leaves a watch's selector may come back, and must then be heard of after this.
            places.remove(new Identity(deleted.type(), deleted.key(), deleted.uid()));
        } else if (event instanceof Event.Kinds) {
            // The core reads an object by the kinds that it knows, so none may overtake this.
            places.clear();
        }
        events.add(event);
        notifyAll();
    }

    /** Completes once all that waits now has been taken. */
    synchronized CompletableFuture<Void> emptied() {
        return events.isEmpty() ? CompletableFuture.completedFuture(null) : nextTake;
    }

    /** All that waits, or nothing if nothing comes in time. */
    synchronized List<Event> take(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (events.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        List<Event> taken = List.copyOf(events);
        events.clear();
        places.clear();
        nextTake.complete(null);
        nextTake = new CompletableFuture<>();
        return taken;
    }
}
