package fairlead.e2e.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.kube.Secrets;
import fairlead.e2e.host.Ports;
import fairlead.manager.tls.Authority;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Someone else's webhook on the hub, which is called after Fairlead's and applies a JSON patch to a tenant's jobs. */
final class LaterWebhook implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final Tenant tenant;

    LaterWebhook(Tenant tenant, String operations, String patch) {
        this.tenant = tenant;
        Authority authority = Authority.create(Instant.now());
        HttpServerOptions tls = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(
                        authority.issue(List.of(Ports.LOOPBACK), Instant.now()).options());
        int port = vertx.createHttpServer(tls)
                .requestHandler(request -> request.body()
                        .onSuccess(body -> request.response()
                                .putHeader("Content-Type", "application/json")
                                .end(answer(Json.MAPPER.readTree(body.toString()), patch))))
                .listen(0, Ports.LOOPBACK)
                .await()
                .actualPort();
        // Configurations are called in the order of their names, and "tenant" comes after "fairlead".
        tenant.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: NAME}
                webhooks:
                - name: labels.example.com
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  clientConfig: {url: "https://%s:%d", caBundle: %s}
                  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
                  rules: [{apiGroups: [batch, kubeflow.org], apiVersions: [v1], resources: [jobs, pytorchjobs], operations: [%s]}]
                """.formatted(Ports.LOOPBACK, port, Secrets.encode(authority.certificatePem()), operations));
    }

    private static String answer(JsonNode review, String patch) {
        ObjectNode answer =
                Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
        answer.putObject("response")
                .put("uid", Json.text(review.at("/request/uid")))
                .put("allowed", true)
                .put("patchType", "JSONPatch")
                .put("patch", patch.getBytes(UTF_8));
        return answer.toString();
    }

    @Override
    public void close() {
        tenant.kubectl("delete", "mutatingwebhookconfiguration", tenant.name);
        vertx.close().await();
    }
}
