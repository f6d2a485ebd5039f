package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Backoff;
import fairlead.api.history.EndedJob;
import fairlead.api.history.HistoryQuery;
import fairlead.api.inspect.Explanation;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.NodeFault;
import fairlead.api.protocol.PodHealth;
import fairlead.api.resources.Resources;
import fairlead.manager.Manifests;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A Job of two pods loses index 1 with node n1 of worker1, which also has node n2. */
class NodeRestartsTest extends CoreFixture {
    private static final String RANKS = "completions: 2, completionMode: Indexed, backoffLimit: 0";
    private static final String SWEEP = "completions: 9, completionMode: Indexed, backoffLimit: 1";
    private static final List<NodeInfo> NODES = List.of(node("n1"), node("n2"));

    private FakeAgent worker;
    private Attempt attempt;

    @BeforeEach
    void twoNodes() {
        worker = connect("worker1");
        worker.has(NODES);
    }

    @Test
    void aGangRestartsAtOnceAwayFromTheNodeAndOnlyWhenItsCopyHasGone() {
        start(RANKS);

        worker.say(running(attempt, "{active: 1, failed: 1}").withNodeFault(fault(0, 0)));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("NodeFailures");
        assertThat(explain().summary().message())
                .contains("on cluster worker1, node n1 was drained under pod train-1", "(1 of 10)");
        assertThat(worker.assigned()).containsOnly(attempt);
        letTheCopyGo();
        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(Progress.NONE);
        assertThat(worker.copy().at("/spec/template/spec/affinity/nodeAffinity").findValue("matchFields"))
                .hasToString("[{\"key\":\"metadata.name\",\"operator\":\"NotIn\",\"values\":[\"n1\"]}]");
    }

    @Test
    void aCopyThatHasFailedAlreadyIsNoResultAndKeepsItsFinishedWork() {
        start(SWEEP);

        worker.say(failed("BackoffLimitExceeded", "failed: 3, succeeded: 2, completedIndexes: '0,2'", fault(1, 0)));

        assertThat(workloadConditions().has("Finished")).isFalse();
        assertThat(worker.last(Message.Remove.class))
                .isEqualTo(new Message.Remove(attempt, "ml", false, new Progress(2, 3, "0,2", "")));
        letTheCopyGo();
        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(new Progress(2, 1, "0,2", ""));
    }

    @Test
    void aJobThatIsBeingDeletedDoesNotFailOfANode() {
        start(RANKS);
        editJob("metadata: {deletionTimestamp: '%s'}".formatted(Conditions.timestamp(now())));

        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 1)));

        assertThat(Conditions.of(job().path("status")).has("Failed")).isFalse();
        assertThat(worker.last(Message.Remove.class).keepResult()).isFalse();
    }

    @Test
    void aNewManagerFinishesTheRestartAlthoughTheAgentHasForgottenTheCause() {
        start(RANKS);
        worker.say(running(attempt, "{active: 1}").withNodeFault(fault(0, 0)));

        restartManager();
        worker = connect("worker1", failed("BackoffLimitExceeded", "failed: 2", null));
        worker.has(NODES, failed("BackoffLimitExceeded", "failed: 2", null));

        letTheCopyGo();
        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(Progress.NONE);
        assertThat(worker.copy().toString()).contains("NotIn");
    }

    @ParameterizedTest
    @CsvSource({
        "PodFailurePolicy, 0, 0",
        "DeadlineExceeded, 0, 0",
        "BackoffLimitExceeded, 2, 0",
        "BackoffLimitExceeded, 1, 1"
    })
    void aFailureOfTheJobsOwnStands(String reason, int own, int peers) {
        start(SWEEP);

        worker.say(failed(reason, "failed: 3", fault(own, peers)));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Failed");
        assertThat(history())
                .extracting(EndedJob::nodeRestarts, EndedJob::nodeFault)
                .containsExactly(0, false);
    }

    @ParameterizedTest
    @CsvSource({"FailedJobs, NodeFailures, ''", "DeadlineExceeded, '', Failed"})
    void aKindThatCountsNoFailuresRestartsIfItFailsSoonAfterALossButNotAtItsDeadline(
            String reason, String evicted, String finished) {
        worker.inventory(KindSupport.serving(JobKinds.BUILT_IN.names()));
        attempt = submit(Manifests.job("jobset.x-k8s.io/jobset", """
                {suspend: true, managedBy: kueue.x-k8s.io/multikueue,
                 replicatedJobs: [{name: a, template: {spec: {completions: 9, template: POD}}}]}
                """));
        worker.say(running(attempt, "{}").withNodeFault(fault(0, 0)));
        assertThat(worker.removals()).isEmpty();

        worker.say(failed(reason, "terminalState: Failed", fault(0, 0)));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo(evicted);
        assertThat(workloadConditions().reason("Finished")).isEqualTo(finished);
    }

    @Test
    void aJobWhoseWorkloadIsDeletedMeanwhileDoesNotFailEither() {
        start(RANKS);
        editWorkload("metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}");

        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 0)));

        assertThat(job().path("status").toString()).doesNotContainIgnoringCase("failed");
        assertThat(worker.last(Message.Remove.class).keepResult()).isFalse();
    }

    @Test
    void ranksThatFailWithALostRankAreExcusedToo() {
        start(RANKS);

        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 1)));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("NodeFailures");
    }

    @ParameterizedTest
    @ValueSource(strings = {SWEEP, "completions: 2", RANKS + ", podFailurePolicy: {rules: []}"})
    void aJobThatCanReplaceThePodRunsOnAndShowsNoFailure(String spec) {
        start(spec);

        worker.say(running(attempt, "{active: 1, failed: 1}").withNodeFault(fault(0, 0)));
        pass(Duration.ofSeconds(10));

        assertThat(worker.removals()).isEmpty();
        assertThat(job().at("/status/active").asInt()).isOne();
        assertThat(job().path("status").has("failed")).isFalse();
    }

    @Test
    void aGangRunsOnIfItIsWholeAgainOrItsNodeIsOnlySuspected() {
        start(RANKS);

        worker.say(running(attempt, "{active: 2}").withNodeFault(fault(0, 0)).withHealth(new PodHealth(2, List.of())));
        worker.say(running(attempt, "{active: 2}")
                .withNodeFault(new NodeFault(fault(0, 0).losses(), true, 0, 0, 0)));

        assertThat(worker.removals()).isEmpty();
    }

    @Test
    void aPodWhoseCopyHasGoneRestartsForAFaultThatIsOnlySuspected() {
        worker.inventory(KindSupport.serving(JobKinds.BUILT_IN.names()));
        var pod = Manifests.job(PodKind.POD.name(), "{containers: [{name: main, image: a}]}");
        PodKind.POD.setSuspended(pod, true);
        add(ResourceType.POD, pod.toString());
        var stored = get(ResourceType.POD, ObjectKey.of(pod));
        tell(new Event.QueuedPod(new Change.Stored(ResourceType.POD, stored)));
        attempt = worker.last(Message.Assign.class).attempt();

        worker.say(report(attempt, Phase.INTERRUPTED)
                .withNodeFault(new NodeFault(fault(0, 0).losses(), true, 0, 0, 0)));

        var key = HubJob.workloadKey(
                ResourceType.POD, ObjectKey.of(pod), Meta.of(stored).uid());
        assertThat(Conditions.of(get(HubTypes.WORKLOAD, key).path("status")).reason("Evicted"))
                .isEqualTo("NodeFailures");
    }

    @Test
    void onlyTheLostIndexOfThoseThatFailedRunsAgain() {
        start("completions: 3, completionMode: Indexed, backoffLimitPerIndex: 0");

        worker.say(failed(
                "FailedIndexes", "failed: 2, succeeded: 1, completedIndexes: '0', failedIndexes: '1,2'", fault(1, 0)));

        letTheCopyGo();
        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(new Progress(1, 1, "0", "2"));
    }

    @Test
    void failuresThatTheHubShowedBeforeTheirCauseWasKnownAreGivenBack() {
        start(RANKS);
        worker.say(running(attempt, "{failed: 2}"));
        pass(Duration.ofSeconds(5));

        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 1)));

        letTheCopyGo();
        assertThat(worker.last(Message.Assign.class).progress().failed()).isEqualTo(2);
        assertThat(worker.copy().at("/spec/backoffLimit").asInt()).isEqualTo(2);
    }

    @Test
    void pastItsLimitAJobFailsAndSaysThatANodeWasTheCause() {
        editQueue("metadata: {annotations: {fairlead.dev/max-node-restarts: '1'}}");
        start(RANKS);
        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 0)));
        letTheCopyGo();
        restartManager();

        worker = connect("worker1", failed("BackoffLimitExceeded", "failed: 2", fault(0, 0)));

        assertThat(explain().state()).isEqualTo(Explanation.State.FAILED);
        assertThat(explain().summary().message()).contains("node n1 was drained", "max-node-restarts");
        assertThat(history())
                .extracting(EndedJob::nodeRestarts, EndedJob::nodeFault)
                .containsExactly(1, true);
    }

    @Test
    void aJobThatNeedsTheNodeSaysSoAndReturnsToItLater() {
        worker.has(List.of(node("n1")));
        start(RANKS);
        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 0)));
        worker.say(report(attempt, Phase.GONE));

        assertThat(whyWaits("train").message()).contains("avoids node n1 of worker1 until 2030-01-01T12:10:00Z");
        assertThat(explain().summary().message()).contains("avoids node n1");
        pass(Duration.ofMinutes(10));

        assertThat(worker.assigned()).contains(next(attempt));
        assertThat(worker.copy().toString()).doesNotContain("NotIn");
    }

    @Test
    void aNodeOfTheSameNameInAnotherClusterIsNotAvoided() {
        worker.has(List.of(node("n1")));
        start(RANKS);
        FakeAgent other = connect("worker2");

        worker.say(failed("BackoffLimitExceeded", "failed: 2", fault(0, 0)));
        worker.say(report(attempt, Phase.GONE));

        assertThat(other.assigned()).containsExactly(next(attempt));
        assertThat(other.copy().toString()).doesNotContain("NotIn");
    }

    @Test
    void aReadinessTimeoutAfterAFaultIsNotCountedAsOne() {
        Duration timeout = Duration.ofMinutes(2);
        var podsReady = new QueueingPolicy.PodsReady(
                timeout, Optional.of(timeout), false, OptionalInt.of(0), new Backoff(timeout, timeout), false);
        configure(new QueueingPolicy(
                SchedulerConfig.DEFAULT,
                Optional.of(podsReady),
                QueueingPolicy.Retention.FOR_EVER,
                QueueingPolicy.DEFAULT_WORKER_LOST_TIMEOUT,
                Optional.empty()));
        twoNodes();
        start(SWEEP);

        worker.say(running(attempt, "{active: 2, ready: 1}").withNodeFault(fault(0, 0)));
        pass(timeout);

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("NodeFailures");
        assertThat(workload().path("status").has("requeueState")).isFalse();
    }

    private void start(String spec) {
        attempt = submit(gang("train", 2, 4, "spec: {%s}".formatted(spec)));
        worker.say(running(attempt, "{active: 2}"));
    }

    private void letTheCopyGo() {
        worker.say(report(attempt, Phase.GONE));
        attempt = next(attempt);
        assertThat(worker.last(Message.Assign.class).attempt()).isEqualTo(attempt);
    }

    private NodeFault fault(int ownFailures, int peerFailures) {
        long now = now().getEpochSecond();
        var losses = new NodeFault.Losses(
                NodeFault.Cause.DRAINED, "train-1", "EvictionByEvictionAPI", List.of("n1"), "1", now, now);
        return new NodeFault(losses, false, 0, ownFailures, peerFailures);
    }

    private AttemptReport failed(String reason, String counts, NodeFault fault) {
        var status = yaml("{%s, conditions: [{type: Failed, status: 'True', reason: %s}]}".formatted(counts, reason));
        return new AttemptReport(
                        attempt, ObjectKey.of(job()), Phase.ENDED, status, Map.of(), Map.of(), false, false, "", null)
                .withNodeFault(
                        fault == null
                                ? null
                                : new NodeFault(
                                        fault.losses(),
                                        false,
                                        now().getEpochSecond(),
                                        fault.ownFailures(),
                                        fault.peerFailures()));
    }

    private Explanation explain() {
        return inspect().explain(ObjectKey.of(workload())).get().orElseThrow();
    }

    private EndedJob history() {
        pass(Duration.ofSeconds(6));
        return ledger().history("ml", HistoryQuery.parse(Map.of())).items().get(0);
    }

    private static NodeInfo node(String name) {
        return NodeInfo.empty(name, Map.of(), List.of(), Resources.parse(yaml("{nvidia.com/gpu: 8, pods: 110}")));
    }
}
