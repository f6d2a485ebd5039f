package fairlead.manager.apiserver;

import fairlead.api.Json;
import fairlead.api.inspect.Route;
import fairlead.api.kube.ObjectKey;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.util.OptionalLong;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A request whose caller is known, and has the right to make it.
 *
 * @param apiVersion the version in the path
 * @param key the object in the path
 * @param body what was posted, or a missing node
 * @param response the handler may set its close handler
 */
public record ApiCall(
        Route route,
        String apiVersion,
        UserInfo user,
        ObjectKey key,
        MultiMap query,
        JsonNode body,
        HttpServerResponse response) {

    /** Answers one route. It runs on the leader's event loop. */
    public interface Handler {
        /**
         * Writes and ends the response. A failure, thrown or returned, becomes a Status if nothing has been written
         * yet, and otherwise breaks the stream off, so that the caller does not take a part for the whole.
         */
        Future<?> answer(ApiCall call);
    }

    public Future<Void> reply(Object value) {
        return send(encode(value));
    }

    /** Writes a record as an object of the route's kind. Safe from any thread. */
    public Buffer encode(Object value) {
        ObjectNode object = Json.object().put("kind", route.kind()).put("apiVersion", apiVersion);
        object.putObject("metadata");
        return Buffer.buffer(Json.MAPPER.writeValueAsBytes(object.setAll(Json.tree(value))));
    }

    public Future<Void> send(Buffer json) {
        return response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json").end(json);
    }

    /** A query parameter that must be a whole number, if it is there. */
    public OptionalLong number(String name) {
        String text = query.get(name);
        try {
            return text == null || text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
        } catch (NumberFormatException e) {
            throw ApiError.badRequest("The parameter %s is \"%s\". Give a whole number.".formatted(name, text));
        }
    }
}
