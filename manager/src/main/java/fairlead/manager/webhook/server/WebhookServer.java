package fairlead.manager.webhook.server;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.inspect.PodRequest;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.protocol.JsonLimits;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.tls.ClientCertificates;
import fairlead.manager.tls.TlsListener;
import fairlead.manager.webhook.registration.WebhookPath;
import fairlead.manager.webhook.rules.JobContext;
import fairlead.runtime.socket.Address;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Serves the webhooks. They need no leadership, so they answer from the first moment. */
public final class WebhookServer {
    private static final String BUSY = "Fairlead's webhook is busy. Try again.";

    private final Vertx vertx;
    private final Supplier<JobKinds> kinds;
    private final JobContextLoader contexts;
    private final LargeReviews largeReviews = new LargeReviews();
    private long bytesInFlight;
    private long tokensInFlight;

    public WebhookServer(Vertx vertx, Supplier<JobKinds> kinds, JobContextLoader contexts) {
        this.vertx = vertx;
        this.kinds = kinds;
        this.contexts = contexts;
    }

    /** {@code others} gets every request that is not for a webhook. */
    public Future<TlsListener> start(
            Address address, PemKeyCertOptions identity, Optional<Handler<HttpServerRequest>> others) {
        Router router = Router.router(vertx);
        for (WebhookPath path : WebhookPath.values()) {
            route(router, path);
        }
        return listen(address, "--webhook-listen", identity, router, others);
    }

    /** A second server with the same limits, which has no webhooks. {@code setting} is where its address comes from. */
    public Future<TlsListener> startWithoutWebhooks(
            Address address, String setting, PemKeyCertOptions identity, Handler<HttpServerRequest> others) {
        return listen(address, setting, identity, Router.router(vertx), Optional.of(others));
    }

    private Future<TlsListener> listen(
            Address address,
            String setting,
            PemKeyCertOptions identity,
            Router router,
            Optional<Handler<HttpServerRequest>> others) {
        ServerSSLOptions tls = others.isPresent() ? ClientCertificates.requested() : new ServerSSLOptions();
        HttpServerOptions options = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(identity)
                .setClientAuth(tls.getClientAuth())
                .setTrustOptions(tls.getTrustOptions())
                .setTcpKeepAlive(true)
                .setWebSocketSubProtocols(List.of(PodRequest.EXEC_PROTOCOL, PodRequest.PORT_FORWARD_PROTOCOL))
                .setWebSocketClosingTimeout((int) Timeouts.WEB_SOCKET_CLOSING.toSeconds())
                .setPerMessageWebSocketCompressionSupported(false)
                .setPerFrameWebSocketCompressionSupported(false)
                // The command of an exec is in its URL.
                .setMaxInitialLineLength(Thresholds.MAX_HEADER_BYTES)
                .setMaxHeaderSize(Thresholds.MAX_HEADER_BYTES);
        IdleConnections connections = new IdleConnections(vertx, Timeouts.IDLE_WEBHOOK_CONNECTION);
        HttpServer server = vertx.createHttpServer(options)
                .connectionHandler(connections::opened)
                .requestHandler(request -> {
                    boolean isOther = others.isPresent()
                            && Stream.of(WebhookPath.values())
                                    .noneMatch(known -> known.path().equals(request.path()));
                    connections.used(request, isOther);
                    (isOther ? others.get() : router).handle(request);
                });
        return address.listen(server, setting).map(listening -> new TlsListener(listening, tls));
    }

    private Future<ObjectNode> answer(WebhookPath path, JsonNode review) {
        JobKinds known = kinds.get();
        Future<JobContext> context = switch (path) {
            case ADMIT, ADMIT_UNLABELLED -> contexts.load(known, review.path("request"));
            case HOLD_UNLABELLED -> contexts.loadForHolding(review.path("request"));
            case VALIDATE -> contexts.loadForValidation(known, review.path("request"));
            case KEEP_OWNERS, GUARD_WORKLOAD, CONVERT -> Future.succeededFuture(JobContext.PLAIN);
        };
        return context.compose(loaded -> offLoop(() -> new Reviews(known).answer(path, review, loaded)));
    }

    private void route(Router router, WebhookPath path) {
        long limit = path == WebhookPath.CONVERT ? Thresholds.MAX_CONVERSION_BYTES : Thresholds.MAX_ADMISSION_BYTES;
        router.post(path.path()).handler(request -> reserve(request, limit));
        router.post(path.path())
                .handler(BodyHandler.create(false).setBodyLimit(limit))
                .handler(request -> {
                    Buffer body = Objects.requireNonNullElseGet(request.body().buffer(), Buffer::buffer);
                    offLoop(() -> JsonLimits.check(body.toString(), "The request has a body"))
                            .onSuccess(tokens -> review(request, path, body, tokens))
                            .onFailure(failure -> refuse(request, 400, Text.cause(failure)));
                })
                .failureHandler(request -> {
                    if (request.statusCode() == 413) {
                        refuse(request, 413, "The request is past the limit of %d MiB.".formatted(limit >> 20));
                    } else {
                        request.next();
                    }
                });
    }

    /** Limits the tokens in flight, since the heap that a parsed tree takes depends on its tokens, not its bytes. */
    private void review(RoutingContext request, WebhookPath path, Buffer body, int tokens) {
        if (tokensInFlight + tokens > JsonLimits.MAX_TOKENS) {
            refuse(request, 429, BUSY);
            return;
        }
        tokensInFlight += tokens;
        offLoop(() -> Json.MAPPER.readTree(body.toString()))
                .compose(review -> answer(path, review))
                .compose(answer -> offLoop(answer::toString))
                .onComplete(done -> tokensInFlight -= tokens)
                .onSuccess(answer -> request.response()
                        .putHeader("Content-Type", "application/json")
                        .end(answer))
                .onFailure(failure -> refuse(request, 400, Text.cause(failure)));
    }

    private void reserve(RoutingContext request, long limit) {
        String stated = Objects.requireNonNullElse(request.request().getHeader("Content-Length"), "");
        long bytes = stated.matches("[0-9]{1,18}") ? Math.min(Long.parseLong(stated), limit) : limit;
        if (bytesInFlight + bytes > Thresholds.MAX_WEBHOOK_BYTES_IN_FLIGHT) {
            refuse(request, 429, BUSY);
            return;
        }
        bytesInFlight += bytes;
        request.addEndHandler(over -> bytesInFlight -= bytes);
        if (bytes < Thresholds.LARGE_REVIEW_BYTES) {
            request.next();
        } else {
            awaitTurn(request);
        }
    }

    private void awaitTurn(RoutingContext request) {
        Promise<Void> over = Promise.promise();
        request.addEndHandler(any -> over.tryComplete());
        request.request().pause();
        largeReviews.add(() -> {
            if (!over.future().isComplete()) {
                request.next();
                // A body that is refused for its size must still be read, or its connection would hang.
                request.request().resume();
            }
            return over.future().timeout(Timeouts.LARGE_JOBS_TURN.toMillis(), TimeUnit.MILLISECONDS);
        });
    }

    private <T> Future<T> offLoop(Callable<T> work) {
        return vertx.executeBlocking(work, false);
    }

    private static void refuse(RoutingContext request, int status, String why) {
        request.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "text/plain")
                .end(why);
    }
}
