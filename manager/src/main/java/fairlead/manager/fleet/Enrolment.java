package fairlead.manager.fleet;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.TokenHashes;
import fairlead.manager.queues.HubTypes;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.lease.LeaseLock;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the Secret with which a worker's agent dials in, through the kubeconfig.
 *
 * @param url where agents dial
 * @param caPem what they must trust, which changes with an operator's CA file
 */
public record Enrolment(LeaseLock hub, Supplier<String> origin, String url, Supplier<String> caPem) {
    /** Nothing if all is in place. {@code token} is used unless the worker has a valid one. Fails if it lost a race on the hub. */
    Future<Optional<Problem>> ensure(KubeClient worker, ObjectNode workerCluster, String token) {
        return worker.send(Request.get(ResourceType.SECRET, AgentSecret.KEY)).compose(found -> {
            if (!(found instanceof Reply.Ok) && !found.isNotFound()) {
                return Future.succeededFuture(outcome(found));
            }
            ObjectNode stored = found instanceof Reply.Ok ok ? ok.body() : null;
            if (stored != null && !isOurs(stored)) {
                return Future.succeededFuture(Optional.of(new Problem(
                        "BelongsToAnotherHub",
                        "Secret %s on the worker is not this hub's, so its agent dials elsewhere. Delete it to change that."
                                .formatted(AgentSecret.KEY))));
            }
            String known = stored == null ? "" : Secrets.text(stored, "token").strip();
            TokenHashes accepted = AgentTokens.acceptedBy(workerCluster);
            if (accepted.accepts(known)) {
                return store(worker, stored, workerCluster, known);
            }
            if (accepted.accepts(token)) {
                return store(worker, stored, workerCluster, token);
            }
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/annotations").put(Names.TOKEN_HASH_ANNOTATION, TokenHashes.hash(token));
            return hub.send(Request.patch(HubTypes.WORKER_CLUSTER, Meta.of(workerCluster), patch))
                    .compose(noted -> noted instanceof Reply.Ok
                            ? store(worker, stored, workerCluster, token)
                            : noted.isConflict()
                                    ? Future.failedFuture(noted.error())
                                    : Future.succeededFuture(Optional.of(new Problem(
                                            "NotWritten",
                                            "The token's hash cannot be stored on the hub: %s. Check deploy/manager-rbac.yaml."
                                                    .formatted(noted.error())))));
        });
    }

    private boolean isOurs(JsonNode secret) {
        return origin.get().equals(Meta.of(secret).labels().get(Names.ORIGIN_LABEL));
    }

    private Future<Optional<Problem>> store(
            KubeClient worker, @Nullable ObjectNode stored, JsonNode workerCluster, String token) {
        ObjectNode data = new AgentSecret(url, ObjectKey.of(workerCluster).name(), caPem.get(), token).toData();
        if (stored != null && data.equals(stored.path("data"))) {
            return Future.succeededFuture(Optional.empty());
        }
        ObjectNode secret = ResourceType.SECRET.newObject(AgentSecret.KEY).set("data", data);
        secret.withObject("/metadata/labels").put(Names.ORIGIN_LABEL, origin.get());
        return worker.send(
                        stored == null
                                ? Request.create(ResourceType.SECRET, secret)
                                : Request.patch(ResourceType.SECRET, Meta.of(stored), secret))
                .map(Enrolment::outcome);
    }

    private static Optional<Problem> outcome(Reply reply) {
        return reply instanceof Reply.Ok
                ? Optional.empty()
                : Optional.of(new Problem(
                        "NotWritten",
                        ("Secret %s cannot be written on the worker: %s. Jobs still run through the kubeconfig;"
                                        + " for an agent to dial in, apply deploy/agent-rbac.yaml there.")
                                .formatted(AgentSecret.KEY, reply.error())));
    }
}
