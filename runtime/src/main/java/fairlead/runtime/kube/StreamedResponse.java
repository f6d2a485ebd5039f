package fairlead.runtime.kube;

import fairlead.runtime.limits.RuntimeLimits;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The body of a response, which leaves the socket only as fast as it is read here. Use from the Vert.x context that
 * opened it.
 */
public final class StreamedResponse {
    private final Context context;
    private @Nullable HttpResponse<AsyncBody> response;
    private Promise<Optional<Buffer>> next = Promise.promise();
    private @Nullable Future<Optional<Buffer>> end;

    StreamedResponse(Context context) {
        this.context = context;
    }

    /** The next few kilobytes, or nothing at the end. It fails if the body is cut short. Wait for it before reading on. */
    public Future<Optional<Buffer>> read() {
        if (end != null) {
            return end;
        }
        next = Promise.promise();
        started().body().consume();
        return next.future();
    }

    public void cancel() {
        if (end == null) {
            started().body().cancel();
        }
    }

    /** Fails with an {@link ApiException} if the body is an error. */
    Future<StreamedResponse> requireSuccess(Duration silence) {
        if (started().code() == 200) {
            return Future.succeededFuture(this);
        }
        Buffer status = Buffer.buffer();
        return readAll(silence, piece -> {
                    if (status.appendBytes(piece).length() > RuntimeLimits.MAX_STATUS_BYTES) {
                        throw new IllegalArgumentException("too long for a Status");
                    }
                })
                .transform(over -> Future.failedFuture(ApiException.of(started(), status.getBytes())));
    }

    /** Hands on the inflated body in pieces. It fails if nothing arrives for {@code silence}, unless that is zero. */
    Future<Void> readAll(Duration silence, Consumer<byte[]> onPiece) {
        Promise<Void> done = Promise.promise();
        if ("gzip".equalsIgnoreCase(started().header("Content-Encoding"))) {
            Gunzip gunzip = new Gunzip(onPiece);
            done.future().onComplete(over -> gunzip.close());
            pump(silence, gunzip, done);
        } else {
            pump(silence, onPiece, done);
        }
        return done.future().andThen(over -> cancel());
    }

    private void pump(Duration silence, Consumer<byte[]> onPiece, Promise<Void> done) {
        Handler<Long> giveUp =
                id -> next.tryFail(new TimeoutException("nothing was heard for " + silence.toSeconds() + " s"));
        long timer = silence.isZero() ? -1 : context.owner().setTimer(silence.toMillis(), giveUp);
        read().andThen(any -> context.owner().cancelTimer(timer))
                .map(piece -> {
                    piece.ifPresentOrElse(bytes -> onPiece.accept(bytes.getBytes()), done::complete);
                    return piece;
                })
                .onComplete(piece -> piece.ifPresent(more -> pump(silence, onPiece, done)), done::tryFail);
    }

    private HttpResponse<AsyncBody> started() {
        return Objects.requireNonNull(response);
    }

    StreamedResponse begin(HttpResponse<AsyncBody> started) {
        response = started;
        var unused = started.body()
                .done()
                .whenComplete((done, failure) -> context.runOnContext(turn -> {
                    end = failure == null ? Future.succeededFuture(Optional.empty()) : Future.failedFuture(failure);
                    end.onComplete(next::tryComplete, next::tryFail);
                }));
        return this;
    }

    void receive(List<ByteBuffer> chunks) {
        Buffer bytes = Buffer.buffer();
        chunks.forEach(chunk -> bytes.setBytes(bytes.length(), chunk));
        context.runOnContext(turn -> next.tryComplete(Optional.of(bytes)));
    }
}
