package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.gpus;
import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.inQueue;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Preemption, from the scheduler's decision to the preemptor's start. */
public class PreemptionTest extends CoreFixture {
    private static final String URGENT = "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}";

    private FakeAgent first;
    private Attempt victim;

    @BeforeEach
    void aJobOfLowPriorityFillsTheFirstWorkerAndOtherPeopleTheSecond() {
        connect("worker2").has(List.of(node("n1", 0, "")));
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: urgent}, value: 100}");
        editQueue("spec: {cohortName: lab, preemption: {withinClusterQueue: LowerPriority}}");
        first = connect("worker1");
        victim = submit();
        first.say(node("n1", 0, ""), filling(victim));
    }

    @Test
    void theVictimIsToldWhyAndThePreemptorForWhomItWaits() {
        submit(gang("urgent", 1, 8, URGENT));

        assertThat(workloadConditions().isTrue("Evicted")).isTrue();
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("Preempted");
        assertThat(workloadConditions().reason("Preempted")).isEqualTo("InClusterQueue");
        assertThat(workloadConditions().message("Preempted"))
                .contains(ObjectKey.of(workload("urgent")).toString());
        assertThat(eventReasons()).containsOnlyOnce("Preempted");
        assertThat(first.removals()).containsExactly(new Message.Remove(victim, "ml", true));
        assertThat(whyWaits("urgent").message())
                .contains("on cluster worker1", ObjectKey.of(workload()).toString());
    }

    @Test
    void theVictimHoldsQuotaAndClusterUntilItIsGone() {
        setQuota(8);
        var second = connect("worker2");
        submit(gang("urgent", 1, 8, URGENT));

        first.say(report(victim, Phase.INTERRUPTED));
        assertThat(whyWaits("urgent").reason()).isEqualTo("WaitingForPreemptedWorkloads");
        assertThat(clusterOf("train")).isEqualTo("worker1");
        assertThat(second.assigned()).isEmpty();

        first.say(node("n1", 8, ""), report(victim, Phase.GONE));
        assertThat(conditionsOf("urgent").isTrue("Admitted")).isTrue();
        assertThat(workloadConditions().isTrue("Requeued")).isTrue();
        assertThat(workloadConditions().reason("Requeued")).isEqualTo("Preempted");
        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
    }

    @Test
    void theVictimLaterRunsElsewhere() {
        var urgent = submit(gang("urgent", 1, 8, URGENT));
        first.say(node("n1", 8, ""), report(victim, Phase.GONE));
        assertThat(first.assigned()).containsExactly(victim, urgent);

        assertThat(connect("worker2").assigned()).containsExactly(next(victim));
        assertThat(workloadConditions().isTrue("Evicted")).isFalse();
        assertThat(workloadConditions().isTrue("Preempted")).isFalse();
        assertThat(workload().at("/status/schedulingStats/evictions"))
                .containsExactly(yaml("{reason: Preempted, underlyingCause: '', count: 1}"));
    }

    @Test
    void aVictimThatEndsFirstKeepsItsResult() {
        var urgent = submit(gang("urgent", 1, 8, URGENT));

        assertThat(first.removals()).hasSize(1);
        first.say(node("n1", 8, ""), report(victim, Phase.ENDED));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(first.assigned()).containsExactly(victim, urgent);
    }

    @Test
    void aLenderTakesItsQuotaBack() {
        addQueue("lender", 8, "spec: {cohortName: lab, preemption: {reclaimWithinCohort: Any}}");
        setQuota(0);

        submit(gang("owner", 1, 8, inQueue("lender")));

        assertThat(workloadConditions().reason("Preempted")).isEqualTo("InCohortReclamation");
    }

    @Test
    void anEvictionThatGetsNoAnswerIsRepeatedAndTheCopyStaysUntilItIsStored() {
        fail(request -> request.key().equals(ObjectKey.of(workload())), new Reply.Unknown("timed out"));
        submit(gang("urgent", 1, 8, URGENT));
        pass(Duration.ofSeconds(5));
        assertThat(first.removals()).isEmpty();

        stopFailing();
        pass(Duration.ofSeconds(10));
        assertThat(first.removals()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8})
    void aNewManagerEvictsNobodyElseWhileTheVictimsAgentReconnects(int spareGpus) {
        var second = restartWhileTheVictimStops(spareGpus);

        pass(Duration.ofSeconds(30));
        first = dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid"));
        first.has(List.of(node("n1", 0, "")), filling(victim));
        first.say(node("n1", 8, ""), report(victim, Phase.GONE));

        assertThat(second.removals()).isEmpty();
        assertThat(conditionsOf("urgent").isTrue("Admitted")).isTrue();
    }

    @Test
    void aVictimWhoseClusterStaysAwayIsNotWaitedForForEver() {
        var second = restartWhileTheVictimStops(8);

        pass(Duration.ofSeconds(62));

        assertThat(second.removals()).hasSize(1);
    }

    /** Returns the agent of the second worker, which runs another job that could be a victim, and is back first. */
    @Test
    void nobodyIsEvictedForRoomThatAFinishedJobsPodsAreAboutToFree() {
        var second = connect("worker2");
        second.say(node("n1", 0, ""), filling(submit(gang("bystander", 1, 8))));
        var ended = report(victim, Phase.ENDED);
        first.say(new AttemptReport(
                victim,
                ended.job(),
                Phase.ENDED,
                ended.status(),
                Map.of(),
                Map.of("n1", gpus(8)),
                false,
                false,
                "",
                null));
        assertThat(workloadConditions().isTrue("Finished")).isTrue();

        submit(gang("urgent", 1, 8, URGENT));

        assertThat(whyWaits("urgent").reason()).isEqualTo("WaitingForPreemptedWorkloads");
        assertThat(second.removals()).isEmpty();
    }

    @Test
    void aJobThatKeepsFailingToStartPausesBeforeItEvictsOthers() {
        editWorker("worker1", "spec: {cordon: true}");
        submit(gang("urgent", 1, 8, URGENT));
        edit(HubTypes.WORKLOAD, ObjectKey.of(workload("urgent")), """
                status:
                  conditions: [{type: Evicted, status: 'True', reason: MissingOnWorker, message: '', lastTransitionTime: '2030-01-01T12:00:00Z'}]
                  schedulingStats: {evictions: [{reason: MissingOnWorker, underlyingCause: '', count: 3}]}""");

        editWorker("worker1", "spec: {cordon: false}");

        assertThat(whyWaits("urgent").message())
                .contains("Its last attempts could not start, so it evicts nobody for a time");
        assertThat(first.removals()).isEmpty();

        pass(Duration.ofSeconds(25));

        assertThat(first.removals()).hasSize(1);
    }

    private FakeAgent restartWhileTheVictimStops(int spareGpus) {
        setQuota(16);
        var second = connect("worker2");
        var bystander = submit(gang("bystander", 1, 8));
        edit(HubTypes.WORKLOAD, ObjectKey.of(workload("bystander")), "spec: {priority: 1}");
        second.say(node("n1", 0, ""), filling(bystander));
        submit(gang("urgent", 1, 8, URGENT));
        assertThat(first.removals()).hasSize(1);

        restartManager();
        second = dial("worker2", Link.AGENT, hello("agent-1", "worker2-uid"));
        second.has(List.of(node("n1", 0, ""), node("n2", spareGpus, "")), filling(bystander));
        return second;
    }

    public static AttemptReport filling(Attempt attempt) {
        return new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                Phase.RUNNING,
                yaml("{active: 1, ready: 1}"),
                Map.of(),
                Map.of("n1", gpus(8)),
                false,
                false,
                "",
                null);
    }
}
