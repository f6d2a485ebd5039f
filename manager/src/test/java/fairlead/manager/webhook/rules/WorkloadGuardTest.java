package fairlead.manager.webhook.rules;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

class WorkloadGuardTest {
    private final ObjectNode workload = yaml("""
            metadata:
              name: job-train-1a2b3
              namespace: ml
              annotations: {fairlead.dev/job-digest: abc}
              finalizers: [kueue.x-k8s.io/resource-in-use]
            spec: {queueName: batch, priority: -5, priorityClassRef: {name: low}}
            """);

    @ParameterizedTest
    @ValueSource(strings = {"spec: {active: false}", "spec: {priority: -6}", "metadata: {labels: {team: vision}}"})
    void anEditorMayPauseLowerAndLabel(String edit) {
        assertThat(WorkloadRules.guard(workload, patched(workload, edit))).isInstanceOf(Verdict.Allow.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spec: {priority: 2000000000}                                 | Raising its priority
            spec: {priority: null}                                       | Raising its priority
            spec: {priorityClassRef: {name: high}}                       | spec.priorityClassRef cannot be changed
            metadata: {finalizers: []}                                   | Removing its finalizer
            metadata: {annotations: {fairlead.dev/pod-defaults: '{}'}}   | labels and annotations
            metadata: {annotations: null}                                | labels and annotations
            """)
    void anEditorMayDoNothingThatGetsAJobAheadOrUncounted(String edit, String cause) {
        assertThat(WorkloadRules.guard(workload, patched(workload, edit)))
                .isInstanceOfSatisfying(
                        Verdict.Deny.class, deny -> assertThat(deny.message()).contains(cause));
    }

    @Test
    void anEditorMayNotCreateAWorkload() {
        assertThat(WorkloadRules.guard(MissingNode.getInstance(), workload)).isInstanceOf(Verdict.Deny.class);
    }
}
