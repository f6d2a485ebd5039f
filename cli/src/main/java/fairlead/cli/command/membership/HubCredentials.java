package fairlead.cli.command.membership;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.HubToken;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.runtime.kube.ApiPath;
import java.time.Duration;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/** Asks a worker for what goes into the hub's kubeconfig. */
record HubCredentials(ClusterClient worker) {
    private static final ResourceType TOKEN_REVIEW =
            new ResourceType("authentication.k8s.io", "v1", "tokenreviews", "TokenReview");
    private static final ObjectKey ROOT_CA = new ObjectKey("kube-system", "kube-root-ca.crt");

    HubToken newToken(String bindingUid, Duration lifetime) {
        ApiPath path =
                ApiPath.of(ResourceType.SERVICE_ACCOUNT, HubToken.ACCOUNT).sub("token");
        return HubToken.granted(worker.post(path, HubToken.request(bindingUid, lifetime)))
                .orElseThrow(() -> new CommandException(
                        "the worker gave no expiring token for ServiceAccount %s. Let it leave, and join it with --dial-in."
                                .formatted(HubToken.ACCOUNT)));
    }

    /** The worker is asked too, since a new signing key or a new account ends a token early. */
    boolean isWorthKeeping(HubToken token, String bindingUid, Instant now) {
        if (!token.bindingUid().equals(bindingUid)
                || now.isAfter(token.issued().plus(token.lifetime().dividedBy(2)))) {
            return false;
        }
        ObjectNode review = TOKEN_REVIEW.newObject(ObjectKey.cluster(""));
        review.putObject("spec").put("token", token.text());
        return CommandException.unless(
                        CommandException::isForbidden, () -> worker.post(ApiPath.of(TOKEN_REVIEW), review))
                .filter(answer -> answer.at("/status/authenticated").asBoolean(false))
                .isPresent();
    }

    /** The CAs that the worker gives its own pods; empty if it publishes none. */
    String clusterCa() {
        return worker.find(ApiPath.of(ResourceType.CONFIG_MAP, ROOT_CA))
                .map(found -> Json.text(found.path("data").path("ca.crt")))
                .orElse("");
    }
}
