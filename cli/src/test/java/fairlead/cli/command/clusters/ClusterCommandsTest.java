package fairlead.cli.command.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.MockHub;
import org.junit.jupiter.api.Test;

class ClusterCommandsTest extends MockHub {
    private static final String WEST = "/apis/fairlead.dev/v1alpha1/workerclusters/west";

    @Test
    void showsEachClustersRoomOrWhyItIsNotReady() {
        serve(
                CLUSTERS,
                cluster("west", """
                        {"link": "Agent", "nodes": 3, "free": {"cpu": "11500m", "memory": "48Gi"}, "freeGpus": 8,
                         "conditions": [%s]}""".formatted(condition("Ready", "True", "Linked", "Fine."))),
                cluster("east", """
                        {"link": "None", "conditions": [%s]}""".formatted(condition("Ready", "False", "Lost", "No Secret."))),
                cluster("new", "null"));

        assertThat(fairlead("clusters")).isEqualTo(new Result(0, """
                NAME   LINK     READY     NODES    FREE-CPU   FREE-MEMORY   FREE-GPUS   MESSAGE
                east   None     False     <none>   <none>     <none>        <none>      No Secret.
                new    <none>   Unknown   <none>   <none>     <none>        <none>
                west   Agent    True      3        11500m     48Gi          8
                """, ""));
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

    private static String cluster(String name, String status) {
        return """
                {"apiVersion": "fairlead.dev/v1alpha1", "kind": "WorkerCluster", "metadata": {"name": "%s"},
                 "status": %s}""".formatted(name, status);
    }
}
