package fairlead.manager.simulation.kubernetes;

import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.OrderedChannel;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.runtime.kube.Watched;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A list and then a watch of one resource. Each watch lags on its own. A broken watch misses events and lists again. */
public final class Informer implements Watched {
    private record Awaited(Predicate<JsonNode> isLaterWrite, Promise<Void> done) {}

    private final Timeline time;
    private final Faults faults;
    private final ApiServer api;
    private final Lifetime watcher;
    private final ResourceType type;
    private final Predicate<JsonNode> selector;
    private final Consumer<Change> listener;
    private final OrderedChannel channel;
    /** The listener's view once every event in the channel has arrived. */
    private final Map<ObjectKey, ObjectNode> sent = new TreeMap<>();

    private final Map<ObjectKey, ObjectNode> delivered = new TreeMap<>();
    private final Promise<Void> listed = Promise.promise();
    private final List<Awaited> awaited = new ArrayList<>();
    private boolean streaming;
    private boolean watching;
    private Duration lag = Duration.ZERO;

    Informer(
            Timeline time,
            Faults faults,
            ApiServer api,
            Lifetime watcher,
            ResourceType type,
            Predicate<JsonNode> selector,
            Consumer<Change> listener) {
        this.time = time;
        this.faults = faults;
        this.api = api;
        this.watcher = watcher;
        this.type = type;
        this.selector = selector;
        this.listener = listener;
        this.channel = new OrderedChannel(time);
        api.onCommit(type, this::committed);
        watcher.after(time.millis(1, 200), this::list);
    }

    public boolean hasListed() {
        return listed.future().isComplete();
    }

    @Override
    public ResourceType type() {
        return type;
    }

    @Override
    public Future<Void> listed() {
        return listed.future();
    }

    @Override
    public Set<ObjectKey> keys() {
        return delivered.keySet();
    }

    @Override
    public Future<Void> caughtUp(Predicate<JsonNode> isLaterWrite) {
        Awaited call = new Awaited(isLaterWrite, Promise.promise());
        awaited.add(call);
        return call.done().future();
    }

    /** What is on its way stays late, as when it is the server's cache that is behind. */
    @Override
    public void reconnect() {
        lag = Duration.ZERO;
    }

    @Override
    public void relist() {
        reconnect();
        streaming = false;
        watcher.after(time.millis(1, 200), this::list);
    }

    /** False only once the watch is known to be down. A watch that merely lags looks healthy. */
    public boolean isWatching() {
        return watching;
    }

    /** Every event is this late until the watch is opened again. */
    public void lagBy(Duration delay) {
        lag = delay;
    }

    /** Returns a check for later: of the objects that have not changed since this call, the listener must know the truth. */
    public Runnable expectToCatchUp() {
        Map<ObjectKey, ObjectNode> before = stored();
        Set<ObjectKey> keys = new TreeSet<>(before.keySet());
        keys.addAll(delivered.keySet());
        api.onCommit(type, commit -> keys.remove(ObjectKey.of(commit.after())));
        return () -> keys.forEach(key -> {
            if (!Objects.equals(before.get(key), delivered.get(key))) {
                throw new AssertionError("A manager leads with a stale view of %s %s".formatted(type.kind(), key));
            }
        });
    }

    private Map<ObjectKey, ObjectNode> stored() {
        return api.all(type).filter(selector).collect(Collectors.toMap(ObjectKey::of, object -> object));
    }

    private void list() {
        for (ObjectNode old : List.copyOf(sent.values())) {
            if (api.find(type, Kube.uid(old)).filter(selector).isEmpty()) {
                sendDeleted(old);
            }
        }
        api.all(type).filter(selector).forEach(this::sendStored);
        streaming = true;
        List<Awaited> earlierCalls = List.copyOf(awaited);
        channel.send(Duration.ZERO, watcher.whileAlive(() -> {
            watching = true;
            listed.tryComplete();
            earlierCalls.forEach(this::answer);
        }));
    }

    private void committed(Commit commit) {
        if (!streaming || watcher.isOver()) {
            return;
        }
        if (faults.injects(Fault.WATCH_BREAKS, 0.02)) {
            streaming = false;
            channel.send(time.millis(0, 5000), () -> {
                watching = false;
                watcher.after(time.millis(250, 15_000), this::list);
            });
        } else if (!commit.removed() && selector.test(commit.after())) {
            sendStored(commit.after());
            awaited.stream()
                    .filter(call -> call.isLaterWrite().test(commit.after()))
                    .forEach(call -> channel.send(Duration.ZERO, watcher.whileAlive(() -> answer(call))));
        } else if (sent.containsKey(ObjectKey.of(commit.after()))) {
            sendDeleted(commit.after());
        }
    }

    private void answer(Awaited call) {
        awaited.remove(call);
        call.done().tryComplete();
    }

    private void sendStored(ObjectNode object) {
        if (!object.equals(sent.put(ObjectKey.of(object), object))) {
            send(new Change.Stored(type, object));
        }
    }

    private void sendDeleted(ObjectNode object) {
        sent.remove(ObjectKey.of(object));
        send(new Change.Deleted(type, ObjectKey.of(object), Kube.uid(object)));
    }

    private void send(Change change) {
        int most = !faults.injects(Fault.WATCH_LAGS, 0.05) ? 40 : time.chance(0.8) ? 8000 : 45_000;
        channel.send(time.millis(1, most).plus(lag), watcher.whileAlive(() -> {
            if (change instanceof Change.Stored stored) {
                delivered.put(change.key(), stored.object());
            } else {
                delivered.remove(change.key());
            }
            listener.accept(change);
        }));
    }
}
