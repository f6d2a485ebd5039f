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

/** A list and then a watch of one resource. Each lags on its own, and one that breaks misses events and lists again. */
public final class Informer {
    private final Timeline time;
    private final Faults faults;
    private final ApiServer api;
    private final Lifetime watcher;
    private final ResourceType type;
    private final Predicate<JsonNode> selector;
    private final Consumer<Change> listener;
    private final OrderedChannel lane;
    /** What the listener will have been told once the lane is empty. */
    private final Map<ObjectKey, ObjectNode> told = new TreeMap<>();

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
        this.lane = new OrderedChannel(time);
        api.onCommit(this::committed);
        watcher.after(time.millis(1, 200), this::list);
    }

    public boolean hasListed() {
        return listed;
    }

    /** False only once the watch is known to be down. One that merely lags looks sound. */
    public boolean isWatching() {
        return watching;
    }

    private void list() {
        for (ObjectNode old : List.copyOf(told.values())) {
            if (api.find(type, Kube.uid(old)).filter(selector).isEmpty()) {
                tellDeleted(old);
            }
        }
        api.all(type).filter(selector).forEach(this::tellStored);
        streaming = true;
        lane.carry(Duration.ZERO, () -> {
            listed = true;
            watching = true;
        });
    }

    private void committed(Commit commit) {
        if (!streaming || watcher.isOver() || !commit.type().equals(type)) {
            return;
        }
        if (faults.strikes(Fault.WATCH_BREAKS, 0.02)) {
            streaming = false;
            lane.carry(time.millis(0, 5000), () -> {
                watching = false;
                watcher.after(time.millis(250, 15_000), this::list);
            });
        } else if (!commit.removed() && selector.test(commit.after())) {
            tellStored(commit.after());
        } else if (told.containsKey(ObjectKey.of(commit.after()))) {
            tellDeleted(commit.after());
        }
    }

    private void tellStored(ObjectNode object) {
        if (!object.equals(told.put(ObjectKey.of(object), object))) {
            tell(new Change.Stored(type, object));
        }
    }

    private void tellDeleted(ObjectNode object) {
        told.remove(ObjectKey.of(object));
        tell(new Change.Deleted(type, ObjectKey.of(object), Kube.uid(object)));
    }

    private void tell(Change change) {
        int most = !faults.strikes(Fault.WATCH_LAGS, 0.05) ? 40 : time.chance(0.8) ? 8000 : 45_000;
        lane.carry(time.millis(1, most), watcher.whileAlive(() -> listener.accept(change)));
    }
}
