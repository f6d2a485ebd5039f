package fairlead.api.kueue;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import fairlead.api.Json;
import fairlead.api.kueue.ClusterQueueSpec.QueueingStrategy;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.api.kueue.workload.WorkloadStatus;
import fairlead.api.worker.WorkerClusterSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

class ModelTest {
    private static final KubernetesSerialization CLIENT = new KubernetesSerialization();

    @Test
    void readsAQueueThatHasFieldsFromALaterRelease() {
        ClusterQueueSpec spec = CLIENT.unmarshal("""
                queueingStrategy: StrictFIFO
                novelty: true
                resourceGroups:
                - coveredResources: [cpu]
                  flavors: [{name: spot, resources: [{name: cpu, nominalQuota: 9, novelty: true}]}]
                """, ClusterQueueSpec.class);

        assertThat(spec.queueingStrategy()).isEqualTo(QueueingStrategy.STRICT_FIFO);
        assertThat(spec.resourceGroups().get(0).flavors().get(0).resources())
                .containsExactly(new ResourceGroup.ResourceQuota("cpu", new Quantity("9"), null, null));
    }

    @Test
    void anAbsentListReadsAsEmptyAndStaysAbsent() {
        WorkloadStatus status = Json.read(Json.object(), WorkloadStatus.class);

        assertThat(status.conditions()).isEmpty();
        assertThat(Json.tree(status)).isEqualTo(Json.object());
        assertThat(CLIENT.asJson(status)).isEqualTo("{}");
    }

    @Test
    void aNullListOrMapReadsAsEmptyAndANullItemIsRefused() {
        var assignment = Json.read(yaml("{name: main, flavors: null}"), WorkloadStatus.PodSetAssignment.class);

        assertThat(assignment.flavors()).isEmpty();
        assertThat(assignment.resourceUsage()).isEmpty();
        assertThat(Json.read(yaml("podSets: null"), WorkloadSpec.class).podSets())
                .isEmpty();
        assertThatThrownBy(() -> Json.read(yaml("podSets: [null]"), WorkloadSpec.class))
                .isInstanceOf(JacksonException.class);
    }

    @Test
    void anEmptyNamespaceSelectorStaysDistinctFromNone() {
        assertWrittenAsRead("namespaceSelector: {}", ClusterQueueSpec.class);
    }

    @Test
    void requiredFieldsAreWrittenEvenWhenEmptyOrZero() {
        assertWrittenAsRead("""
                admissionChecks: [{name: dispatch, state: Pending, message: '', lastTransitionTime: '2025-01-31T12:00:00Z'}]
                schedulingStats: {evictions: [{reason: Preempted, underlyingCause: '', count: 0}]}
                """, WorkloadStatus.class);
    }

    @Test
    void aPodTemplateKeepsWhateverItHolds() {
        assertWrittenAsRead("podSets: [{name: main, count: 0, template: {spec: {novelty: []}}}]", WorkloadSpec.class);
    }

    @Test
    void aWorkerClusterNeedsNoSpec() {
        WorkerClusterSpec open = new WorkerClusterSpec(false, null, false, 0, null, List.of());

        assertThat(Json.read(yaml("metadata: {name: a}").path("spec"), WorkerClusterSpec.class))
                .isEqualTo(open);
        assertThat(Json.read(yaml("spec: {}").path("spec"), WorkerClusterSpec.class))
                .isEqualTo(open);
    }

    @Test
    void theModelKnowsNoClient() {
        String testClasses = ModelTest.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();

        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.fabric8.kubernetes.client..")
                .check(new ClassFileImporter()
                        .withImportOption(location -> !location.contains(testClasses))
                        .importPackages("fairlead.api.kueue", "fairlead.api.worker"));
    }

    private static void assertWrittenAsRead(String yaml, Class<?> type) {
        JsonNode tree = CLIENT.unmarshal(yaml, JsonNode.class);
        Object value = Json.read(tree, type);

        assertThat(Json.tree(value)).isEqualTo(tree);
        assertThat(Json.MAPPER.readTree(CLIENT.asJson(value))).isEqualTo(tree);
    }
}
