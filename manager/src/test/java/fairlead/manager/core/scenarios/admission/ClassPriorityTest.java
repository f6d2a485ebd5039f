package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.manager.core.harness.CoreFixture;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClassPriorityTest extends CoreFixture {
    private static final String URGENT = "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}";

    @BeforeEach
    void oneJobRunsAndOneWaits() {
        setValue(100);
        var worker = connect("worker1");
        worker.say(node("n1", 0, ""), running(submit(gang("train", 1, 8, URGENT)), "{active: 1, ready: 1}"));
        submit(gang("second", 1, 8, URGENT));
    }

    @Test
    void aNewValueReachesRunningAndPendingJobsAndRestartsNothing() {
        setValue(7);

        assertThat(List.of(priorityOf("train"), priorityOf("second"))).containsOnly(7);
        assertThat(workloadConditions().has("Evicted")).isFalse();
    }

    @Test
    void aPrioritySetByHandStandsUntilTheClassChanges() {
        editWorkload("spec: {priority: 5}");
        restartManager();
        assertThat(priorityOf("train")).isEqualTo(5);

        setValue(200);
        assertThat(priorityOf("train")).isEqualTo(200);
    }

    @Test
    void aPrioritySetByHandStandsOnAWorkloadWithNoRecordOfItsClassesValue() {
        editWorkload("{metadata: {annotations: {fairlead.dev/class-priority: null}}, spec: {priority: 5}}");
        assertThat(priorityOf("train")).isEqualTo(5);

        setValue(200);
        assertThat(priorityOf("train")).isEqualTo(200);
    }

    @Test
    void aClassThatEveryClusterHasGetsNoJobAheadOfOthers() {
        add(HubTypes.POD_PRIORITY, "{metadata: {name: system-cluster-critical}, value: 2000000000}");

        submit(gang("third", 1, 8, "spec: {template: {spec: {priorityClassName: system-cluster-critical}}}"));

        assertThat(priorityOf("third")).isZero();
    }

    private void setValue(int value) {
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: urgent}, value: %d}".formatted(value));
    }

    private int priorityOf(String job) {
        return workload(job).at("/spec/priority").asInt();
    }
}
