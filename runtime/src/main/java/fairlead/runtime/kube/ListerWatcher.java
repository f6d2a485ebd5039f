package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.limits.RuntimeLimits;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes the list and watch requests for one collection, one at a time, and hands on each object as it arrives. Use
 * from one Vert.x context.
 */
final class ListerWatcher {
    private final Vertx vertx;
    private final KubeClient kube;
    private final KubeClient.Options options;
    private final ApiPath collection;
    private final Map<String, String> listHeaders;
    private final Map<String, String> watchHeaders;
    private String continueToken = "";
    private @Nullable StreamedResponse response;
    private boolean closed;

    ListerWatcher(
            Vertx vertx,
            KubeClient kube,
            KubeClient.Options options,
            ApiPath collection,
            String accept,
            String watchAccept) {
        this.watchHeaders = Map.of("Accept", watchAccept);
        this.vertx = vertx;
        this.kube = kube;
        this.options = options;
        this.collection = collection;
        // Pods and nodes make an agent's long lists, and its JVM inflates bytes faster than it decrypts them.
        boolean gzip =
                collection.type().equals(ResourceType.POD) || collection.type().equals(ResourceType.NODE);
        this.listHeaders = gzip ? Map.of("Accept", accept, "Accept-Encoding", "gzip") : Map.of("Accept", accept);
    }

    /** Another for the same collection, which has made no request yet. */
    ListerWatcher anew() {
        return new ListerWatcher(
                vertx,
                kube,
                options,
                collection,
                listHeaders.getOrDefault("Accept", KubeClient.JSON),
                watchHeaders.getOrDefault("Accept", KubeClient.JSON));
    }

    /** Whether the next {@link #list} resumes a list that broke off. */
    boolean isMidList() {
        return !continueToken.isEmpty();
    }

    /**
     * Reads the remaining pages, and gives the list's resourceVersion. After a failure the next call asks for the same
     * page again, or for the first page if the continue token has expired.
     */
    Future<String> list(Consumer<ObjectNode> onItem, Supplier<Future<?>> beforeNextPage) {
        return Future.<String>future(listed -> readPages(onItem, beforeNextPage, listed))
                .recover(failure -> {
                    if (failure instanceof ApiException refusal && refusal.isExpired()) {
                        continueToken = "";
                    }
                    return Future.failedFuture(failure);
                });
    }

    /** Lists without a watch. Only a page that was refused with Retry-After is asked for again, so no item comes twice. */
    Future<String> listOnce(Consumer<ObjectNode> onItem, int retries) {
        return list(onItem, Future::succeededFuture).recover(failure -> {
            Duration pause = ApiException.retryAfter(failure);
            return pause.isZero() || retries == 0 || (failure instanceof ApiException refusal && refusal.isExpired())
                    ? Future.failedFuture(failure)
                    : vertx.timer(pause.toMillis()).compose(over -> listOnce(onItem, retries - 1));
        });
    }

    /** A list that names no resourceVersion is consistent, and never comes from a stale cache. */
    private void readPages(Consumer<ObjectNode> onItem, Supplier<Future<?>> beforeNextPage, Promise<String> listed) {
        JsonSplitter items = JsonSplitter.ofList(json -> onItem.accept(parse(json)));
        open(collection.with("continue", continueToken).with("limit", RuntimeLimits.PAGE_SIZE), listHeaders)
                .compose(body -> body.readAll(options.responseTimeout(), items::feed))
                .map(end -> parse(items.envelope()))
                .onFailure(listed::fail)
                .onSuccess(page -> {
                    if (!page.has("items")) {
                        listed.fail(ApiException.notA("list"));
                        return;
                    }
                    continueToken = Json.text(page.at("/metadata/continue"));
                    if (isMidList()) {
                        beforeNextPage.get().onComplete(ready -> readPages(onItem, beforeNextPage, listed));
                    } else {
                        listed.complete(Json.text(page.at("/metadata/resourceVersion")));
                    }
                });
    }

    /** Hands on the events of one watch request, and completes when that request is over. */
    Future<Void> watch(String resourceVersion, Runnable onOpen, Consumer<ObjectNode> onEvent) {
        long longest = options.watchLength().toSeconds();
        ApiPath path = collection
                .with("resourceVersion", resourceVersion)
                .with("watch", true)
                .with("allowWatchBookmarks", true)
                .with("timeoutSeconds", ThreadLocalRandom.current().nextLong(longest / 2, longest + 1));
        JsonSplitter events = JsonSplitter.ofSequence(json -> onEvent.accept(parse(json)));
        // Where nothing changes even bookmarks may stop, so silence is a fault only once the watch should have ended.
        boolean mayBeSilent = options.watchSilence().toSeconds() < longest;
        return open(path, watchHeaders).compose(body -> {
            onOpen.run();
            return body.readAll(options.watchSilence(), events::feed)
                    .recover(failure -> mayBeSilent && failure instanceof TimeoutException
                            ? Future.succeededFuture()
                            : Future.failedFuture(failure));
        });
    }

    void close() {
        closed = true;
        if (response != null) {
            response.cancel();
        }
    }

    private Future<StreamedResponse> open(ApiPath path, Map<String, String> headers) {
        if (closed) {
            return Future.failedFuture("closed");
        }
        return kube.download(path, headers).compose(body -> {
            response = body;
            if (closed) {
                body.cancel();
                return Future.failedFuture("closed");
            }
            return Future.succeededFuture(body);
        });
    }

    private static ObjectNode parse(byte[] json) {
        if (ManagedFields.parse(json) instanceof ObjectNode object) {
            return object;
        }
        throw ApiException.notA("JSON object");
    }
}
