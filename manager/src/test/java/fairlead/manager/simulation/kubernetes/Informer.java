package fairlead.manager.simulation.kubernetes;

import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.OrderedChannel;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A list and then a watch of one resource. Each watch lags on its own. A broken watch misses events and lists again. */
public final class Informer {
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

    private boolean streaming;
    private boolean listed;
    private boolean watching;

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
        return listed;
    }

    /** False only once the watch is known to be down. A watch that merely lags looks healthy. */
    public boolean isWatching() {
        return watching;
    }

    private void list() {
        for (ObjectNode old : List.copyOf(sent.values())) {
            if (api.find(type, Kube.uid(old)).filter(selector).isEmpty()) {
                sendDeleted(old);
            }
        }
        api.all(type).filter(selector).forEach(this::sendStored);
        streaming = true;
        channel.send(Duration.ZERO, () -> {
            listed = true;
            watching = true;
        });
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
        } else if (sent.containsKey(ObjectKey.of(commit.after()))) {
            sendDeleted(commit.after());
        }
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
        channel.send(time.millis(1, most), watcher.whileAlive(() -> listener.accept(change)));
    }
}
