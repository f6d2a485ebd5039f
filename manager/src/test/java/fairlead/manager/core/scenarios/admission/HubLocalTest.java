package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.topology.NodeReport;
import fairlead.manager.Manifests;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.Samples;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class HubLocalTest extends CoreFixture {
    private static final ObjectKey POD = new ObjectKey("ml", "train-x");

    private final ObjectNode written = patched(Manifests.job("train"), "spec: {suspend: true}");

    @BeforeEach
    void theQueueHasNoChecks() {
        edit(HubTypes.FLAVOR, ObjectKey.cluster("any"), "spec: {nodeLabels: {pool: gpu}}");
        edit(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster("fleet"), "spec: {admissionChecksStrategy: null}");
    }

    @Test
    void anAdmittedJobGetsItsFlavorAndIsResumedAndNoWorkerHearsOfIt() {
        var worker = connect("worker1");

        var attempt = submit(written);

        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(job().at("/spec/template/spec/nodeSelector")).isEqualTo(yaml("pool: gpu"));
        assertThat(Json.strings(job().at("/spec/template/metadata/labels")))
                .containsAllEntriesOf(attempt.labels())
                .doesNotContainKey(Names.ORIGIN_LABEL);
        assertThat(worker.assigned()).isEmpty();
    }

    @Test
    void anEvictedJobHoldsItsQuotaUntilItsPodsAreGoneAndIsThenAsItWasWritten() {
        submit(written);
        editJob("status: {startTime: '2030-01-01T12:00:00Z'}");
        startPod();

        editWorkload("spec: {active: false}");
        pass(Duration.ofMinutes(1));
        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
        assertThat(workloadConditions().message("WaitingForWorker"))
                .isEqualTo("On the hub, pods have not ended: train-x");

        endPod();
        pass(Duration.ofSeconds(5));
        assertThat(workloadConditions().isTrue("QuotaReserved")).isFalse();
        assertThat(Json.canonical(job().path("spec"))).isEqualTo(Json.canonical(written.path("spec")));
        assertThat(job().path("status").has("startTime")).isFalse();
    }

    @Test
    void theNextAttemptGetsTheFlavorAsItIsThen() {
        submit(written);
        editWorkload("spec: {active: false}");
        pass(Duration.ofSeconds(5));
        edit(HubTypes.FLAVOR, ObjectKey.cluster("any"), "spec: {nodeLabels: {pool: null, zone: b}}");

        editWorkload("spec: {active: true}");
        pass(Duration.ofSeconds(5));

        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(job().at("/spec/template/spec/nodeSelector")).isEqualTo(yaml("zone: b"));
        assertThat(Json.strings(job().at("/spec/template/metadata/labels"))).containsEntry(Names.ATTEMPT_LABEL, "2");
    }

    @Test
    void aNewManagerLeavesARunningJobAsItIs() {
        submit(written);
        var running = job();

        restartManager();
        pass(Duration.ofMinutes(1));

        assertThat(job()).isEqualTo(running);
    }

    @Test
    void aWorkloadFinishesWithItsJobAndIsReleasedWithTheLastPod() {
        submit(written);
        startPod();

        editJob("status: {conditions: [{type: Complete, status: 'True'}]}");

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(Meta.of(workload()).finalizers()).containsExactly(Names.FINALIZER);

        endPod();
        assertThat(Meta.of(workload()).finalizers()).isEmpty();
    }

    @Test
    void aJobThatRunsWithoutAdmissionIsSuspendedWithAWarning() {
        submit(patched(written, "spec: {suspend: false, parallelism: 5}"));

        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
        assertThat(eventReasons()).contains("NotAdmitted");
    }

    @Test
    void aJobThatTheHubsControllerWouldIgnoreIsNotAdmitted() {
        submit();
        pass(Duration.ofSeconds(2));

        assertThat(workloadConditions().message("QuotaReserved")).contains("has managedBy, which cannot be removed");
    }

    @Test
    void twoWarningsThatApplyAtOnceAreEachGivenOnce() {
        add(HubTypes.TOPOLOGY, "{metadata: {name: racks}, spec: {levels: [{nodeLabel: rack}]}}");
        edit(HubTypes.FLAVOR, ObjectKey.cluster("any"), "spec: {topologyName: racks}");
        tell(new Event.HubNodesChanged(new NodeReport(
                true, List.of(Samples.node("n1", 8, "rack: r1, pool: gpu")), List.of(), Map.of(), Optional.empty())));
        submit(patched(written, """
                metadata: {annotations: {%s: Pack}}
                spec: {template: {spec: {schedulingGates: not-a-list}}}
                """.formatted(Names.PLACEMENT_ANNOTATION)));

        editJob("metadata: {labels: {edited: once}}");
        pass(Duration.ofSeconds(5));

        assertThat(eventReasons()).containsOnlyOnce("FieldsIgnored", "Unreadable");
    }

    @Test
    void theQueueShowsTheQuotaThatPodsHoldAfterTheirJobsEnd() {
        submit(written);
        startPod();
        JsonNode whileRunning = statusOf(HubTypes.CLUSTER_QUEUE, "fleet").path("flavorsUsage");

        editJob("status: {conditions: [{type: Complete, status: 'True'}]}");
        assertThat(statusOf(HubTypes.CLUSTER_QUEUE, "fleet").path("flavorsUsage"))
                .isEqualTo(whileRunning);

        endPod();
        assertThat(statusOf(HubTypes.CLUSTER_QUEUE, "fleet")
                        .path("flavorsUsage")
                        .findValuesAsString("total"))
                .containsOnly("0");
        assertThat(whileRunning.findValuesAsString("total")).contains("8");
    }

    private ObjectNode pod() {
        var pod = yaml("metadata: {name: train-x, namespace: ml, uid: pod-uid}");
        pod.withObject("/metadata").set("labels", job().at("/spec/template/metadata/labels"));
        return pod;
    }

    private void startPod() {
        tell(new Event.Observed(new Change.Stored(ResourceType.POD, pod())));
    }

    private void endPod() {
        tell(new Event.Observed(new Change.Deleted(ResourceType.POD, POD, "pod-uid")));
    }
}
