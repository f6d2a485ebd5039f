package fairlead.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Yaml;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class FleetCommandsTest extends MockHub {
    private static final String WEST = "/apis/fairlead.dev/v1alpha1/workerclusters/west";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            join                                       | no worker is named
            join team --name Big_One                   | cannot be a cluster's name
            join team --dial-in --server https://x     | Remove --server
            join team --server http://x                | Give https://HOST
            join team --agent-url wss://x              | needs --dial-in
            join team --label fairlead.dev/joined-by=x | are Fairlead's own
            leave west --drain --give-up               | not both
            leave ../secrets                           | cannot be the name
            drain west --grace-period=-1h              | is not between
            give-up west --undo --dry-run              | not both
            discard west                               | no copy is named
            discard west train                         | as NAMESPACE/NAME
            cordon                                     | no cluster is named
            """)
    void aWrongCommandLineIsRefusedBeforeAnyRequest(String line, String cause) {
        Result result = fairlead(line.split(" ", -1));

        assertThat(result.err()).contains(cause);
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(server.getRequestCount()).isZero();
    }

    @Test
    void initAddsUpNodesAndElasticPools() throws IOException {
        serve(CLUSTERS, """
                {"metadata": {"name": "west"}, "status": {"capacity": {"cpu": "1500m", "pods": "110"}},
                 "spec": {"elasticPools": [{"maxNodes": 3, "allocatable": {"cpu": 2, "amd.com/gpu": "8"}}]}}""", """
                {"metadata": {"name": "1e3"}, "status": {"capacity": {"cpu": "1", "memory": "4Gi"}}}""");

        List<JsonNode> manifests =
                Yaml.readAll(fairlead("init", "--dry-run").out().getBytes(UTF_8), "it");

        assertThat(manifests.get(1).at("/spec/clusters").toString()).isEqualTo("[\"1e3\",\"west\"]");
        assertThat(manifests
                        .get(3)
                        .at("/spec/resourceGroups/0/flavors/0/resources")
                        .valueStream()
                        .map(quota -> Json.text(quota.path("name")) + "=" + Json.text(quota.path("nominalQuota"))))
                .containsExactly("amd.com/gpu=24", "cpu=8500m", "memory=4Gi");
        assertThat(server.getRequestCount()).isOne();
    }

    @Test
    void initNeedsAWorker() {
        serve(CLUSTERS);

        assertThat(fairlead("init").err()).contains("nothing to size a queue by");
    }

    @Test
    void drainKeepsADeadlineAndBelievesNoConditionFromBeforeIt() {
        answer(WEST, 200, """
                {"metadata": {"name": "west", "generation": 3}, "spec": {"drainDeadline": "2030-01-02T00:00:00Z"},
                 "status": {"conditions": [{"type": "Drained", "status": "True", "observedGeneration": 2}]}}""");

        Result result = fairlead("drain", "west", "--timeout", "200ms");

        assertThat(result.out()).contains("2030-01-02T00:00:00Z");
        assertThat(result.err()).contains("The manager has not answered");
        assertThat(result.exitCode()).isEqualTo(4);
    }

    @Test
    void drainOutlastsAHubThatStumbles() {
        String drained = """
                {"metadata": {"name": "west", "generation": 3}, "spec": {"drainDeadline": "2030-01-02T00:00:00Z"},
                 "status": {"conditions": [{"type": "Drained", "status": "True", "observedGeneration": 3}]}}""";
        server.expect().get().withPath(WEST).andReturn(200, drained).once();
        server.expect().get().withPath(WEST).andReturn(503, "{}").once();
        answer(WEST, 200, drained);

        Result result = fairlead("drain", "west");

        assertThat(result.err()).contains("answered 503");
        assertThat(result.out()).endsWith("workercluster/west drained\n");
    }

    @Test
    void giveUpRegistersNothingForANameThatHoldsNoJob() {
        answer(WEST, 404, "{\"message\": \"workerclusters.fairlead.dev \\\"west\\\" not found\"}");
        serve("/apis/kueue.x-k8s.io/v1beta2/workloads?limit=500");

        answer(
                "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fairlead",
                404,
                "{\"message\": \"\\\"fairlead\\\" not found\"}");

        Result result = fairlead("give-up", "west");

        assertThat(result.err()).contains("no job is assigned");
        assertThat(result.exitCode()).isEqualTo(3);
    }

    @Test
    void giveUpKnowsAWorkerThatOnlyARestoredHubStillWaitsFor() {
        answer(WEST, 404, "{\"message\": \"workerclusters.fairlead.dev \\\"west\\\" not found\"}");
        serve("/apis/kueue.x-k8s.io/v1beta2/workloads?limit=500");
        answer("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fairlead", 200, """
                {"metadata": {"annotations": {"fairlead.dev/namespace": "hub"}}, "webhooks": [{"clientConfig": {"caBundle": "Y2E="}}]}""");
        answer(
                "/api/v1/namespaces/hub/configmaps/fairlead-identity",
                200,
                "{\"data\": {\"awaitedWorkers\": \"east,west\"}}");

        assertThat(fairlead("give-up", "west", "--dry-run").out()).contains("workercluster/west given up");
    }

    @Test
    void aClusterThatDoesNotExistHasItsOwnExitCode() {
        answer(WEST, 404, "{\"message\": \"workerclusters.fairlead.dev \\\"west\\\" not found\"}");

        assertThat(fairlead("cordon", "west").exitCode()).isEqualTo(3);
    }
}
