package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailingWorkerTest extends CoreFixture {
    private FakeAgent first;
    private FakeAgent second;
    private int jobs;

    @BeforeEach
    void twoIdleWorkers() {
        first = connect("worker1");
        second = connect("worker2");
    }

    @Test
    void fiveQuickFailuresInARowSendJobsElsewhereForFiveMinutes() {
        end(5, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker2");
        assertThat(Conditions.of(statusOf("worker1")).message("JobsFailing"))
                .contains("For 5 minutes, the jobs of one namespace")
                .doesNotContain("ml");
        pass(Duration.ofMinutes(5));
        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void aSuccessEndsTheStreak() {
        end(4, first, "Failed");
        end(1, first, "Complete");
        end(4, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void failuresThatAreFarApartAreSomeoneDebugging() {
        end(4, first, "Failed");
        pass(Duration.ofMinutes(3));
        end(1, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void jobsThatFailEverywhereCloseNoCluster() {
        end(5, first, "Failed");
        end(5, second, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"has no GPUs", "is cordoned", "lacks the namespace", "is not selected", "is lost"})
    void aClusterIsNotAvoidedInFavourOfOneThatCannotRunTheJob(String other) {
        end(5, first, "Failed");

        switch (other) {
            case "has no GPUs" ->
                second.has(List.of(
                        NodeInfo.empty("n1", Map.of(), List.of(), Resources.parse(yaml("{cpu: 8, pods: 110}")))));
            case "is cordoned" -> editWorker("worker2", "spec: {cordon: true}");
            case "lacks the namespace" -> second.say(new Message.Namespaces(List.of("default")));
            case "is not selected" -> {
                editWorker("worker1", "metadata: {labels: {region: eu}}");
                editQueue("metadata: {annotations: {fairlead.dev/required-clusters: region=eu}}");
            }
            default -> {
                second.hangUp();
                pass(Duration.ofSeconds(61));
            }
        }

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void aClusterIsNotAvoidedInFavourOfOneWithNoFlavorOfTheQueue() {
        first.has(List.of(node("n1", 8, "model: a100")));
        edit(HubTypes.FLAVOR, ObjectKey.cluster("any"), "spec: {nodeLabels: {model: a100}}");
        end(5, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void jobsWaitForAHealthyClusterThatIsOnlyFullOrBrieflyAway() {
        end(5, first, "Failed");
        second.has(List.of(node("n1", 0, "")));
        submit(gang("patient", 1, 1));
        assertThat(whyWaits("patient").message()).contains("worker1 failed 5 jobs of this namespace");

        second.hangUp();
        pass(Duration.ofSeconds(30));

        assertThat(connect("worker2").assigned()).hasSize(1);
    }

    private void end(int times, FakeAgent worker, String outcome) {
        for (int i = 0; i < times; i++) {
            String name = "job" + ++jobs;
            Attempt attempt = submit(gang(name, 1, 1));
            assertThat(worker.assigned()).contains(attempt);
            var status = yaml("conditions: [{type: %s, status: 'True'}]".formatted(outcome));
            worker.say(new AttemptReport(
                    attempt,
                    new ObjectKey("ml", name),
                    Phase.ENDED,
                    status,
                    Map.of(),
                    Map.of(),
                    false,
                    false,
                    "",
                    null));
            worker.say(report(attempt, Phase.GONE));
        }
    }

    private String nextJobGoesTo() {
        String name = "job" + ++jobs;
        submit(gang(name, 1, 1));
        return clusterOf(name);
    }
}
