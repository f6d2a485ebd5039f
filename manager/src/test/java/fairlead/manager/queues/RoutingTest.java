package fairlead.manager.queues;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest extends QueueFixture {
    @Test
    void aLocalQueueLeadsToItsClusterQueue() {
        assertThat(catalog().route(BATCH).found()).contains("fleet");
    }

    @Test
    void aLocalQueueServesOnlyItsOwnNamespace() {
        assertThat(catalog().route(new ObjectKey("web", "batch")).fault())
                .contains(
                        new Problem(
                                "Misconfigured",
                                "LocalQueue web/batch does not exist. Create it, or change the job's label kueue.x-k8s.io/queue-name."));
    }

    @Test
    void namesAMissingClusterQueue() {
        delete(HubTypes.CLUSTER_QUEUE);

        assertThat(catalog().route(BATCH).fault())
                .contains(new Problem("Misconfigured", "ClusterQueue fleet does not exist. Create it."));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                                                   | true
            null                                                                                 | false
            {matchLabels: {team: vision}}                                                        | true
            {matchLabels: {team: speech}}                                                        | false
            {matchExpressions: [{key: team, operator: NotIn, values: [speech]}]}                 | true
            {matchLabels: {team: vision}, matchExpressions: [{key: approved, operator: Exists}]} | false
            """)
    void theNamespaceSelectorDecidesWhoMaySubmit(String selector, boolean accepted) {
        selector(selector);

        assertThat(catalog().route(BATCH).fault())
                .isEqualTo(
                        accepted
                                ? Optional.empty()
                                : Optional.of(
                                        new Problem(
                                                "Misconfigured",
                                                "ClusterQueue fleet does not accept jobs from namespace ml. Change its namespaceSelector; {} accepts all.")));
    }

    @Test
    void aNamespaceThatTheWatchHasNotShownYetCannotSlipPastAnExclusion() {
        selector("{matchExpressions: [{key: team, operator: NotIn, values: [vision]}]}");
        delete(ResourceType.NAMESPACE);

        assertThat(catalog().route(BATCH).found()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Hold", "HoldAndDrain"})
    void aStoppedQueueAdmitsNothing(String policy) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {stopPolicy: %s}".formatted(policy));
        assertThat(catalog().route(BATCH).fault())
                .contains(new Problem("Suspended", "ClusterQueue fleet is stopped. Set its stopPolicy to None."));

        patch(HubTypes.CLUSTER_QUEUE, "spec: {stopPolicy: None}");
        patch(HubTypes.LOCAL_QUEUE, "spec: {stopPolicy: %s}".formatted(policy));
        assertThat(catalog().route(BATCH).fault())
                .contains(new Problem("Suspended", "LocalQueue ml/batch is stopped. Set its stopPolicy to None."));
    }

    @ParameterizedTest
    @CsvSource({"Hold, Hold,", "HoldAndDrain, None, ClusterQueueStopped", "None, HoldAndDrain, LocalQueueStopped"})
    void onlyADrainStopsRunningJobs(String clusterPolicy, String localPolicy, String reason) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {stopPolicy: %s}".formatted(clusterPolicy));
        patch(HubTypes.LOCAL_QUEUE, "spec: {stopPolicy: %s}".formatted(localPolicy));

        assertThat(catalog().whyDrained(BATCH, "fleet").map(Problem::reason)).isEqualTo(Optional.ofNullable(reason));
    }

    private void selector(String selector) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {namespaceSelector: %s}".formatted(selector));
    }
}
