package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.OversizedJson;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads pages and event streams one at a time, and no faster than their objects are taken. Use from one context. */
final class ResponseReader {
    /** The API server has answered with an error, in place of a body or within one. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final int code;

        Refusal(int code, String message) {
            super(message.isEmpty() ? "HTTP " + code + " without an API status" : Text.oneLine(message));
            this.code = code;
        }

        /** Whether it lacks the version that was asked for: too old, or after a restore too new. */
        boolean needsNewList() {
            return code == 410 || code == 504;
        }
    }

    private static final int LONGEST_STATUS = 16 << 10;

    private final Vertx vertx;
    private final KubeClient kube;
    private final Duration silence;
    private Promise<Void> reading = Promise.promise();
    private boolean closed;

    /** A body that brings nothing for {@code silence} is given up. */
    ResponseReader(Vertx vertx, KubeClient kube, Duration silence) {
        this.vertx = vertx;
        this.kube = kube;
        this.silence = silence;
    }

    /** Hands over each item, and gives the page's metadata. */
    Future<JsonNode> page(String path, boolean compressed, Consumer<ObjectNode> onItem) {
        JsonSplitter items = JsonSplitter.ofList(json -> onItem.accept(parse(json)));
        return accepted(compressed ? kube.downloadGzipped(path) : kube.download(path))
                .compose(body -> readInflated(body, items::feed))
                .map(end -> {
                    ObjectNode page = parse(items.envelope());
                    // Anything else must not pass for a list from which every object has gone.
                    if (!page.has("items")
                            || Json.text(page.at("/metadata/resourceVersion")).isEmpty()) {
                        throw new Refusal(200, "the answer is not a list");
                    }
                    return page.path("metadata");
                });
    }

    /** Completes when the server ends the stream, or it falls silent: where nothing changes, even bookmarks may stop. */
    Future<Void> events(String path, Runnable onOpen, Consumer<ObjectNode> onEvent) {
        JsonSplitter events = JsonSplitter.ofSequence(json -> onEvent.accept(parse(json)));
        return accepted(kube.download(path)).compose(body -> {
            onOpen.run();
            return read(body, events::feed)
                    .recover(failure -> failure instanceof TimeoutException
                            ? Future.succeededFuture()
                            : Future.failedFuture(failure));
        });
    }

    void close() {
        closed = true;
        reading.tryFail("closed");
    }

    private Future<StreamedResponse> accepted(Future<StreamedResponse> answer) {
        return answer.compose(body -> {
            if (body.code() == 200) {
                return Future.succeededFuture(body);
            }
            Buffer status = Buffer.buffer();
            return readInflated(body, piece -> {
                        if (status.length() < LONGEST_STATUS) {
                            status.appendBytes(piece);
                        }
                    })
                    .transform(end -> Future.failedFuture(new Refusal(body.code(), messageOf(status))));
        });
    }

    private Future<Void> readInflated(StreamedResponse body, Consumer<byte[]> onPiece) {
        if (!body.isGzipped()) {
            return read(body, onPiece);
        }
        Gunzip gunzip = new Gunzip(onPiece);
        return read(body, gunzip).andThen(end -> gunzip.close());
    }

    private Future<Void> read(StreamedResponse body, Consumer<byte[]> onPiece) {
        Promise<Void> done = Promise.promise();
        reading = done;
        if (closed) {
            done.fail("closed");
        } else {
            readNext(body, onPiece, done);
        }
        return done.future().andThen(end -> body.cancel());
    }

    private void readNext(StreamedResponse body, Consumer<byte[]> onPiece, Promise<Void> done) {
        long timer = vertx.setTimer(
                silence.toMillis(),
                id -> done.tryFail(new TimeoutException("nothing was heard for " + silence.toSeconds() + " s")));
        body.read()
                .onComplete(
                        piece -> {
                            vertx.cancelTimer(timer);
                            if (piece.isEmpty() || done.future().isComplete()) {
                                done.tryComplete();
                                return;
                            }
                            try {
                                onPiece.accept(piece.get().getBytes());
                                readNext(body, onPiece, done);
                            } catch (RuntimeException unusable) {
                                done.tryFail(unusable);
                            }
                        },
                        failure -> {
                            vertx.cancelTimer(timer);
                            done.tryFail(failure);
                        });
    }

    private static String messageOf(Buffer status) {
        try {
            return Json.text(Json.MAPPER.readTree(status.getBytes()).path("message"));
        } catch (JacksonException notFromAnApiServer) {
            return "";
        }
    }

    private static ObjectNode parse(byte[] json) {
        try {
            if (OversizedJson.read(json, ManagedFields::readWithoutFieldSets) instanceof ObjectNode object) {
                return object;
            }
        } catch (JacksonException malformed) {
            // The parser's message may quote a Secret.
        }
        throw new Refusal(200, "the answer is not a JSON object");
    }
}
