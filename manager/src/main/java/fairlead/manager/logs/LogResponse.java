package fairlead.manager.logs;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.manager.apiserver.ApiError;
import fairlead.manager.limits.Timeouts;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;

/** A caller's end of a log: frames for the CLI, or else plain bytes with Fairlead's notes on lines of their own. */
final class LogResponse {
    private final HttpServerResponse response;
    private final boolean framed;
    private final Promise<Void> done = Promise.promise();
    private boolean atLineStart = true;
    private int writesInFlight;
    private Duration idle = Duration.ZERO;

    LogResponse(HttpServerResponse response, boolean framed) {
        this.response = response;
        this.framed = framed;
        response.closeHandler(closed -> done.tryComplete());
        if (response.closed()) {
            done.tryComplete();
        }
    }

    /** Completes when the caller has gone or has been answered. A failure holds the error to send to the caller. */
    Future<Void> done() {
        return done.future();
    }

    Future<Void> write(LogFrame frame) {
        if (done.future().isComplete()) {
            return Future.succeededFuture();
        }
        if (!response.headWritten()) {
            response.setChunked(true)
                    .putHeader(HttpHeaders.CONTENT_TYPE, framed ? "application/x-ndjson" : "text/plain")
                    .putHeader("X-Content-Type-Options", "nosniff");
        }
        writesInFlight++;
        return response.write(framed ? Buffer.buffer(Json.MAPPER.writeValueAsString(frame) + "\n") : plain(frame))
                .onComplete(written -> {
                    writesInFlight--;
                    idle = Duration.ZERO;
                });
    }

    void end(Problem why) {
        if (done.future().isComplete()) {
            return;
        }
        if (framed || why.equals(LogFrame.COMPLETE)) {
            write(LogFrame.ending(why)).compose(written -> response.end()).onComplete(ended -> done.tryComplete());
        } else if (response.headWritten()) {
            write(LogFrame.ofNote(why.message())).onComplete(written -> done.tryFail(toError(why)));
        } else {
            done.tryFail(toError(why));
        }
    }

    /** {@code mayIdle} is false once the end has been written. */
    void tick(boolean mayIdle) {
        idle = idle.plus(Timeouts.LOG_TICK);
        if (writesInFlight > 0 && idle.compareTo(Timeouts.STALLED_LOG_READER) > 0) {
            done.tryFail(ApiError.unavailable("The reader has stalled."));
        } else if (writesInFlight == 0 && framed && mayIdle && idle.compareTo(Timeouts.LOG_KEEP_ALIVE) > 0) {
            write(LogFrame.KEEP_ALIVE);
        }
    }

    private Buffer plain(LogFrame frame) {
        Buffer bytes = Buffer.buffer(frame.bytes());
        if (!frame.note().isEmpty()) {
            bytes.appendString((atLineStart ? "" : "\n") + "[fairlead] " + frame.note() + "\n");
        }
        if (bytes.length() > 0) {
            atLineStart = bytes.getByte(bytes.length() - 1) == '\n';
        }
        return bytes;
    }

    private static ApiError toError(Problem why) {
        return switch (LogEnd.of(why)) {
            case NO_PODS, NO_SUCH_POD, GONE -> ApiError.notFound(why.message());
            case NOT_STARTED, NO_SUCH_CONTAINER, ON_HUB -> ApiError.badRequest(why.message());
            case TOO_MANY_STREAMS -> ApiError.tooManyRequests(why.message());
            default -> ApiError.unavailable(why.message());
        };
    }
}
