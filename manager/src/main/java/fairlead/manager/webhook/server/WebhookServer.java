package fairlead.manager.webhook.server;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.protocol.JsonLimits;
import fairlead.manager.tls.ClientCertificates;
import fairlead.manager.tls.TlsListener;
import fairlead.manager.webhook.jobs.JobContext;
import fairlead.runtime.socket.Address;
import io.vertx.core.Future;
import io.vertx.core.Handler;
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
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Serves the webhooks. They need no leadership, so they answer from the first moment. */
public final class WebhookServer {
    public static final String ADMIT = "/admit";
    public static final String ADMIT_UNLABELLED = "/admit-unlabelled";
    public static final String KEEP_OWNERS = "/keep-owners";
    public static final String VALIDATE = "/validate";
    public static final String GUARD_WORKLOAD = "/guard-workload";
    public static final String CONVERT = "/convert";
    private static final List<String> PATHS =
            List.of(ADMIT, ADMIT_UNLABELLED, KEEP_OWNERS, VALIDATE, GUARD_WORKLOAD, CONVERT);
    /** Two versions of the largest object that an API server takes. */
    private static final long MAX_ADMISSION_BYTES = 7 << 20;
    /** A conversion carries a whole list of objects. */
    private static final long MAX_CONVERSION_BYTES = 32 << 20;
    /** Anyone who can reach the port can post to it, so what is being read and parsed at once is bounded. */
    private static final long MAX_BYTES_IN_FLIGHT = 64 << 20;

    /** The API server names each of a user's groups in a header, and some have hundreds. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    private static final Duration IDLE = Duration.ofMinutes(2);
    private static final String BUSY = "Fairlead's webhook is busy. Try again.";

    private interface Answer {
        ObjectNode of(Reviews reviews, JsonNode review, JobContext facts);
    }

    private final Vertx vertx;
    private final Supplier<JobKinds> kinds;
    private final JobContextLoader inquiry;
    private long bytesInFlight;
    private long tokensInFlight;

    public WebhookServer(Vertx vertx, Supplier<JobKinds> kinds, JobContextLoader inquiry) {
        this.vertx = vertx;
        this.kinds = kinds;
        this.inquiry = inquiry;
    }

    public Future<HttpServer> start(Address address, PemKeyCertOptions identity) {
        return start(address, identity, Optional.empty()).map(TlsListener::server);
    }

    /** {@code others} gets every request that is not for a webhook. */
    public Future<TlsListener> start(
            Address address, PemKeyCertOptions identity, Optional<Handler<HttpServerRequest>> others) {
        Router router = Router.router(vertx);
        route(router, ADMIT, MAX_ADMISSION_BYTES, reviewer(inquiry::load, Reviews::admit));
        route(router, ADMIT_UNLABELLED, MAX_ADMISSION_BYTES, reviewer(inquiry::load, Reviews::admitUnlabelled));
        route(router, VALIDATE, MAX_ADMISSION_BYTES, reviewer(inquiry::loadForValidation, Reviews::validate));
        route(
                router,
                KEEP_OWNERS,
                MAX_ADMISSION_BYTES,
                review -> offLoop(() -> new Reviews(kinds.get()).keepOwners(review)));
        route(router, GUARD_WORKLOAD, MAX_ADMISSION_BYTES, review -> offLoop(() -> Reviews.guardWorkload(review)));
        route(router, CONVERT, MAX_CONVERSION_BYTES, review -> offLoop(() -> new Reviews(kinds.get()).convert(review)));
        ServerSSLOptions tls = others.isPresent() ? ClientCertificates.requested() : new ServerSSLOptions();
        HttpServerOptions options = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(identity)
                .setClientAuth(tls.getClientAuth())
                .setTrustOptions(tls.getTrustOptions())
                .setTcpKeepAlive(true)
                .setMaxHeaderSize(MAX_HEADER_BYTES);
        IdleConnections connections = new IdleConnections(vertx, IDLE);
        HttpServer server = vertx.createHttpServer(options)
                .connectionHandler(connections::opened)
                .requestHandler(request -> {
                    boolean isOther =
                            others.isPresent() && PATHS.stream().noneMatch(path -> path.equals(request.path()));
                    connections.used(request, isOther);
                    (isOther ? others.get() : router).handle(request);
                });
        return address.listen(server, "--webhook-listen").map(listening -> new TlsListener(listening, tls));
    }

    private Function<JsonNode, Future<ObjectNode>> reviewer(
            BiFunction<JobKinds, JsonNode, Future<JobContext>> gather, Answer answer) {
        return review -> {
            JobKinds known = kinds.get();
            return gather.apply(known, review.path("request"))
                    .compose(facts -> offLoop(() -> answer.of(new Reviews(known), review, facts)));
        };
    }

    private void route(Router router, String path, long limit, Function<JsonNode, Future<ObjectNode>> reviewer) {
        router.post(path).handler(request -> reserve(request, limit));
        router.post(path)
                .handler(BodyHandler.create(false).setBodyLimit(limit))
                .handler(request -> {
                    Buffer body = Objects.requireNonNullElseGet(request.body().buffer(), Buffer::buffer);
                    offLoop(() -> JsonLimits.check(body.toString(), "The request has a body"))
                            .onSuccess(tokens -> review(request, body, tokens, reviewer))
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

    /** The heap that a tree takes goes by its tokens, not by its bytes. */
    private void review(
            RoutingContext request, Buffer body, int tokens, Function<JsonNode, Future<ObjectNode>> reviewer) {
        if (tokensInFlight + tokens > JsonLimits.MAX_TOKENS) {
            refuse(request, 429, BUSY);
            return;
        }
        tokensInFlight += tokens;
        offLoop(() -> Json.MAPPER.readTree(body.toString()))
                .compose(reviewer)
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
        if (bytesInFlight + bytes > MAX_BYTES_IN_FLIGHT) {
            refuse(request, 429, BUSY);
            return;
        }
        bytesInFlight += bytes;
        request.addEndHandler(over -> bytesInFlight -= bytes);
        request.next();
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
