package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.runtime.limits.RuntimeLimits;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The server answered with an error, or with code 200 and a body that is not what was asked for. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int code;
    private final transient JsonNode status;
    private final long retryAfterSeconds;

    /** {@code status} is the body, which need not be a Status if a proxy wrote it. */
    ApiException(int code, JsonNode status, @Nullable String retryAfterHeader) {
        this.code = code;
        this.status = status;
        this.retryAfterSeconds = retryAfterHeader != null && retryAfterHeader.matches("[0-9]{1,9}")
                ? Long.parseLong(retryAfterHeader)
                : 0;
    }

    static ApiException of(HttpResponse<?> response, byte @Nullable [] body) {
        return new ApiException(response.code(), ManagedFields.parse(body), response.header("Retry-After"));
    }

    static ApiException notA(String expected) {
        return new ApiException(200, Json.object().put("message", "the answer is not a " + expected), null);
    }

    public int code() {
        return code;
    }

    /** The server's own words, in full; empty if it sent no Status. */
    public String statusMessage() {
        return Json.text(status.path("message"));
    }

    @Override
    public String getMessage() {
        return statusMessage().isEmpty() ? "HTTP " + code + " without an API status" : Text.oneLine(statusMessage());
    }

    /** Whether a continue token is of no more use: it is unreadable, too old or, after a restore of etcd, too new. */
    boolean isExpired() {
        return code == 400 || code == 410 || status.findValuesAsString("reason").contains("ResourceVersionTooLarge");
    }

    /** How long the server asked the client to wait after this failure; zero if it did not ask. */
    static Duration retryAfter(Throwable failure) {
        long seconds = failure instanceof ApiException refusal ? refusal.retryAfterSeconds : 0;
        return Duration.ofSeconds(Math.min(seconds, RuntimeLimits.MAX_RETRY_AFTER.toSeconds()));
    }
}
