package fairlead.manager.queues;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.manager.queues.QueueCatalog.Priority;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrioritiesTest extends QueueFixture {
    @BeforeEach
    void twoClassesOfOneName() {
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: high}, value: 1000}");
        add(HubTypes.POD_PRIORITY, "{metadata: {name: high}, value: 50}");
    }

    @Test
    void theWorkloadsClassGoesBeforeThePods() {
        assertThat(Json.tree(priority("high", "high")))
                .isEqualTo(yaml(
                        "{value: 1000, source: {group: kueue.x-k8s.io, kind: WorkloadPriorityClass, name: high}}"));
    }

    @Test
    void thePodsClassGoesBeforeTheDefault() {
        add(HubTypes.POD_PRIORITY, "{metadata: {name: normal}, value: 10, globalDefault: true}");

        assertThat(Json.tree(priority("", "high")))
                .isEqualTo(yaml("{value: 50, source: {group: scheduling.k8s.io, kind: PriorityClass, name: high}}"));
    }

    @Test
    void withoutAnyClassOrDefaultThePriorityIsZero() {
        assertThat(priority("", "")).isEqualTo(new Priority(0, null));
    }

    @Test
    void ofSeveralGlobalDefaultsTheLowestApplies() {
        add(HubTypes.POD_PRIORITY, "{metadata: {name: a}, value: 30, globalDefault: true}");
        add(HubTypes.POD_PRIORITY, "{metadata: {name: b}, value: 10, globalDefault: true}");

        assertThat(priority("", "").value()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"urgent, high, WorkloadPriorityClass", "'', urgent, PriorityClass"})
    void aMissingClassIsNamedAndNothingStandsInForIt(String workloadClass, String podClass, String kind) {
        assertThat(catalog().priority(workloadClass, podClass).fault())
                .contains(new Problem(
                        "Misconfigured", kind + " urgent does not exist on the hub. Create it, or name another."));
    }

    private Priority priority(String workloadClass, String podClass) {
        return catalog().priority(workloadClass, podClass).found().orElseThrow();
    }
}
