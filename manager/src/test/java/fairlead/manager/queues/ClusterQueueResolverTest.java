package fairlead.manager.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.api.nodes.NodeTaint;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterQueueResolverTest extends QueueFixture {
    @Test
    void resolvesQuotaFlavorsAndClusters() {
        patch(HubTypes.FLAVOR, "spec: {nodeLabels: {gpu: h100}, nodeTaints: [{key: spot, effect: NoSchedule}]}");

        var queue = catalog().activeQueues().get("fleet");
        var flavor = queue.resourceGroups().get(0).flavors().get(0);

        assertThat(queue.checks().dispatcher()).contains("dispatch");
        assertThat(queue.checks().clusters()).containsExactly("worker1", "worker2");
        assertThat(catalog().trees().queues().get(0).quotas())
                .containsExactly(entry(
                        new FlavorResource("any", "nvidia.com/gpu"),
                        new QuotaSpec.Limits(32, QuotaSpec.Limits.UNLIMITED, QuotaSpec.Limits.UNLIMITED)));
        assertThat(flavor.nodeLabels()).containsExactly(entry("gpu", "h100"));
        assertThat(flavor.taints()).containsExactly(new NodeTaint("spot", "", "NoSchedule"));
    }

    @ParameterizedTest
    @CsvSource({"null, false", "BestEffortFIFO, false", "StrictFIFO, true"})
    void isStrictOnlyWhenAsked(String strategy, boolean strict) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {queueingStrategy: %s}".formatted(strategy));

        assertThat(catalog().activeQueues().get("fleet").strictFifo()).isEqualTo(strict);
    }

    @Test
    void aFlavorsTolerationsLoseTheEmptyFieldsThatAnApiServerWouldDrop() {
        patch(HubTypes.FLAVOR, "spec: {tolerations: [{key: spot, value: '', tolerationSeconds: 0}]}");

        assertThat(catalog().flavor("any").orElseThrow().tolerations())
                .hasToString("[{\"key\":\"spot\",\"tolerationSeconds\":0}]");
    }

    @Test
    void namesAMissingFlavor() {
        delete(HubTypes.FLAVOR);

        assertInactive(
                "FlavorNotFound", "ClusterQueue fleet names ResourceFlavor any, which does not exist. Create it.");
    }

    @Test
    void namesAMissingAdmissionCheck() {
        delete(HubTypes.CHECK);

        assertInactive(
                "AdmissionCheckNotFound",
                "ClusterQueue fleet names AdmissionCheck dispatch, which does not exist. Create it.");
    }

    @Test
    void namesAMissingMultiKueueConfig() {
        delete(HubTypes.CONFIG);

        assertInactive(
                "AdmissionCheckInactive",
                "AdmissionCheck dispatch names MultiKueueConfig all, which does not exist. Create it.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "{kind: ConfigMap}", "{apiGroup: example.com}"})
    void theCheckMustNameAMultiKueueConfig(String parameters) {
        patch(HubTypes.CHECK, "spec: {parameters: %s}".formatted(parameters));

        assertInactive(
                "AdmissionCheckInactive",
                "AdmissionCheck dispatch names no MultiKueueConfig. Name one in its spec.parameters.");
    }

    @Test
    void anotherControllersCheckIsNeverSkipped() {
        add(HubTypes.CHECK, "{metadata: {name: provision}, spec: {controllerName: example.com/provisioner}}");
        checks("[{name: dispatch}, {name: provision}]");

        assertInactive(
                "AdmissionCheckInactive",
                "ClusterQueue fleet names AdmissionCheck provision, which is not Active. Check its controller, example.com/provisioner.");
    }

    @Test
    void aQueueWithoutACheckRunsItsJobsOnTheHub() {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {admissionChecksStrategy: null}");

        assertThat(catalog().activeQueues()).containsOnlyKeys("fleet");
        assertThat(catalog().hubLocalByQueue()).hasSize(1).containsEntry(BATCH, true);
    }

    @Test
    void refusesTwoMultiKueueChecks() {
        add(HubTypes.CHECK, "{metadata: {name: second}, spec: {controllerName: kueue.x-k8s.io/multikueue}}");
        checks("[{name: dispatch}, {name: second}]");

        assertInactive(
                "MultipleMultiKueueAdmissionChecks",
                "ClusterQueue fleet has several MultiKueue admission checks. Keep one.");
    }

    @Test
    void theCheckMustApplyToEveryFlavor() {
        checks("[{name: dispatch, onFlavors: [any]}]");
        assertThat(catalog().activeQueues()).containsKey("fleet");

        checks("[{name: dispatch, onFlavors: [other]}]");
        assertInactive(
                "MultiKueueAdmissionCheckAppliedPerFlavor",
                "ClusterQueue fleet names AdmissionCheck dispatch for some flavors only. Remove its onFlavors.");
    }

    @Test
    void refusesAResourceInTwoGroups() {
        groups(cpuGroup("cpu", "1") + ", " + cpuGroup("cpu", "2"));

        assertInactive(
                "InvalidSpec",
                "ClusterQueue fleet cannot be used: it covers cpu twice. Keep it in one resource group.");
    }

    @Test
    void refusesQuotaForAResourceThatItsGroupDoesNotCover() {
        groups(cpuGroup("memory", "1"));

        assertInactive(
                "InvalidSpec",
                "ClusterQueue fleet cannot be used: flavor any lists other resources than its group covers. Make them the same.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "1K", "lots"})
    void quotesABadQuota(String amount) {
        groups(cpuGroup("cpu", "'" + amount + "'"));

        assertInactive(
                "InvalidSpec",
                "ClusterQueue fleet cannot be used: \"" + amount
                        + "\" is not a valid amount of cpu. Use a quantity of 0 or more, such as 2, 500m or 16Gi.");
    }

    @Test
    void anUnreadableQueueHarmsNoOther() {
        add(HubTypes.CLUSTER_QUEUE, "{metadata: {name: broken}, spec: {queueingStrategy: Random}}");

        assertThat(catalog().activeQueues()).containsOnlyKeys("fleet");
        assertThat(catalog().clusterQueue("broken").fault().map(Problem::reason))
                .contains("InvalidSpec");
    }

    private void checks(String rules) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {admissionChecksStrategy: {admissionChecks: %s}}".formatted(rules));
    }

    private void groups(String groups) {
        patch(HubTypes.CLUSTER_QUEUE, "spec: {resourceGroups: [%s]}".formatted(groups));
    }

    private static String cpuGroup(String resource, String quota) {
        return "{coveredResources: [cpu], flavors: [{name: any, resources: [{name: %s, nominalQuota: %s}]}]}"
                .formatted(resource, quota);
    }

    /** The queue says why it admits nothing, and so does each of its jobs. */
    private void assertInactive(String reason, String message) {
        assertThat(catalog().activeQueues()).isEmpty();
        assertThat(catalog().clusterQueue("fleet").fault()).contains(new Problem(reason, message));
        assertThat(catalog().route(BATCH).fault()).contains(new Problem("Misconfigured", message));
    }
}
