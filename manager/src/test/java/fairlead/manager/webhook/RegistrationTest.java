package fairlead.manager.webhook;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.JobKinds;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class RegistrationTest {
    private final Registration registration = at("https://127.0.0.1:9443");
    private final ObjectNode jobs = registration.admission().withObject("/webhooks/0");
    private final ObjectNode workloads = registration.admission().withObject("/webhooks/1");

    @Test
    void theJobWebhookFailsClosedButSeesOnlyLabelledJobs() {
        assertThat(jobs.retain("failurePolicy", "objectSelector", "rules")).isEqualTo(yaml("""
                failurePolicy: Fail
                objectSelector: {matchExpressions: [{key: kueue.x-k8s.io/queue-name, operator: Exists}]}
                rules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}]
                """));
    }

    @Test
    void workloadsCanBeEditedWhileTheManagerIsDown() {
        assertThat(workloads.retain("failurePolicy", "rules")).isEqualTo(yaml("""
                failurePolicy: Ignore
                rules: [{apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [workloads], operations: [UPDATE]}]
                """));
    }

    @Test
    void bothSkipTheManagersOwnWritesWhateverItsName() {
        assertThat(List.of(jobs, workloads))
                .extracting(
                        webhook -> webhook.at("/matchConditions/0/expression").asString())
                .containsOnly("request.userInfo.username != \"corp\\\\the \\\"manager\\\"\"");
    }

    @Test
    void outsideAClusterTheApiServerCallsTheUrl() {
        assertThat(jobs.path("clientConfig")).isEqualTo(yaml("{url: 'https://127.0.0.1:9443/admit', caBundle: UEVN}"));
        assertThat(registration.conversion())
                .isEqualTo(yaml("{url: 'https://127.0.0.1:9443/convert', caBundle: UEVN}"));
    }

    @ParameterizedTest
    @CsvSource({"https://webhook.fairlead-system.svc, 443", "https://webhook.fairlead-system.svc:9443, 9443"})
    void aServiceNameBecomesAReference(String url, int port) {
        assertThat(at(url).conversion())
                .isEqualTo(yaml(
                        "{caBundle: UEVN, service: {name: webhook, namespace: fairlead-system, path: /convert, port: %d}}"
                                .formatted(port)));
    }

    private static Registration at(String url) {
        return new Registration(URI.create(url), "PEM", "corp\\the \"manager\"", JobKinds.BUILT_IN);
    }
}
