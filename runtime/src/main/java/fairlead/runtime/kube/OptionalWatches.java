package fairlead.runtime.kube;

import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.limits.RuntimeLimits;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Watches of resources whose CRDs may be installed at any time, or never. Discovery is polled, since CRDs
 * themselves are far too large to watch. Use from one Vert.x context, on which the listeners are called too.
 */
public final class OptionalWatches {

    public sealed interface State {
        /** Not known yet, or being listed. */
        record Pending() implements State {}

        record Absent() implements State {}

        record Live() implements State {}

        record Faulty(String why) implements State {}
    }

    private static final class Slot {
        final ApiPath collection;
        State discovered = new State.Pending();

        @Nullable
        Watch watch;

        boolean listed;

        /** Whether the watch has yet to show that it has caught up. */
        boolean mayBeBehind;

        /** A failure from before the watch was asked to catch up does not show that it cannot. */
        boolean hasFailedSinceAsked;

        Slot(ApiPath collection) {
            this.collection = collection;
        }
    }

    private final Vertx vertx;
    private final Context context;
    private final KubeClient kube;
    private final Consumer<Change> listener;
    private final Map<ResourceType, Slot> slots = new LinkedHashMap<>();
    private long timer = -1;

    public OptionalWatches(Vertx vertx, KubeClient kube, Consumer<Change> listener) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.kube = kube;
        this.listener = listener;
    }

    /** Sets what to watch. The objects of a type that is left out are not reported as deleted. */
    public void want(List<ApiPath> collections) {
        Map<ResourceType, Slot> before = new HashMap<>(slots);
        slots.clear();
        for (ApiPath collection : collections) {
            slots.put(
                    collection.type(),
                    Objects.requireNonNullElseGet(before.remove(collection.type()), () -> new Slot(collection)));
        }
        before.values().forEach(OptionalWatches::close);
        discover();
    }

    public void stop() {
        want(List.of());
    }

    /** Whether the listener has been given every object of this type. */
    public boolean hasListed(ResourceType type) {
        Slot slot = slots.get(type);
        return slot != null && slot.listed;
    }

    public boolean isSettled() {
        return slots.entrySet().stream()
                .noneMatch(slot -> slot.getValue().mayBeBehind || state(slot.getKey()) instanceof State.Pending);
    }

    /**
     * Counts as unsettled until each open watch has its proof of having caught up. A watch that fails instead starts over,
     * and its objects are reported as deleted, so that a resource which cannot be read leaves nothing stale behind.
     */
    public void catchUp(Function<Watch, Future<?>> proof) {
        for (Slot slot : slots.values()) {
            Watch watch = slot.watch;
            if (watch != null) {
                slot.mayBeBehind = true;
                slot.hasFailedSinceAsked = false;
                proof.apply(watch).onSuccess(proved -> slot.mayBeBehind &= !watch.equals(slot.watch));
            }
        }
        discover();
    }

    public State state(ResourceType type) {
        Slot slot = slots.get(type);
        if (slot == null || slot.watch == null) {
            return slot == null ? new State.Pending() : slot.discovered;
        }
        Optional<String> trouble = slot.watch.trouble();
        if (trouble.isPresent() && (!slot.listed || slot.watch.downtime().compareTo(RuntimeLimits.WATCH_GAP) > 0)) {
            return new State.Faulty(trouble.get());
        }
        return slot.listed ? new State.Live() : new State.Pending();
    }

    private void discover() {
        vertx.cancelTimer(timer);
        slots.values().forEach(this::startOverIfStuck);
        List<Slot> asked = slots.values().stream()
                .filter(slot -> slot.watch == null || !slot.watch.isOpen())
                .toList();
        Future<?> round = asked.isEmpty()
                ? Future.succeededFuture()
                : kube.discover("/apis").compose(groups -> {
                    // One round requests each group version at most once.
                    Map<String, Future<Reply>> byApiVersion = new HashMap<>();
                    return Future.all(asked.stream()
                            .map(slot -> find(slot.collection.type(), groups, byApiVersion)
                                    .onSuccess(state -> discovered(slot, state)))
                            .toList());
                });
        round.onComplete(done -> {
            vertx.cancelTimer(timer);
            if (!slots.isEmpty()) {
                timer = vertx.setTimer(RuntimeLimits.DISCOVERY_POLL.toMillis(), id -> discover());
            }
        });
    }

    private void startOverIfStuck(Slot slot) {
        Watch watch = slot.watch;
        if (slot.mayBeBehind
                && (slot.hasFailedSinceAsked || !slot.listed)
                && watch != null
                && watch.isFailing()
                && state(slot.collection.type()) instanceof State.Faulty) {
            watch.stopAndForget();
            close(slot);
            slot.discovered = new State.Pending();
        }
    }

    private Future<State> find(ResourceType type, Reply groups, Map<String, Future<Reply>> byApiVersion) {
        // Every cluster serves the core group, which this discovery does not list.
        if (type.group().isEmpty()) {
            return Future.succeededFuture(new State.Live());
        }
        if (!(groups instanceof Reply.Ok ok)) {
            return Future.succeededFuture(new State.Faulty("discovery fails: " + groups.error()));
        }
        Map<String, Future<Reply>> versions = new TreeMap<>();
        ok.body().findValuesAsString("groupVersion").stream()
                .filter(version -> version.startsWith(type.group() + "/"))
                .forEach(version -> versions.put(
                        version, byApiVersion.computeIfAbsent(version, first -> kube.discover("/apis/" + version))));
        return Future.all(List.copyOf(versions.values())).map(all -> {
            Map<String, Reply> discovery = new TreeMap<>();
            versions.forEach((version, reply) -> discovery.put(version, reply.result()));
            return stateOf(type, List.copyOf(slots.keySet()), discovery);
        });
    }

    /**
     * A resource that is served only in a version that is not wanted is faulty, not absent: its objects exist but cannot
     * be seen. Of several wanted versions the first that is served is live and the others are absent, since each
     * version would show the same objects.
     *
     * @param discovery by API version, the resources of the type's group
     */
    static State stateOf(ResourceType type, List<ResourceType> wanted, Map<String, Reply> discovery) {
        List<String> wantedVersions = wanted.stream()
                .filter(other -> other.qualifiedPlural().equals(type.qualifiedPlural()))
                .map(ResourceType::apiVersion)
                .toList();
        Set<String> wantedFirst = new LinkedHashSet<>(wantedVersions);
        wantedFirst.addAll(discovery.keySet());
        for (String version : wantedFirst) {
            Reply reply = discovery.get(version);
            if (reply == null || reply.isNotFound()) {
                continue;
            }
            if (!(reply instanceof Reply.Ok list)) {
                return new State.Faulty("the discovery of %s fails: %s".formatted(version, reply.error()));
            }
            if (list.body().path("resources").findValuesAsString("name").contains(type.plural())) {
                if (wantedVersions.contains(version)) {
                    return version.equals(type.apiVersion()) ? new State.Live() : new State.Absent();
                }
                return new State.Faulty(
                        "%s is served as %s, and not as %s".formatted(type.qualifiedPlural(), version, type.version()));
            }
        }
        return new State.Absent();
    }

    private void discovered(Slot slot, State found) {
        if (!slot.equals(slots.get(slot.collection.type()))) {
            return;
        }
        if (found instanceof State.Live) {
            open(slot);
        } else if (slot.watch == null
                || (found instanceof State.Absent && slot.watch.keys().isEmpty())) {
            // Deleting a CRD deletes its objects first. While objects are still known, discovery is not believed.
            close(slot);
            slot.discovered = found;
        }
    }

    private void open(Slot slot) {
        if (slot.watch != null) {
            return;
        }
        Watch watch = kube.watch(
                slot.collection,
                change -> context.runOnContext(unused -> {
                    if (slot.equals(slots.get(change.type()))) {
                        listener.accept(change);
                    }
                }),
                new Watch.Observer() {
                    @Override
                    public void failed(Throwable failure) {
                        slot.hasFailedSinceAsked = true;
                    }
                });
        slot.watch = watch;
        watch.listed().onSuccess(listed -> slot.listed |= watch.equals(slot.watch));
    }

    private static void close(Slot slot) {
        if (slot.watch != null) {
            slot.watch.stop();
        }
        slot.watch = null;
        slot.listed = false;
        slot.mayBeBehind = false;
    }
}
