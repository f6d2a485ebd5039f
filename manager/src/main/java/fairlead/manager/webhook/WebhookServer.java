package fairlead.manager.webhook;

import fairlead.agent.io.Address;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kinds.JobKinds;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.Objects;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Serves the webhooks. They need no cache and no leadership, so they answer from the first moment. */
public final class WebhookServer {
    static final String ADMIT = "/admit";
    static final String CONVERT = "/convert";
    /** A conversion carries a whole list of objects. */
    private static final long MAX_BODY_BYTES = 64 << 20;

    private WebhookServer() {}

    public static Future<HttpServer> start(Vertx vertx, Address address, PemKeyCertOptions identity, JobKinds kinds) {
        Reviews reviews = new Reviews(kinds);
        Router router = Router.router(vertx);
        router.post().handler(BodyHandler.create(false).setBodyLimit(MAX_BODY_BYTES));
        router.post(ADMIT).blockingHandler(request -> answer(request, reviews::admit), false);
        router.post(CONVERT).blockingHandler(request -> answer(request, reviews::convert), false);
        HttpServerOptions options = new HttpServerOptions().setSsl(true).setKeyCertOptions(identity);
        return address.listen(vertx.createHttpServer(options).requestHandler(router), "--webhook-listen");
    }

    private static void answer(RoutingContext request, Function<JsonNode, ObjectNode> reviewer) {
        try {
            Buffer body = Objects.requireNonNullElseGet(request.body().buffer(), Buffer::buffer);
            String answer =
                    reviewer.apply(Json.MAPPER.readTree(body.getBytes())).toString();
            request.response().putHeader("Content-Type", "application/json").end(answer);
        } catch (InvalidInputException | JacksonException malformed) {
            request.response()
                    .setStatusCode(400)
                    .putHeader("Content-Type", "text/plain")
                    .end(Text.cause(malformed));
        }
    }
}
