package fairlead.runtime.kube;

import fairlead.api.Backoff;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lists, then watches, and hands each change to a listener. Unlike fabric8's informer, it holds one object at a time,
 * parses it once, and reads no faster than its context keeps up.
 */
public final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    private static final int PAGE = 500;
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(4));
    /** A watch lasts from this to twice as long. Opening it again has the credentials checked again. */
    private static final int SHORTEST_SECONDS = 300;
    /** A watch that lasted this long was a good one, so the backoff starts over. */
    private static final Duration STABLE = Duration.ofSeconds(10);

    /** What to watch. Empty strings select everything. */
    public record Scope(ResourceType type, String namespace, String labelSelector, List<String> excludedPhases) {
        public static Scope all(ResourceType type) {
            return new Scope(type, "", "", List.of());
        }

        public Scope in(String only) {
            return new Scope(type, only, labelSelector, excludedPhases);
        }

        public Scope labelled(String selector) {
            return new Scope(type, namespace, selector, excludedPhases);
        }

        /** A pod that ends is then seen as deleted. */
        public static Scope unfinishedPods() {
            return new Scope(ResourceType.POD, "", "", List.of("Succeeded", "Failed"));
        }

        public static Scope failedPods() {
            return new Scope(ResourceType.POD, "", "", List.of("Pending", "Running", "Succeeded", "Unknown"));
        }

        /** Ends in a separator, for more parameters to follow. */
        private String url() {
            String phases = excludedPhases.stream()
                    .map(phase -> "status.phase!=" + phase)
                    .collect(Collectors.joining(","));
            return (type.group().isEmpty() ? "/api/" : "/apis/")
                    + type.apiVersion()
                    + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
                    + "/" + type.plural() + "?"
                    + parameter("labelSelector", labelSelector)
                    + parameter("fieldSelector", phases);
        }
    }

    private final Vertx vertx;
    private final Context context;
    private final Scope scope;
    private final ResponseReader source;
    private final KnownObjects sightings;
    private final Supplier<Future<?>> readyForMore;
    private final Promise<Void> listed = Promise.promise();
    /** Where the next watch starts. Empty if a list must come first. */
    private String resourceVersion = "";

    private int failures;
    private volatile String lastError = "";
    private volatile boolean open;
    private volatile boolean wasOpen;
    private volatile boolean stopped;

    Watch(
            Vertx vertx,
            ResponseReader source,
            Scope scope,
            Consumer<Change> listener,
            Supplier<Future<?>> readyForMore) {
        this.readyForMore = readyForMore;
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.scope = scope;
        this.source = source;
        this.sightings = new KnownObjects(scope.type(), change -> tell(listener, change));
        context.runOnContext(unused -> resume());
    }

    /** Completes once the listener has been given every object of the first list. */
    public Future<Void> listed() {
        return listed.future();
    }

    public boolean isOpen() {
        return open && !stopped;
    }

    /** Why the listener may be missing changes right now. A first list that is going well is no trouble. */
    public Optional<String> trouble() {
        return isOpen() || (!wasOpen && lastError.isEmpty())
                ? Optional.empty()
                : Optional.of("the watch of %s is down%s"
                        .formatted(scope.type().qualifiedPlural(), lastError.isEmpty() ? "" : ": " + lastError));
    }

    boolean isEmpty() {
        return sightings.isEmpty();
    }

    public void stop() {
        stopped = true;
        context.runOnContext(unused -> source.close());
    }

    private void resume() {
        if (stopped) {
            return;
        }
        if (resourceVersion.isEmpty()) {
            sightings.beginList();
            list("");
        } else {
            follow();
        }
    }

    /** Without a resourceVersion, a list is a consistent one and never comes from a stale cache. */
    private void list(String token) {
        // These are an agent's long lists. Without the optimising compiler, it inflates far faster than it decrypts.
        boolean compressed =
                scope.type().equals(ResourceType.POD) || scope.type().equals(ResourceType.NODE);
        source.page(scope.url() + parameter("continue", token) + "limit=" + PAGE, compressed, sightings::stored)
                .onComplete(this::paged, this::failed);
    }

    private void paged(JsonNode metadata) {
        if (stopped) {
            return;
        }
        String token = Json.text(metadata.path("continue"));
        if (!token.isEmpty()) {
            // A later list passes on only what has changed, and the watch counts as down while it lasts.
            Future<?> ready = wasOpen ? Future.succeededFuture() : readyForMore.get();
            ready.onComplete(unused -> list(token));
            return;
        }
        sightings.endList();
        resourceVersion = Json.text(metadata.path("resourceVersion"));
        // Behind whatever the listener has queued on this context.
        context.runOnContext(unused -> listed.tryComplete());
        follow();
    }

    private void follow() {
        long began = System.nanoTime();
        String url = scope.url()
                + parameter("resourceVersion", resourceVersion)
                + "watch=true&allowWatchBookmarks=true&timeoutSeconds="
                + ThreadLocalRandom.current().nextInt(SHORTEST_SECONDS, 2 * SHORTEST_SECONDS);
        source.events(url, this::opened, this::heard).onComplete(end -> {
            if (open && System.nanoTime() - began > STABLE.toNanos()) {
                failures = 0;
            }
            open = false;
            if (end.succeeded()) {
                retry();
            } else {
                failed(end.cause());
            }
        });
    }

    private void opened() {
        open = true;
        wasOpen = true;
        lastError = "";
    }

    private void heard(ObjectNode event) {
        if (!(event.path("object") instanceof ObjectNode object)) {
            throw new ResponseReader.Refusal(200, "the answer is not a watch");
        }
        switch (Json.text(event.path("type"))) {
            case "ADDED", "MODIFIED" -> sightings.stored(object);
            case "DELETED" -> sightings.gone(ObjectKey.of(object));
            case "ERROR" ->
                throw new ResponseReader.Refusal(object.path("code").asInt(500), Json.text(object.path("message")));
            default -> {
                // A bookmark brings only its version.
            }
        }
        resourceVersion = Json.text(object.path("metadata").path("resourceVersion"));
    }

    private void failed(Throwable failure) {
        if (failure instanceof ResponseReader.Refusal refusal && refusal.needsNewList()) {
            resourceVersion = "";
        }
        String error = Text.cause(failure);
        if (!error.equals(lastError) && !stopped) {
            LOG.warn("Cannot watch {}, will retry: {}", scope.type().qualifiedPlural(), error);
        }
        lastError = error;
        retry();
    }

    private void retry() {
        if (stopped) {
            return;
        }
        long pause = failures == 0
                ? 1
                : RETRY.after(failures, ThreadLocalRandom.current()).toMillis();
        failures++;
        vertx.setTimer(pause, id -> resume());
    }

    /** One object that the listener cannot take must not cost it the others. */
    private void tell(Consumer<Change> listener, Change change) {
        try {
            if (!stopped) {
                listener.accept(change);
            }
        } catch (RuntimeException bug) {
            LOG.error("Cannot take a change to {} {}", scope.type().kind(), change.key(), bug);
        }
    }

    private static String parameter(String name, String value) {
        return value.isEmpty() ? "" : name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8) + "&";
    }
}
