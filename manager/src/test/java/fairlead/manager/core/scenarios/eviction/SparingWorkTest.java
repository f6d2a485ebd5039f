package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.gpus;
import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.scheduler.estimate.StartEstimates;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the manager does so that a preemption costs little. Each of the two workers has one node with 8 GPUs. */
class SparingWorkTest extends CoreFixture {
    private static final String URGENT = "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}";
    private static final String READY = "{active: 1, ready: 1}";
    private static final String NOT_READY = "{active: 1, ready: 0}";

    private FakeAgent first;
    private FakeAgent second;

    @BeforeEach
    void urgentJobsMayPreempt() {
        setQuota(100);
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: urgent}, value: 100}");
        editQueue("spec: {preemption: {withinClusterQueue: LowerPriority}}");
        first = connect("worker1");
        second = connect("worker2");
    }

    @Nested
    class LostWork {
        @Test
        void theTimeBeforeAPodRunsIsNoWork() {
            Attempt pulling = start(first, "pulling", NOT_READY);
            pass(Duration.ofMinutes(2));
            start(second, "working", READY);
            pass(Duration.ofMinutes(1));
            fill(first, pulling, READY);
            pass(Duration.ofSeconds(10));

            assertThat(victimOfAnUrgentJob()).isEqualTo("worker1");
        }

        @Test
        void aJobThatWasUnreadyForAWhileHasStillRunSinceItsStartAlsoForANewLeader() {
            Attempt old = start(first, "old", READY);
            pass(Duration.ofMinutes(2));
            Attempt young = start(second, "young", READY);
            pass(Duration.ofMinutes(1));
            fill(first, old, NOT_READY);
            pass(Duration.ofSeconds(10));
            assertThat(conditionsOf("old").isTrue("PodsReady")).isFalse();
            fill(first, old, READY);
            pass(Duration.ofSeconds(10));

            restartManager();
            first = reconnect("worker1", filling(old, Phase.RUNNING, READY));
            second = reconnect("worker2", filling(young, Phase.RUNNING, READY));

            assertThat(victimOfAnUrgentJob()).isEqualTo("worker2");
        }

        @ParameterizedTest
        @CsvSource({"1, worker2", "9, worker1"})
        void finishedCompletionsAreNotLost(int succeeded, String cluster) {
            Attempt sweep = submit(gang("sweep", 1, 8, "spec: {completions: 100}"));
            fill(first, sweep, READY);
            pass(Duration.ofMinutes(3));
            start(second, "young", READY);
            fill(first, sweep, "{active: 1, ready: 1, succeeded: %d}".formatted(succeeded));
            pass(Duration.ofMinutes(1));

            assertThat(victimOfAnUrgentJob()).isEqualTo(cluster);
        }

        private String victimOfAnUrgentJob() {
            submit(gang("urgent", 1, 8, URGENT));
            assertThat(first.removals().size() + second.removals().size()).isEqualTo(1);
            return first.removals().isEmpty() ? "worker2" : "worker1";
        }
    }

    @Nested
    class MinRuntime {
        @Test
        void itCountsFromTheAdmissionThroughARestartOfTheManager() {
            setQuota(8);
            editQueue("metadata: {annotations: {fairlead.dev/min-runtime: 2m}}");
            Attempt young = start(first, "train", READY);
            submit(gang("urgent", 1, 8, URGENT));
            assertThat(whyWaits("urgent").message())
                    .contains(
                            "It can preempt at 2030-01-01T12:02:00Z",
                            ObjectKey.of(workload()).toString());

            restartManagerAfter(Duration.ofSeconds(54));
            first = reconnect("worker1", filling(young, Phase.RUNNING, READY));
            connect("worker2");
            pass(Duration.ofSeconds(59));
            assertThat(first.removals()).isEmpty();

            pass(Duration.ofSeconds(1));
            assertThat(first.removals()).hasSize(1);
        }

        @Test
        void itDoesNotKeepAJobFromBeingStopped() {
            editQueue("metadata: {annotations: {fairlead.dev/min-runtime: 1h}}");
            start(first, "train", READY);

            editQueue("spec: {stopPolicy: HoldAndDrain}");

            assertThat(first.removals()).hasSize(1);
        }

        @Test
        void aMalformedValueThatHasPassedTheWebhookStopsTheQueue() {
            editQueue("metadata: {annotations: {fairlead.dev/min-runtime: a while}}");
            submit();

            assertThat(whyWaits("train").message()).contains("ClusterQueue fleet", "fairlead.dev/min-runtime");
        }
    }

    @Nested
    class GracePeriod {
        @Test
        void aVictimThatTakesHalfAnHourIsWaitedForAndNobodyElseIsEvicted() {
            Attempt bystander = start(first, "bystander", READY);
            pass(Duration.ofSeconds(10));
            Attempt victim =
                    submit(gang("train", 1, 8, "spec: {template: {spec: {terminationGracePeriodSeconds: 1800}}}"));
            fill(second, victim, READY);
            Attempt urgent = submit(gang("urgent", 1, 8, URGENT));
            second.say(filling(victim, Phase.INTERRUPTED, "{}").withLastPods(Map.of("main", 1)));

            pass(Duration.ofMinutes(30));

            assertThat(first.removals()).isEmpty();
            assertThat(first.assigned()).containsExactly(bystander);
            assertThat(second.assigned()).containsExactly(victim);
            assertThat(eventReasons()).doesNotContain("StopOverdue");
            assertThat(conditionsOf("urgent").reason("QuotaReserved")).isEqualTo("WaitingForPreemptedWorkloads");

            second.say(node("n1", 8, ""), report(victim, Phase.GONE));
            assertThat(second.assigned()).containsExactly(victim, urgent);
        }

        /** The victim may run for two hours in all, and the urgent job for one. The eviction comes at 12:00:10. */
        @ParameterizedTest
        @CsvSource({"true, 2030-01-01T15:00:00Z", "false, 2030-01-01T13:30:10Z"})
        void estimatesCountItFromTheEvictionAndExpectAnActiveVictimBack(boolean active, String startOfLater) {
            setQuota(8);
            Attempt victim = submit(gang("train", 1, 8, """
                    metadata: {labels: {kueue.x-k8s.io/max-exec-time-seconds: '7200'}}
                    spec: {template: {spec: {terminationGracePeriodSeconds: 1800}}}
                    """));
            fill(first, victim, READY);
            pass(Duration.ofSeconds(10));
            submit(gang("later", 1, 8));
            submit(gang("urgent", 1, 8, """
                    metadata: {labels: {kueue.x-k8s.io/priority-class: urgent, kueue.x-k8s.io/max-exec-time-seconds: '3600'}}
                    """));
            first.say(filling(victim, Phase.INTERRUPTED, "{}").withLastPods(Map.of("main", 1)));
            editWorkload("spec: {active: %s}".formatted(active));

            pass(Duration.ofMinutes(10));

            StartEstimates estimates = inspect().estimates().get();
            assertThat(estimates.of(ObjectKey.of(workload("urgent"))).timestamp())
                    .contains("2030-01-01T12:30:10Z");
            assertThat(estimates.of(ObjectKey.of(workload("later"))).timestamp())
                    .contains(startOfLater);
        }
    }

    @Nested
    class LastCluster {
        @ParameterizedTest
        @CsvSource({"placement: Cheapest", "placement: Spread", "preferred-clusters: fairlead.dev/name=worker1"})
        void aVictimReturnsToItsClusterWhateverItsQueuePrefersAlsoUnderANewLeader(String annotation) {
            editQueue("metadata: {annotations: {fairlead.dev/%s}}".formatted(annotation));
            Attempt victim = preemptOnTheSecondWorker("metadata: {}");

            restartManager();
            first = connect("worker1");
            second = connect("worker2");
            setQuota(100);

            assertThat(second.assigned()).containsExactly(next(victim));
        }

        @Test
        void itDoesNotWaitForItsClusterWhileAnotherHasRoom() {
            preemptOnTheSecondWorker("metadata: {}");
            second.has(List.of(node("n1", 0, "")));

            setQuota(100);

            assertThat(clusterOf("train")).isEqualTo("worker1");
        }

        @ParameterizedTest
        @CsvSource({"fairlead.dev/name=worker1, worker1", "fairlead.dev/name, worker2"})
        void theJobsOwnPreferenceComesFirst(String selector, String cluster) {
            preemptOnTheSecondWorker(
                    "metadata: {annotations: {fairlead.dev/preferred-clusters: %s}}".formatted(selector));

            setQuota(100);

            assertThat(clusterOf("train")).isEqualTo(cluster);
        }

        @Test
        void aClusterThatRefusesTheJobIsNoLongerPreferred() {
            Attempt victim = preemptOnTheSecondWorker("metadata: {}");
            setQuota(100);
            assertThat(workloadConditions().message("LastCluster")).isEqualTo("worker2");

            second.say(report(next(victim), Phase.REJECTED));
            second.say(report(next(victim), Phase.GONE));

            assertThat(workloadConditions().has("LastCluster")).isFalse();
        }

        @ParameterizedTest
        @CsvSource({"true, worker1", "false, worker2"})
        void anotherClusterTakesItsPlaceOnlyOnceAPodHasRunThere(boolean hasRun, String cluster) {
            Attempt moved = next(preemptOnTheSecondWorker("metadata: {}"));
            second.has(List.of(node("n1", 0, "")));
            setQuota(100);
            fill(first, moved, hasRun ? READY : NOT_READY);
            pass(Duration.ofSeconds(10));

            editQueue("spec: {stopPolicy: HoldAndDrain}");
            first.say(report(moved, Phase.GONE));

            assertThat(workloadConditions().isTrue("Admitted")).isFalse();
            assertThat(workloadConditions().message("LastCluster")).isEqualTo(cluster);
        }

        /** Afterwards both workers are empty, and the victim waits for quota. */
        private Attempt preemptOnTheSecondWorker(String patch) {
            first.has(List.of(node("n1", 0, "")));
            Attempt victim = submit(gang("train", 1, 8, patch));
            fill(second, victim, READY);
            Attempt urgent = submit(gang("urgent", 1, 8, URGENT));
            setQuota(0);
            second.say(node("n1", 8, ""), report(victim, Phase.GONE));
            edit(HubTypes.WORKLOAD, ObjectKey.of(workload("urgent")), "spec: {active: false}");
            first.has(List.of(node("n1", 8, "")));
            assertThat(second.assigned()).doesNotContain(urgent);
            assertThat(workloadConditions().reason("Requeued")).isEqualTo("Preempted");
            return victim;
        }
    }

    private Attempt start(FakeAgent agent, String name, String status) {
        Attempt attempt = submit(gang(name, 1, 8));
        assertThat(agent.assigned()).contains(attempt);
        fill(agent, attempt, status);
        return attempt;
    }

    private static void fill(FakeAgent agent, Attempt attempt, String status) {
        agent.say(node("n1", 0, ""), filling(attempt, Phase.RUNNING, status));
    }

    private FakeAgent reconnect(String cluster, AttemptReport running) {
        FakeAgent agent = dial(cluster, Link.AGENT, hello("agent-1", cluster + "-uid"));
        agent.has(List.of(node("n1", 0, "")), running);
        return agent;
    }

    private static AttemptReport filling(Attempt attempt, Phase phase, String status) {
        return new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                phase,
                yaml(status),
                Map.of(),
                Map.of("n1", gpus(8)),
                false,
                false,
                "",
                null);
    }
}
