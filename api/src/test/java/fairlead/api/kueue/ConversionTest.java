package fairlead.api.kueue;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ConversionTest {
    private static final String OLD = "kueue.x-k8s.io/v1beta1";
    private static final String NEW = "kueue.x-k8s.io/v1beta2";

    @Test
    void aClusterQueueKeepsItsCohort() {
        assertSameBothWays("ClusterQueue", "spec: {cohort: research}", "spec: {cohortName: research}");
    }

    @Test
    void aPlainListOfChecksAppliesToEveryFlavor() {
        assertUpgrade(
                "ClusterQueue",
                "spec: {admissionChecks: [a, b]}",
                "spec: {admissionChecksStrategy: {admissionChecks: [{name: a}, {name: b}]}}");
    }

    @Test
    void aListOfChecksAppliedAgainReplacesTheStrategyMadeOfIt() {
        assertUpgrade(
                "ClusterQueue",
                "spec: {admissionChecks: [b], admissionChecksStrategy: {admissionChecks: [{name: a}]}}",
                "spec: {admissionChecksStrategy: {admissionChecks: [{name: b}]}}");
    }

    @Test
    void anEmptyListOfChecksLeavesTheStrategyAlone() {
        assertUpgrade(
                "ClusterQueue",
                "spec: {admissionChecks: [], admissionChecksStrategy: {admissionChecks: [{name: a}]}}",
                "spec: {admissionChecksStrategy: {admissionChecks: [{name: a}]}}");
    }

    @Test
    void borrowAndPreemptMeanMayStopSearch() {
        assertUpgrade(
                "ClusterQueue",
                "spec: {flavorFungibility: {whenCanBorrow: Borrow, whenCanPreempt: Preempt}}",
                "spec: {flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}}");
    }

    @Test
    void aLocalQueueKeepsItsUsage() {
        assertSameBothWays("LocalQueue", "status: {flavorUsage: [{name: a}]}", "status: {flavorsUsage: [{name: a}]}");
    }

    @Test
    void aKubeconfigMovesUnderClusterSource() {
        assertSameBothWays(
                "MultiKueueCluster",
                "spec: {kubeConfig: {location: worker1, locationType: Secret}}",
                "spec: {clusterSource: {kubeConfig: {location: worker1, locationType: Secret}}}");
    }

    @Test
    void anEmptyLocationStandsForNoKubeconfig() {
        assertSameBothWays(
                "MultiKueueCluster",
                "spec: {kubeConfig: {location: '', locationType: Secret}, clusterProfileRef: {name: eu}}",
                "spec: {clusterSource: {clusterProfileRef: {name: eu}}}");
    }

    @ParameterizedTest
    @CsvSource({
        "kueue.x-k8s.io/workloadpriorityclass, kueue.x-k8s.io, WorkloadPriorityClass",
        "scheduling.k8s.io/priorityclass, scheduling.k8s.io, PriorityClass"
    })
    void aWorkloadKeepsItsPriorityClass(String source, String group, String kind) {
        assertSameBothWays(
                "Workload",
                "spec: {priorityClassSource: %s, priorityClassName: high}".formatted(source),
                "spec: {priorityClassRef: {group: %s, kind: %s, name: high}}".formatted(group, kind));
    }

    @Test
    void aPriorityClassWithoutASourceLeavesOnlyItsPriority() {
        assertUpgrade(
                "Workload",
                "spec: {priority: 7, priorityClassSource: '', priorityClassName: high}",
                "spec: {priority: 7}");
    }

    @Test
    void aWorkloadKeepsItsExecutionTime() {
        assertSameBothWays(
                "Workload",
                "status: {accumulatedPastExexcutionTimeSeconds: 90}",
                "status: {accumulatedPastExecutionTimeSeconds: 90}");
    }

    @Test
    void whatTopologyDomainsShareIsStoredOnce() {
        assertSameBothWays("Workload", assigned("""
                levels: [rack, node],
                domains: [{values: [r1, gpu-1.eu], count: 4}, {values: [r1, gpu-23.eu], count: 4}]
                """), assigned("""
                levels: [rack, node],
                slices: [{
                  domainCount: 2,
                  valuesPerLevel: [{universal: r1}, {individual: {prefix: gpu-, roots: ['1', '23'], suffix: .eu}}],
                  podCounts: {universal: 4}}]
                """));
    }

    @Test
    void severalSlicesBecomeOneListOfDomains() {
        ObjectNode sliced = object(NEW, "Workload", assigned("""
                levels: [node],
                slices: [
                  {domainCount: 2, valuesPerLevel: [{individual: {roots: [a, b]}}], podCounts: {individual: [1, 2]}},
                  {domainCount: 1, valuesPerLevel: [{universal: c}], podCounts: {universal: 3}}]
                """));

        assertThat(Conversion.convert(sliced, OLD)).isEqualTo(object(OLD, "Workload", assigned("""
                levels: [node],
                domains: [{values: [a], count: 1}, {values: [b], count: 2}, {values: [c], count: 3}]
                """)));
    }

    @Test
    void refusesADomainThatSkipsALevel() {
        ObjectNode workload =
                object(OLD, "Workload", assigned("levels: [rack, node], domains: [{values: [r1], count: 1}]"));

        assertThatThrownBy(() -> Conversion.convert(workload, NEW))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("Workload team/sample", "does not have 2 values", "one value for each level");
    }

    @Test
    void refusesAVersionThatIsNotServed() {
        assertThatThrownBy(() -> Conversion.convert(object(NEW, "LocalQueue", "spec: {}"), "kueue.x-k8s.io/v1"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("LocalQueue team/sample", "\"kueue.x-k8s.io/v1\" is not served", "Use " + NEW);
    }

    @Test
    void refusesAKindThatIsNotServed() {
        assertThatThrownBy(() -> Conversion.convert(object(OLD, "ProvisioningRequestConfig", "spec: {}"), NEW))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("ProvisioningRequestConfig team/sample", "does not serve this kind");
    }

    @Test
    void anObjectInTheDesiredVersionLosesNothing() {
        ObjectNode config = object(NEW, "MultiKueueConfig", "spec: {quotaManagement: Manual}");

        assertThat(Conversion.convert(config, NEW)).isEqualTo(config);
    }

    @Test
    void leavesItsArgumentUntouched() {
        ObjectNode queue = object(OLD, "ClusterQueue", "spec: {cohort: research}");

        Conversion.convert(queue, NEW);

        assertThat(queue).isEqualTo(object(OLD, "ClusterQueue", "spec: {cohort: research}"));
    }

    private static void assertSameBothWays(String kind, String older, String newer) {
        assertUpgrade(kind, older, newer);
        assertThat(Conversion.convert(object(NEW, kind, newer), OLD)).isEqualTo(object(OLD, kind, older));
    }

    private static void assertUpgrade(String kind, String older, String newer) {
        assertThat(Conversion.convert(object(OLD, kind, older), NEW)).isEqualTo(object(NEW, kind, newer));
    }

    private static String assigned(String topology) {
        return "status: {admission: {podSetAssignments: [{topologyAssignment: {%s}}]}}"
                .formatted(topology.replace('\n', ' '));
    }

    private static ObjectNode object(String apiVersion, String kind, String body) {
        ObjectNode object = yaml(body).put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("namespace", "team").put("name", "sample");
        return object;
    }
}
