package fairlead.cli.command.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.cli.MockHub;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class QueueCommandsTest extends MockHub {
    private static final String KUEUE = "/apis/kueue.x-k8s.io/v1beta2";

    @Test
    void showsQuotaAndBorrowingSummedOverFlavors() {
        serve(KUEUE + "/clusterqueues?limit=500", """
                {"metadata": {"name": "lab"},
                 "spec": {"cohortName": "all", "resourceGroups": [{"flavors": [
                   {"resources": [{"name": "cpu", "nominalQuota": 4}]},
                   {"resources": [{"name": "cpu", "nominalQuota": "1500m"}]}]}]},
                 "status": {"pendingWorkloads": 1, "admittedWorkloads": 2, "conditions": [%s],
                   "flavorsReservation": [{"resources": [{"name": "cpu", "total": "6", "borrowed": "2"}]}]}}""".formatted(
                        condition("Active", "False", "Stopped", "It is stopped.")));

        assertThat(fairlead("queues", "-c").out()).isEqualTo("""
                NAME   COHORT   ACTIVE   WAITING   ADMITTED   USED/QUOTA    BORROWED   MESSAGE
                lab    all      False    1         2          cpu=6/5500m   cpu=2      It is stopped.
                """);
    }

    @Test
    void showsAQueueToWhoeverMayNotSeeItsQuota() {
        answer(KUEUE + "/clusterqueues?limit=500", 403, "{}");
        serve(KUEUE + "/namespaces/default/localqueues?limit=500", """
                {"metadata": {"namespace": "default", "name": "main"}, "spec": {"clusterQueue": "lab"},
                 "status": {"flavorsReservation": [{"resources": [{"name": "cpu", "total": "6"}]}]}}""");

        assertThat(fairlead("queues").out()).endsWith("cpu=6\n");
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
}
