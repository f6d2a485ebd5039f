package fairlead.e2e.scenarios.inspection;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.Tenant;
import fairlead.manager.tls.Pem;
import fairlead.sandbox.host.CommandResult;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The aggregated API as a part of the hub: what Kubernetes' own programs make of it, and who gets in. */
class AggregatedApiIT extends Scenario {
    private static final String API_SERVICE =
            "/apis/apiregistration.k8s.io/v1/apiservices/v1alpha1.inspect.fairlead.dev";

    @BeforeEach
    void awaitTheApi() {
        AggregatedApi.await(fleet.hub());
    }

    @Test
    void kubectlDiscoversItAndStillTakesWorkloadsToMeanKueues() {
        tenant.open();
        eventually(() -> assertThat(fleet.hub().tryKubectl("api-resources"))
                .matches(found -> found.exitCode() == 0 && found.out().contains("explanations")));

        CommandResult queues = tenant.tryKubectl(fleet.hub(), "get", "workloads,localqueues", "-o", "name");

        assertThat(queues.orThrow()).isEqualToIgnoringWhitespace("localqueue.kueue.x-k8s.io/batch");
        assertThat(queues.err()).isEmpty();
        assertThat(fleet.hub().kubectl("api-versions"))
                .contains("visibility.kueue.x-k8s.io/v1beta1", "visibility.kueue.x-k8s.io/v1beta2");
        assertThat(fleet.hub().kubectl("explain", "localqueues.spec")).contains("clusterQueue");
        assertThat(Tenant.read(fleet.hub(), "/openapi/v2").path("paths").has("/api/v1/pods"))
                .isTrue();
    }

    @Test
    @Tag("slow")
    void aNamespaceCanStillBeDeleted() {
        String doomed = tenant.name + "-doomed";
        fleet.hub().kubectl("create", "namespace", doomed);

        fleet.hub().kubectl("delete", "namespace", doomed, "--wait=false");

        eventually(() -> assertThat(
                        fleet.hub().client().namespaces().withName(doomed).get())
                .isNull());
    }

    @Test
    void theManagerBelievesNobodyButTheHubAboutWhoIsCalling() throws Exception {
        JsonNode spec = Tenant.read(fleet.hub(), API_SERVICE).path("spec");
        URI manager = URI.create(
                "https://127.0.0.1:%d/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/%s/pendingworkloads"
                        .formatted(spec.at("/service/port").asInt(), tenant.name));
        HttpRequest request = HttpRequest.newBuilder(manager)
                .header("X-Remote-User", "sandbox-admin")
                .header("X-Remote-Group", "system:masters")
                .build();

        HttpResponse<String> answer = trusting(
                        new String(Base64.getDecoder().decode(Json.text(spec.path("caBundle"))), UTF_8))
                .send(request, HttpResponse.BodyHandlers.ofString());

        assertThat(answer.statusCode()).isEqualTo(401);
        assertThat(Json.text(Json.MAPPER.readTree(answer.body()).path("reason")))
                .isEqualTo("Unauthorized");
    }

    private static HttpClient trusting(String caPem) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", Pem.certificates(caPem).get(0));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(tls)
                .build();
    }
}
