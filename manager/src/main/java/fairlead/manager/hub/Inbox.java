package fairlead.manager.hub;

import fairlead.api.Json;
import fairlead.api.fairness.FairQueue;
import fairlead.api.fairness.FairSlots;
import fairlead.api.kube.Bulk;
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
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for the core. A newer version of an object takes the place of one that is still waiting, so a
 * busy hub adds no more events than it has objects. Safe from any thread.
 *
 * <p>The events of one namespace keep their order, and so do the common events, which belong to no namespace. The common
 * events get every other turn, and the namespaces share the rest. To the core, an event that is overtaken looks like a
 * watch that lags.
 */
final class Inbox {
    private static final String COMMON = "";

    private record Identity(ResourceType type, ObjectKey key, String uid) {}

    private static final class Slot {
        final CompletableFuture<Void> taken = new CompletableFuture<>();
        final String namespace;
        final @Nullable Identity identity;
        Event event;

        Slot(Event event, @Nullable Identity identity) {
            this.event = event;
            this.identity = identity;
            this.namespace = namespaceOf(event);
        }
    }

    /** Events that may overtake each other. None overtakes an event of an earlier stage. */
    private static final class Stage {
        final Deque<Slot> common = new ArrayDeque<>();
        final FairQueue<Slot> namespaced = new FairQueue<>(slot -> slot.namespace);
        boolean takesMore = true;

        boolean isEmpty() {
            return common.isEmpty() && namespaced.isEmpty();
        }
    }

    /** No stage is empty. */
    private final Deque<Stage> stages = new ArrayDeque<>();

    private final Map<Identity, Slot> replaceable = new HashMap<>();
    private final Map<String, Slot> lastByNamespace = new HashMap<>();
    private boolean isCommonsTurn;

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
        enqueue(slot);
        notifyAll();
    }

    /** Completes once all that waits now has been taken. */
    synchronized CompletableFuture<Void> emptied() {
        return CompletableFuture.allOf(
                lastByNamespace.values().stream().map(last -> last.taken).toArray(CompletableFuture[]::new));
    }

    /** Completes once the common events that wait now, such as the reports of agents, have been taken. */
    synchronized CompletableFuture<Void> commonTaken() {
        Slot last = lastByNamespace.get(COMMON);
        return last == null ? CompletableFuture.completedFuture(null) : last.taken;
    }

    /** The next events, or none if none comes in time. A large object counts as several events towards the limit. */
    synchronized List<Event> take(int limit, Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (stages.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        List<Event> taken = new ArrayList<>();
        for (int weight = 0; !stages.isEmpty() && weight < limit; ) {
            Slot slot = dequeue();
            replaceable.remove(slot.identity, slot);
            lastByNamespace.remove(slot.namespace, slot);
            taken.add(slot.event);
            weight += FairSlots.weightOf(bytesIn(slot.event));
            slot.taken.complete(null);
        }
        return taken;
    }

    private void enqueue(Slot slot) {
        boolean isBarrier = isBarrier(slot.event);
        if (isBarrier || stages.isEmpty() || !stages.getLast().takesMore) {
            stages.add(new Stage());
        }
        Stage stage = stages.getLast();
        stage.takesMore = !isBarrier;
        if (slot.namespace.equals(COMMON)) {
            stage.common.add(slot);
        } else {
            stage.namespaced.add(slot);
        }
        lastByNamespace.put(slot.namespace, slot);
    }

    private Slot dequeue() {
        Stage stage = stages.getFirst();
        isCommonsTurn = !stage.common.isEmpty() && (!isCommonsTurn || stage.namespaced.isEmpty());
        Slot slot =
                isCommonsTurn ? stage.common.remove() : stage.namespaced.poll().orElseThrow();
        if (stage.isEmpty()) {
            stages.removeFirst();
        }
        return slot;
    }

    /** Such an event says something about all that came before it, such as that the lists are complete. */
    private static boolean isBarrier(Event event) {
        return event instanceof Event.Synced || event instanceof Event.Leads || event instanceof Event.Kinds;
    }

    private static String namespaceOf(Event event) {
        return event instanceof Event.Replied replied
                ? replied.write().request().key().namespace()
                : changeIn(event).map(change -> change.key().namespace()).orElse(COMMON);
    }

    private static int bytesIn(Event event) {
        if (event instanceof Event.Replied replied) {
            return replied.write().objectBytes();
        }
        return changeIn(event).orElse(null) instanceof Change.Stored stored ? Bulk.sizeOf(stored.object()) : 0;
    }

    private static Optional<Change> changeIn(Event event) {
        if (event instanceof Event.Observed observed) {
            return Optional.of(observed.change());
        }
        if (event instanceof Event.QueuedPod pod) {
            return Optional.of(pod.change());
        }
        return event instanceof Event.FailedHubPod pod ? Optional.of(pod.change()) : Optional.empty();
    }
}
