package fairlead.manager.webhook;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.JobKinds;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RegistrationTest {
    private final Registration registration = at("https://127.0.0.1:9443");
    private final ObjectNode jobs = registration.admission().withObject("/webhooks/0");
    private final ObjectNode workloads = registration.admission().withObject("/webhooks/1");

    @Test
    void theJobWebhookFailsClosedButSeesOnlyLabelledJobs() {
        assertThat(jobs.retain("failurePolicy", "objectSelector")).isEqualTo(yaml("""
                failurePolicy: Fail
                objectSelector: {matchExpressions: [{key: kueue.x-k8s.io/queue-name, operator: Exists}]}
                """));
    }

    @Test
    void everyKindIsSeenWhenItIsCreatedOrChanged() {
        var expected = Stream.of(
                        "batch v1 jobs",
                        "jobset.x-k8s.io v1alpha2 jobsets",
                        "kubeflow.org v1 pytorchjobs",
                        "kubeflow.org v1 tfjobs",
                        "kubeflow.org v1 xgboostjobs",
                        "kubeflow.org v1 paddlejobs",
                        "kubeflow.org v1 mxjobs",
                        "kubeflow.org v1 jaxjobs",
                        "kubeflow.org v2beta1 mpijobs",
                        "trainer.kubeflow.org v1alpha1 trainjobs",
                        "ray.io v1 rayjobs",
                        "ray.io v1 rayclusters",
                        "workload.codeflare.dev v1beta2 appwrappers",
                        "batch.volcano.sh v1alpha1 jobs")
                .<JsonNode>map(resource -> yaml(resource.replaceFirst(
                        "(.+) (.+) (.+)",
                        "{apiGroups: [$1], apiVersions: [$2], resources: [$3], operations: [CREATE, UPDATE]}")))
                .toList();

        assertThat(jobs.path("rules")).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void workloadsCanBeEditedWhileTheManagerIsDown() {
        assertThat(workloads.retain("failurePolicy", "rules")).isEqualTo(yaml("""
                failurePolicy: Ignore
                rules: [{apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [workloads], operations: [UPDATE]}]
                """));
    }

    @Test
    void queuesCanBeInstalledWhileTheManagerIsDown() {
        JsonNode queues = registration.admission().at("/webhooks/2");

        assertThat(queues.path("failurePolicy").asString()).isEqualTo("Ignore");
        assertThat(queues.path("rules"))
                .extracting(rule -> rule.at("/resources/0").asString())
                .containsExactly(
                        "clusterqueues",
                        "cohorts",
                        "resourceflavors",
                        "localqueues",
                        "multikueueconfigs",
                        "workerclusters");
    }

    @Test
    void unlabelledJobsAreSeenOnlyInNamespacesWithADefaultQueue() {
        ObjectNode stored = at("https://127.0.0.1:9443", "vision", "ml").admission();

        assertThat(registration.admission().path("webhooks")).hasSize(3);
        assertThat(stored.withObject("/webhooks/3").retain("failurePolicy", "namespaceSelector", "objectSelector"))
                .isEqualTo(yaml("""
                failurePolicy: Fail
                namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [ml, vision]}]}
                objectSelector:
                  matchExpressions:
                  - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
                  - {key: kueue.x-k8s.io/multikueue-origin, operator: DoesNotExist}
                """));
    }

    @Test
    void aNewLeaderCanReadThoseNamespacesBack() {
        assertThat(Registration.defaultQueuesIn(
                        at("https://127.0.0.1:9443", "vision", "ml").admission()))
                .containsOnly("ml", "vision");
        assertThat(Registration.defaultQueuesIn(registration.admission())).isEmpty();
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

    private static Registration at(String url, String... defaultQueues) {
        return new Registration(
                URI.create(url), "PEM", "corp\\the \"manager\"", JobKinds.BUILT_IN, Set.of(defaultQueues));
    }
}
