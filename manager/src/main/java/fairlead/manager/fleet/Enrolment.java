package fairlead.manager.fleet;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.TokenHashes;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.lease.LeaseLock;
import io.vertx.core.Future;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the Secret with which a worker's agent dials in, through the kubeconfig.
 *
 * @param url where agents dial
 * @param caPem the CAs that agents must trust, which changes with an operator's CA file
 */
public record Enrolment(LeaseLock hub, Supplier<String> origin, String url, Supplier<String> caPem) {
    private static final SecureRandom RANDOM = new SecureRandom();

    static String newToken() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    /**
     * Returns why the Secret is not in place, if it is not. {@code token} is used unless the worker has a valid token,
     * and the hub keeps only its hash. Fails if the write of that hash loses a race.
     */
    Future<Optional<Problem>> ensure(KubeClient worker, Meta workerCluster, String token) {
        return worker.send(Request.get(ResourceType.SECRET, AgentSecret.KEY)).compose(found -> {
            if (!(found instanceof Reply.Ok) && !found.isNotFound()) {
                return Future.succeededFuture(outcome(found));
            }
            ObjectNode stored = found instanceof Reply.Ok ok ? ok.body() : null;
            if (stored != null && !isOurs(stored)) {
                String text =
                        "Secret %s on the worker is not this hub's, so its agent dials elsewhere. Delete it to change that.";
                return fault("BelongsToAnotherHub", text.formatted(AgentSecret.KEY));
            }
            String known = stored == null ? "" : Secrets.text(stored, "token").strip();
            TokenHashes accepted = TokenHashes.of(workerCluster.annotations());
            if (accepted.accepts(known) || accepted.accepts(token)) {
                return store(worker, stored, workerCluster, accepted.accepts(known) ? known : token);
            }
            Request note = Request.annotate(
                    HubTypes.WORKER_CLUSTER, workerCluster, Names.TOKEN_HASH_ANNOTATION, TokenHashes.hash(token));
            return hub.send(note).compose(noted -> {
                if (noted instanceof Reply.Ok) {
                    return store(worker, stored, workerCluster, token);
                }
                String text = "The token's hash cannot be stored on the hub: %s. Check deploy/manager-rbac.yaml.";
                return noted.isConflict()
                        ? Future.failedFuture(noted.error())
                        : fault("NotWritten", text.formatted(noted.error()));
            });
        });
    }

    private static Future<Optional<Problem>> fault(String reason, String message) {
        return Future.succeededFuture(Optional.of(new Problem(reason, message)));
    }

    private boolean isOurs(JsonNode secret) {
        return origin.get().equals(Meta.of(secret).labels().get(Names.ORIGIN_LABEL));
    }

    private Future<Optional<Problem>> store(
            KubeClient worker, @Nullable ObjectNode stored, Meta workerCluster, String token) {
        ObjectNode data = new AgentSecret(url, workerCluster.name(), caPem.get(), token).toData();
        if (stored != null && data.equals(stored.path("data"))) {
            return Future.succeededFuture(Optional.empty());
        }
        ObjectNode secret = ResourceType.SECRET.newObject(AgentSecret.KEY).set("data", data);
        secret.withObject("/metadata/labels").put(Names.ORIGIN_LABEL, origin.get());
        Request write = stored == null
                ? Request.create(ResourceType.SECRET, secret)
                : Request.patch(ResourceType.SECRET, Meta.of(stored), secret);
        return worker.send(write).map(Enrolment::outcome);
    }

    private static Optional<Problem> outcome(Reply reply) {
        String text = "Secret %s cannot be written on the worker: %s. Jobs still run through the kubeconfig;"
                + " for an agent to dial in, apply deploy/agent-rbac.yaml there.";
        return reply instanceof Reply.Ok
                ? Optional.empty()
                : Optional.of(new Problem("NotWritten", text.formatted(AgentSecret.KEY, reply.error())));
    }
}
