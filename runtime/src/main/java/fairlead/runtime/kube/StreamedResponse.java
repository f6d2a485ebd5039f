package fairlead.runtime.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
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

    private StreamedResponse(Context context) {
        this.context = context;
    }

    static Future<StreamedResponse> open(Context context, HttpClient client, HttpRequest request) {
        StreamedResponse download = new StreamedResponse(context);
        return Future.fromCompletionStage(
                        client.consumeBytes(request, (chunks, body) -> download.heard(chunks)), context)
                .map(download::begin);
    }

    public int code() {
        return response == null ? 0 : response.code();
    }

    boolean isGzipped() {
        return response != null && "gzip".equalsIgnoreCase(response.header("Content-Encoding"));
    }

    /** The next few kilobytes, or nothing at the end. It fails if the body is cut short. Ask once at a time. */
    public Future<Optional<Buffer>> read() {
        if (end != null) {
            return end;
        }
        next = Promise.promise();
        if (response != null) {
            response.body().consume();
        }
        return next.future();
    }

    public void cancel() {
        if (response != null && end == null) {
            response.body().cancel();
        }
    }

    private StreamedResponse begin(HttpResponse<AsyncBody> started) {
        response = started;
        var unused = started.body()
                .done()
                .whenComplete((done, failure) -> context.runOnContext(turn -> {
                    end = failure == null ? Future.succeededFuture(Optional.empty()) : Future.failedFuture(failure);
                    end.onComplete(next::tryComplete, next::tryFail);
                }));
        return this;
    }

    private void heard(List<ByteBuffer> chunks) {
        Buffer bytes = Buffer.buffer();
        chunks.forEach(chunk -> bytes.setBytes(bytes.length(), chunk));
        context.runOnContext(turn -> next.tryComplete(Optional.of(bytes)));
    }
}
