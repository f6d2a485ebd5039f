package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.limits.RuntimeLimits;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lists a collection, then watches it, and hands each change to a listener, as client-go's Reflector does. It retries
 * until it is stopped. docs/architecture.md says why fabric8's informers are not used.
 */
public final class Watch implements Watched {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);

    /** A watch of these pods reports a pod that ends as deleted. */
    public static final ApiPath UNFINISHED_PODS =
            ApiPath.of(ResourceType.POD).with("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed");

    public static final ApiPath FAILED_PODS = ApiPath.of(ResourceType.POD)
            .with(
                    "fieldSelector",
                    "status.phase!=Pending,status.phase!=Running,status.phase!=Succeeded,status.phase!=Unknown");

    /** Told how the watch is doing, on its context. */
    public interface Observer {
        /** The watch has opened, brought an event or ended in order, so the listener has missed nothing until now. */
        default void upToDate() {}

        /** A list or a watch has failed, and will be retried unless the observer stops it. */
        default void failed(Throwable failure) {}
    }

    /** A call of {@link #caughtUp} that has not been answered. */
    private static final class Awaited {
        final Predicate<JsonNode> isLaterWrite;
        final Promise<Void> done = Promise.promise();
        boolean hasListBegun;

        Awaited(Predicate<JsonNode> isLaterWrite) {
            this.isLaterWrite = isLaterWrite;
        }
    }

    private final Vertx vertx;
    private final Context context;
    private final ResourceType type;
    private final KnownObjects known;
    private final Observer observer;
    private final Supplier<Future<?>> caughtUp;
    private final Promise<Void> listed = Promise.promise();
    private final List<Awaited> awaited = new ArrayList<>();

    /** A source that has been replaced may still deliver what was on its way, which is dropped. */
    private ListerWatcher source;

    /** Where the next watch starts. Empty if a list must come first. */
    private String resourceVersion = "";

    private int failures;
    private long retryTimer = -1;
    private long closedAt;
    private volatile boolean isListing;
    private volatile String lastError = "";
    private volatile boolean open;
    private volatile boolean wasOpen;
    private volatile boolean stopped;

    Watch(
            Vertx vertx,
            ListerWatcher source,
            ResourceType type,
            Consumer<Change> listener,
            Observer observer,
            Supplier<Future<?>> caughtUp) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.type = type;
        this.source = source;
        this.known = new KnownObjects(type, change -> deliver(listener, change));
        this.observer = observer;
        this.caughtUp = caughtUp;
        context.runOnContext(unused -> resume());
    }

    @Override
    public ResourceType type() {
        return type;
    }

    @Override
    public Future<Void> listed() {
        return listed.future();
    }

    /** Like the three methods below, use it from the watch's context, after the first list. */
    @Override
    public Set<ObjectKey> keys() {
        return known.keys();
    }

    @Override
    public Future<Void> caughtUp(Predicate<JsonNode> isLaterWrite) {
        Awaited call = new Awaited(isLaterWrite);
        awaited.add(call);
        return call.done.future();
    }

    @Override
    public void reconnect() {
        if (!resourceVersion.isEmpty()) {
            restart();
        }
    }

    @Override
    public void relist() {
        resourceVersion = "";
        restart();
    }

    /** Whether a list is under way, and has brought an object since it began or last failed. */
    public boolean isListing() {
        return isListing;
    }

    public boolean isOpen() {
        return open && !stopped;
    }

    /** Why the listener may be missing changes right now. Empty during a first list that has not failed. */
    public Optional<String> trouble() {
        return isOpen() || (!wasOpen && lastError.isEmpty())
                ? Optional.empty()
                : Optional.of("the watch of %s is down%s"
                        .formatted(type.qualifiedPlural(), lastError.isEmpty() ? "" : ": " + lastError));
    }

    /** Whether the last request has failed, and no list has advanced since. */
    boolean isFailing() {
        return !lastError.isEmpty() && !isListing;
    }

    /** How long ago the watch last closed. Until it first opens, how long ago the first list ended. */
    Duration downtime() {
        return Duration.ofNanos(System.nanoTime() - closedAt);
    }

    /** Stops, and tells the listener that every object has gone. */
    void stopAndForget() {
        known.beginList();
        known.endList();
        stop();
    }

    public void stop() {
        stopped = true;
        context.runOnContext(unused -> source.close());
    }

    private void restart() {
        ListerWatcher replaced = source;
        source = replaced.anew();
        replaced.close();
        vertx.cancelTimer(retryTimer);
        closedAt = open ? System.nanoTime() : closedAt;
        open = false;
        isListing = false;
        resume();
    }

    private void resume() {
        if (stopped) {
            return;
        }
        if (!resourceVersion.isEmpty()) {
            watch();
            return;
        }
        if (!source.isMidList()) {
            known.beginList();
            awaited.forEach(call -> call.hasListBegun = true);
        }
        // A relist is not paced: it passes on only what has changed, and the watch counts as down while it lasts.
        source.list(unlessReplaced(this::onItem), wasOpen ? Future::succeededFuture : caughtUp)
                .onComplete(unlessReplaced(this::endList)::accept, unlessReplaced(this::failed)::accept);
    }

    private void onItem(ObjectNode item) {
        isListing = true;
        known.stored(item);
    }

    private void endList(String version) {
        isListing = false;
        if (version.isEmpty()) {
            // Some other JSON must not pass for a list from which every object has gone.
            failed(ApiException.notA("list"));
        } else if (!stopped) {
            known.endList();
            resourceVersion = version;
            closedAt = listed.future().isComplete() ? closedAt : System.nanoTime();
            // The promise completes after the tasks that the listener has queued on this context.
            context.runOnContext(unused -> listed.tryComplete());
            answer(call -> call.hasListBegun);
            watch();
        }
    }

    private void watch() {
        long began = System.nanoTime();
        String from = resourceVersion;
        Consumer<Runnable> run = unlessReplaced(Runnable::run);
        Consumer<AsyncResult<Void>> onEnd = unlessReplaced(end -> closed(end, began, from));
        source.watch(resourceVersion, () -> run.accept(this::opened), unlessReplaced(this::onEvent))
                .onComplete(onEnd::accept);
    }

    private void closed(AsyncResult<Void> end, long began, String from) {
        if (open && System.nanoTime() - began > RuntimeLimits.STABLE_WATCH.toNanos()) {
            failures = 0;
        } else if (!resourceVersion.equals(from)) {
            // A server drops a watcher that lags again and again, and a growing backoff would only make it lag more.
            failures = Math.min(failures, 1);
        }
        closedAt = open ? System.nanoTime() : closedAt;
        open = false;
        if (end.succeeded()) {
            observer.upToDate();
            retry(Duration.ZERO);
        } else {
            failed(end.cause());
        }
    }

    private void opened() {
        open = true;
        wasOpen = true;
        lastError = "";
        observer.upToDate();
    }

    private void onEvent(ObjectNode event) {
        if (!(event.path("object") instanceof ObjectNode object)) {
            throw ApiException.notA("watch");
        }
        switch (Json.text(event.path("type"))) {
            case "ADDED", "MODIFIED" -> {
                known.stored(object);
                answer(call -> call.isLaterWrite.test(object));
            }
            case "DELETED" -> known.gone(ObjectKey.of(object));
            case "ERROR" -> throw new ApiException(object.path("code").asInt(500), object, null);
            default -> {
                // A bookmark brings only its version.
            }
        }
        resourceVersion = Json.text(object.path("metadata").path("resourceVersion"));
        observer.upToDate();
    }

    /** Like {@link #listed}, a call is answered after the tasks that the listener has queued on this context. */
    private void answer(Predicate<Awaited> isCaughtUp) {
        awaited.removeIf(call -> {
            boolean isDue = isCaughtUp.test(call);
            if (isDue) {
                context.runOnContext(unused -> call.done.complete());
            }
            return isDue;
        });
    }

    private <T> Consumer<T> unlessReplaced(Consumer<T> handler) {
        ListerWatcher current = source;
        return value -> {
            if (current.equals(source)) {
                handler.accept(value);
            }
        };
    }

    private void failed(Throwable failure) {
        isListing = false;
        if (stopped) {
            return;
        }
        // The server lacks the version to watch from: it is too old (410) or, after a restore of etcd, too new (504).
        if (failure instanceof ApiException refusal && (refusal.code() == 410 || refusal.code() == 504)) {
            resourceVersion = "";
        }
        String error = Text.cause(failure);
        if (!error.equals(lastError)) {
            LOG.warn("Cannot watch {}, will retry: {}", type.qualifiedPlural(), error);
        }
        lastError = error;
        observer.failed(failure);
        retry(ApiException.retryAfter(failure));
    }

    /** The backoff is added to Retry-After, so that its jitter keeps the refused clients from returning together. */
    private void retry(Duration retryAfter) {
        long backoff = failures == 0
                ? 1
                : RuntimeLimits.WATCH_RETRY
                        .after(failures, ThreadLocalRandom.current())
                        .toMillis();
        failures++;
        if (!stopped) {
            retryTimer = vertx.setTimer(retryAfter.toMillis() + backoff, id -> resume());
        }
    }

    /** A listener that throws on one object still gets the other objects. */
    private void deliver(Consumer<Change> listener, Change change) {
        try {
            if (!stopped) {
                listener.accept(change);
            }
        } catch (RuntimeException bug) {
            LOG.error("Cannot take a change to {} {}", type.kind(), change.key(), bug);
        }
    }
}
