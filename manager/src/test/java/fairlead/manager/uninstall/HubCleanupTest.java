package fairlead.manager.uninstall;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an uninstall must leave alone. ChartsIT shows on a real API server what it removes. */
class HubCleanupTest {
    private static final String WEBHOOKS =
            "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fairlead";

    private final KubernetesMockServer server = new KubernetesMockServer(false);
    private KubernetesClient hub;

    @BeforeEach
    void start() {
        server.init(InetAddress.getLoopbackAddress(), 0);
        hub = server.createClient();
        server.expect()
                .delete()
                .withPath("/api/v1/namespaces/fairlead-system/secrets?labelSelector=fairlead.dev%2Flast-lines")
                .andReturn(200, Map.of("apiVersion", "v1", "kind", "SecretList"))
                .always();
    }

    @AfterEach
    void stop() {
        hub.close();
        server.destroy();
    }

    @Test
    void aKueueThatHasTakenOverKeepsItsApiItsConversionAndItsFinalizers() throws InterruptedException {
        serve("/apis/apiregistration.k8s.io/v1/apiservices/v1beta2.visibility.kueue.x-k8s.io", """
                metadata: {name: v1beta2.visibility.kueue.x-k8s.io}
                spec: {service: {namespace: kueue-system, name: kueue-visibility-server}}""");
        serve("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/workloads.kueue.x-k8s.io", """
                metadata: {name: workloads.kueue.x-k8s.io}
                spec:
                  conversion:
                    strategy: Webhook
                    webhook: {clientConfig: {service: {namespace: kueue-system, name: kueue-webhook-service}}}""");

        new HubCleanup(hub, "fairlead-system").remove();

        assertThat(requests())
                .contains("DELETE " + WEBHOOKS)
                .filteredOn(request -> request.contains("kueue.x-k8s.io"))
                .isNotEmpty()
                .allMatch(request -> request.startsWith("GET ") && !request.contains("/apis/kueue.x-k8s.io"));
    }

    @Test
    void aManagerInAnotherNamespaceIsNamed() {
        serve(WEBHOOKS, """
                metadata:
                  name: fairlead
                  annotations: {fairlead.dev/namespace: ops, fairlead.dev/origin: hub, fairlead.dev/agent-url: "wss://hub"}""");

        assertThatThrownBy(new HubCleanup(hub, "fairlead-system")::refuseAnotherNamespace)
                .hasMessageContaining("Pass --namespace ops");
    }

    private void serve(String path, String object) {
        server.expect()
                .get()
                .withPath(path)
                .andReturn(200, yaml(object).toString())
                .always();
    }

    private List<String> requests() throws InterruptedException {
        List<String> requests = new ArrayList<>();
        while (requests.size() < server.getRequestCount()) {
            var request = server.takeRequest();
            requests.add(request.getMethod() + " " + request.getPath());
        }
        return requests;
    }
}
