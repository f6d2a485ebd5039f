package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.StandaloneFixture;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class PrebuiltWorkloadsTest extends StandaloneFixture {
    private static final ObjectKey TRAIN = new ObjectKey("ml", "train");

    @Test
    void aJobStartsOnTheQuotaThatItsWorkloadHoldsAlready() {
        create("booked", 8);
        create("next", 8);

        addJob("train", 8, "spec: {managedBy: null}");
        restartManager();

        assertThat(isSuspended("train")).isFalse();
        assertThat(Meta.controllerOf(stored("booked")).path("name").asString()).isEqualTo("train");
        assertThat(workloads()).containsExactly("booked", "next");
        edit(ResourceType.JOB, TRAIN, "status: {conditions: [{type: Complete, status: 'True'}]}");
        assertThat(conditions("booked").reason("Finished")).isEqualTo("Succeeded");
        assertThat(admitted("next")).isNotEmpty();
    }

    @Test
    void aJobWaitsForItsWorkloadAndIsThenDispatched() {
        editQueue("spec: {admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}}");
        var worker = connect("worker1");
        addJob("train", 8);
        pass(Duration.ofSeconds(6));
        assertThat(workloads()).isEmpty();
        assertThat(eventReasons()).containsExactly("PrebuiltWorkloadMissing");

        create("booked", 8);

        assertThat(worker.assigned())
                .containsExactly(new Attempt(Meta.of(stored("booked")).uid(), 1));
        assertThat(worker.copy().toString()).doesNotContain("prebuilt");
    }

    @Test
    void theWorkloadKeepsTheBulkOfAJobThatIsEdited() {
        ObjectNode main = gang("train", 1, 8).withObject("/spec/template/spec/containers/0");
        main.putArray("args").add("x".repeat(Bulk.MIN_BYTES));
        create("running", 8);
        create("booked", 8);
        addJob("train", 8, "spec: {managedBy: null}");

        edit(ResourceType.JOB, TRAIN, "spec: {template: {spec: {containers: [%s]}}}".formatted(main));

        assertThat(stored("booked").at("/spec/podSets/0/template/spec/containers/0/args"))
                .isEqualTo(main.path("args"));
    }

    @Test
    void onlyOneOfTwoJobsGetsIt() {
        create("booked", 4);
        addJob("train", 4, "spec: {managedBy: null}");
        addJob("rival", 4, "spec: {managedBy: null}");
        restartManager();
        pass(Duration.ofSeconds(6));

        assertThat(isSuspended("train")).isFalse();
        assertThat(isSuspended("rival")).isTrue();
    }

    @Test
    void aJobCannotTakeTheWorkloadOfAnother() {
        submit(gang("train", 1, 4, "spec: {managedBy: null}"));
        ObjectNode before = workload();

        addJob(
                "rival",
                4,
                "spec: {managedBy: null}",
                "metadata: {annotations: {kueue.x-k8s.io/prebuilt-workload-name: %s}}"
                        .formatted(Meta.of(before).name()));

        assertThat(isSuspended("rival")).isTrue();
        assertThat(workload()).isEqualTo(before);
    }

    @Test
    void aJobThatAsksForMoreEndsTheWorkloadAndDoesNotRun() {
        create("booked", 4);

        addJob("train", 8, "spec: {managedBy: null}");

        assertThat(conditions("booked").reason("Finished")).isEqualTo("OutOfSync");
        assertThat(isSuspended("train")).isTrue();
    }

    @Test
    void aJobWhoseWorkloadIsDeletedStopsAndTakesTheNextOfThatName() {
        create("booked", 8);
        addJob("train", 8, "spec: {managedBy: null}");

        change("booked", "metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}");
        pass(Duration.ofSeconds(5));
        assertThat(Meta.of(stored("booked")).finalizers()).isEmpty();
        delete(HubTypes.WORKLOAD, new ObjectKey("ml", "booked"));
        assertThat(isSuspended("train")).isTrue();
        create("booked", 8);

        assertThat(isSuspended("train")).isFalse();
        assertThat(workloads()).containsExactly("booked");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{spec: {managedBy: null}, metadata: {annotations: {kueue.x-k8s.io/admission-gated-by: example.com/data}}}",
                "{spec: {managedBy: null}, metadata: {annotations: {fairlead.dev/required-clusters: region=eu}}}",
                "spec: {managedBy: null, template: {spec: {resourceClaims: [{name: gpu}]}}}",
                "spec: {managedBy: kueue.x-k8s.io/multikueue}"
            })
    void aJobThatItsQueueWouldNotAdmitDoesNotStartOnBookedQuota(String patch) {
        create("booked", 8);

        addJob("train", 8, patch);

        assertThat(isSuspended("train")).isTrue();
        assertThat(Meta.of(stored("booked")).owned()).isFalse();
    }

    @Test
    void aWorkloadThatIsBeingEvictedKeepsItsQuotaWhoeverNamesIt() {
        editQueue("spec: {preemption: {withinClusterQueue: LowerPriority}}");
        create("booked", 8);
        create("urgent", 8, "spec: {priority: 1}");

        addJob("train", 8, "spec: {managedBy: null}");
        pass(Duration.ofSeconds(10));

        assertThat(admitted("booked", "urgent")).containsExactly("booked");
    }

    @Test
    void theWorkloadKeepsItsAgeAndItsPriority() {
        String high =
                "spec: {priority: 9, priorityClassRef: {group: kueue.x-k8s.io, kind: WorkloadPriorityClass, name: high}}";
        create("running", 8);
        create("booked", 8, high);
        pass(Duration.ofSeconds(2));
        create("later", 8, high);
        pass(Duration.ofSeconds(2));
        addJob("train", 8, "spec: {managedBy: null}");

        finish("running");

        assertThat(admitted("booked", "later")).containsExactly("booked");
    }

    @Test
    void theResultReachesAJobWhoseWorkloadWasLost() {
        editQueue("spec: {admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}}");
        var worker = connect("worker1");
        create("booked", 8);
        addJob("train", 8);
        Attempt attempt = worker.assigned().get(0);
        worker.say(report(attempt, Phase.RUNNING));
        worker.hangUp();

        delete(HubTypes.WORKLOAD, new ObjectKey("ml", "booked"));
        var back = connect("worker1", report(attempt, Phase.ENDED));

        assertThat(Conditions.of(get(ResourceType.JOB, TRAIN).path("status")).isTrue("Complete"))
                .isTrue();
        assertThat(back.assigned()).isSubsetOf(attempt);
    }

    private void addJob(String name, int gpus, String... patches) {
        add(
                ResourceType.JOB,
                patched(
                                gang(name, 1, gpus, patches),
                                "metadata: {labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}}")
                        .toString());
    }

    private boolean isSuspended(String job) {
        return get(ResourceType.JOB, new ObjectKey("ml", job))
                .at("/spec/suspend")
                .asBoolean();
    }

    private List<String> workloads() {
        return backup().stream()
                .filter(object -> object.type().equals(HubTypes.WORKLOAD))
                .map(object -> object.key().name())
                .toList();
    }
}
