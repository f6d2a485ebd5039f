package fairlead.manager.queues;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.HubTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IgnoredFieldsTest extends QueueFixture {
    @Test
    void theDefaultsThatTheApiServerFillsInAreNotReported() {
        var queue = yaml("""
                spec:
                  preemption: {withinClusterQueue: Never, reclaimWithinCohort: Never, borrowWithinCohort: {policy: Never}}
                  flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: TryNextFlavor}
                  fairSharing: {weight: 1}
                """);

        assertThat(IgnoredFields.in(HubTypes.CLUSTER_QUEUE, queue)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "concurrentAdmissionPolicy.migration.mode, TryPreferredFlavors",
        "admissionScope.admissionMode, UsageBasedAdmissionFairSharing"
    })
    void aSettingWithoutEffectIsReportedByItsPath(String field, String value) {
        var queue = Json.object();
        Json.put(queue, "/spec/" + field.replace('.', '/'), value);

        assertThat(IgnoredFields.in(HubTypes.CLUSTER_QUEUE, queue)).containsExactly("spec." + field);
    }

    @Test
    void aLocalQueuesWeightIsReported() {
        assertThat(IgnoredFields.in(HubTypes.LOCAL_QUEUE, yaml("spec: {fairSharing: {weight: 2}}")))
                .containsExactly("spec.fairSharing.weight");
    }

    @Test
    void anObjectWithoutAStatusIsNamedForItsReferrerToReport() {

        patch(HubTypes.CONFIG, "spec: {quotaManagement: Automated}");

        assertThat(IgnoredFields.inReferenced(HubTypes.CONFIG, "all", objects))
                .containsExactly("spec.quotaManagement of MultiKueueConfig all");
    }
}
