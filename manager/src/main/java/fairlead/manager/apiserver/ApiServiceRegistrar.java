package fairlead.manager.apiserver;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.tls.Pem;
import fairlead.manager.tls.ServingCertificate;
import fairlead.runtime.socket.Address;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/**
 * Registers the API with the hub, or withdraws it. An API that is registered and does not answer keeps every namespace
 * from being deleted, so it is registered only if it can work. Every step is safe to repeat.
 */
public record ApiServiceRegistrar(ApiServices objects, Function<Request, Future<Reply>> hub) {
    public sealed interface Outcome {
        /** {@code unavailable} is the hub's complaint, if it has one. */
        record Registered(Optional<String> unavailable) implements Outcome {}

        record NotServed(String why) implements Outcome {}
    }

    /** Fails if it is worth trying again soon. */
    public Future<Outcome> register(DelegatedAuth auth, ServingCertificate serving, Address leader, long epoch) {
        Optional<String> obstacle = auth.obstacle().or(() -> misnamed(serving));
        if (obstacle.isPresent()) {
            return withdraw().map(new Outcome.NotServed(obstacle.get()));
        }
        if (!auth.isOpen()) {
            return Future.failedFuture("ConfigMap %s has not been read yet".formatted(FrontProxy.CONFIG_MAP));
        }
        Future<?> service = objects.externalService()
                .<Future<?>>map(externalService -> install(ResourceType.SERVICE, externalService))
                .orElseGet(Future::succeededFuture);
        return service.compose(there -> Future.join(objects.apiServices(serving.caPem(), leader, epoch).stream()
                        .map(wanted -> install(ResourceType.API_SERVICE, wanted))
                        .toList()))
                .<Outcome>map(stored -> new Outcome.Registered(complaint(stored.list())))
                .recover(failure -> failure instanceof InvalidInputException refusal
                        ? Future.succeededFuture(new Outcome.NotServed(String.valueOf(refusal.getMessage())))
                        : Future.failedFuture(failure));
    }

    /** Deletes what a manager has registered. A manager that may not read those objects has registered none. */
    public Future<?> withdraw() {
        return Future.join(ApiServices.keys().stream()
                        .map(key -> remove(ResourceType.API_SERVICE, key))
                        .toList())
                .compose(gone -> remove(ResourceType.SERVICE, objects.externalServiceKey()));
    }

    /** Where the last manager to lead said that it can be reached. */
    public Future<Address> leader() {
        return hub.apply(Request.get(ResourceType.API_SERVICE, ApiServices.WITH_LEADER_ADDRESS))
                .map(reply -> reply instanceof Reply.Ok ok ? Meta.annotation(ok.body(), ApiServices.LEADER) : "")
                .compose(address -> address.isEmpty()
                        ? Future.failedFuture(ApiError.noLeader())
                        : Future.succeededFuture(Address.parse(address)));
    }

    private Optional<String> misnamed(ServingCertificate serving) {
        String text = "--tls-cert-file is not for %s. Add that to its subjectAltName.";
        return Pem.names(serving.leaf(), objects.host())
                ? Optional.empty()
                : Optional.of(text.formatted(objects.host()));
    }

    private static Optional<String> complaint(List<ObjectNode> stored) {
        return stored.stream()
                .map(object -> Conditions.of(object.path("status")))
                .filter(conditions -> conditions.has("Available") && !conditions.isTrue("Available"))
                .map(conditions -> conditions.why("Available").message())
                .findFirst();
    }

    private Future<ObjectNode> install(ResourceType type, ObjectNode wanted) {
        Request get = Request.get(type, ObjectKey.of(wanted));
        return hub.apply(get).compose(found -> {
            if (found.isNotFound()) {
                return send(Request.create(type, wanted));
            }
            return body(get, found)
                    .compose(stored -> Json.isPatched(stored, wanted)
                            ? Future.succeededFuture(stored)
                            : send(Request.patch(type, Meta.of(stored), wanted)));
        });
    }

    private Future<?> remove(ResourceType type, ObjectKey key) {
        Request get = Request.get(type, key);
        return hub.apply(get).compose(found -> {
            if (found.isNotFound() || isFinal(found)) {
                return Future.succeededFuture();
            }
            return body(get, found)
                    .compose(stored -> ApiServices.isOurs(stored)
                            ? send(Request.delete(type, key, Meta.of(stored).uid()))
                            : Future.succeededFuture(stored));
        });
    }

    private Future<ObjectNode> send(Request request) {
        return hub.apply(request).compose(reply -> body(request, reply));
    }

    private static Future<ObjectNode> body(Request request, Reply reply) {
        if (reply instanceof Reply.Ok ok) {
            return Future.succeededFuture(ok.body());
        }
        return isFinal(reply)
                ? Future.failedFuture(new InvalidInputException(
                        "The hub refuses to %s: %s. Apply deploy/manager-rbac.yaml, and check --webhook-url."
                                .formatted(request, reply.error())))
                : Future.failedFuture("could not %s: %s".formatted(request, reply.error()));
    }

    private static boolean isFinal(Reply reply) {
        return reply instanceof Reply.Refused refused && (refused.code() == 403 || refused.code() == 422);
    }
}
