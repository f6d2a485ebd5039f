package fairlead.manager.hub;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.limits.TakeoverLimits;
import fairlead.runtime.kube.Watched;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Proves that a watch which began before this manager had the Lease has delivered all that its predecessor wrote or saw.
 * A list proves that, but takes time in proportion to its objects. So in a large collection the manager annotates one
 * object, and waits for the watch to bring that mark, which comes after every earlier change.
 *
 * <p>Bookmarks cannot serve instead: where nothing changes, the API server's cache learns of etcd's progress only with
 * some versions and settings of both. The simulation runs this very class. Use from one thread, while holding the Lease.
 */
public final class CatchUp {
    private final String term;
    private final int mostToList;
    private final Function<Request, Future<Reply>> hub;
    private final Function<Duration, Future<?>> timer;
    private final Consumer<String> log;
    private int marks;

    /** A collection of up to {@code mostToList} objects is always listed. */
    public CatchUp(
            long epoch,
            int mostToList,
            Function<Request, Future<Reply>> hub,
            Function<Duration, Future<?>> timer,
            Consumer<String> log) {
        this.term = epoch + "/";
        this.mostToList = mostToList;
        this.hub = hub;
        this.timer = timer;
        this.log = log;
    }

    /** For objects that the manager may not write. */
    public Future<Void> byList(Watched watch) {
        return watch.listed().compose(listed -> {
            Future<Void> caughtUp = watch.caughtUp(object -> false);
            watch.relist();
            return caughtUp;
        });
    }

    /** For objects that the manager may patch. If no mark can be written, or none arrives, they are listed after all. */
    public Future<Void> byMark(Watched watch) {
        return watch.listed().compose(listed -> {
            if (watch.keys().size() <= mostToList) {
                return byList(watch);
            }
            Future<Void> caughtUp = watch.caughtUp(this::isMarked);
            List<ObjectKey> candidates = watch.keys().stream()
                    .limit(TakeoverLimits.MAX_OBJECTS_TO_MARK)
                    .toList();
            return markOneOf(candidates, watch)
                    .compose(marked -> within(TakeoverLimits.RECONNECT_FOR_MARK, caughtUp)
                            .recover(late -> {
                                watch.reconnect();
                                return within(TakeoverLimits.LIST_FOR_MARK, caughtUp);
                            }))
                    .recover(why -> {
                        if (!caughtUp.isComplete()) {
                            log.accept("Listing all %s again before leading, since %s"
                                    .formatted(watch.type().qualifiedPlural(), why.getMessage()));
                            watch.relist();
                        }
                        return caughtUp;
                    });
        });
    }

    /** Sets the mark and takes it off again. The watch brings both versions. */
    private Future<Void> markOneOf(List<ObjectKey> candidates, Watched watch) {
        ObjectKey key = candidates.get(0);
        // Two watches may choose the same pod, and a write that changes nothing would raise no event.
        return annotate(watch, key, term + ++marks).compose(reply -> {
            Future<?> removed = reply instanceof Reply.Refused ? Future.succeededFuture() : annotate(watch, key, null);
            return removed.compose(done -> {
                if (reply instanceof Reply.Ok) {
                    return Future.succeededFuture();
                }
                return candidates.size() > 1
                        ? markOneOf(candidates.subList(1, candidates.size()), watch)
                        : Future.failedFuture("none can be annotated: " + reply.error());
            });
        });
    }

    /** The patch names no version, since the cache may be behind, and nothing is decided on the annotation. */
    private Future<Reply> annotate(Watched watch, ObjectKey key, @Nullable String mark) {
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/annotations").put(Names.TAKEOVER_ANNOTATION, mark);
        return hub.apply(new Request(Request.Verb.PATCH, watch.type(), key, patch));
    }

    private boolean isMarked(JsonNode object) {
        return Json.text(object.at("/metadata/annotations").path(Names.TAKEOVER_ANNOTATION))
                .startsWith(term);
    }

    private Future<Void> within(Duration time, Future<Void> caughtUp) {
        return Future.any(caughtUp, timer.apply(time))
                .compose(first -> caughtUp.isComplete()
                        ? Future.succeededFuture()
                        : Future.failedFuture("their watch lags behind"));
    }
}
