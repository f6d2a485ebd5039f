package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.PodToleration;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import fairlead.api.review.PodChanges;
import fairlead.api.review.Review;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each worker has one node of 8 GPUs, and answers a review only when the test says so. */
class ReviewsTest extends CoreFixture {
    private static final Resources GPUS = Resources.parse(yaml("{nvidia.com/gpu: 8, pods: 110}"));
    private static final NodeInfo PLAIN = NodeInfo.empty("n1", Map.of(), List.of(), GPUS);
    private static final NodeInfo TAINTED =
            NodeInfo.empty("n1", Map.of(), List.of(new NodeTaint("nvidia.com/gpu", "", "NoSchedule")), GPUS);
    private static final PodShape SENT = PodShape.parse(Manifests.job("any").at("/spec/template/spec"));
    private static final Review TOLERATES =
            changing(SENT.with(Map.of(), List.of(new PodToleration("nvidia.com/gpu", true, "", ""))), Map.of());
    private static final Review LACKS = new Review(Map.of(), new Review.Objection("lacks Secret \"token\".", true));

    @Test
    void likeJobsShareOneReviewOfTheOneClusterThatIsChosen() {
        FakeAgent first = reviewer("worker1", PLAIN, NodeInfo.empty("n2", Map.of(), List.of(), GPUS));
        FakeAgent second = reviewer("worker2", PLAIN);
        queue("a");
        queue("b");
        assertThat(clusterOf("a")).isEmpty();

        answer(first, Review.AS_WRITTEN);

        assertThat(List.of(clusterOf("a"), clusterOf("b"))).containsOnly("worker1");
        assertThat(first.received)
                .filteredOn(Message.OpenReview.class::isInstance)
                .hasSize(1);
        assertThat(second.received).noneMatch(Message.OpenReview.class::isInstance);
    }

    @Test
    void aWorkerThatAddsTheTolerationGetsTheJobAndItsRoomIsSpentOnce() {
        FakeAgent agent = reviewer("worker1", TAINTED);
        queue("a");
        queue("b");

        answer(agent, TOLERATES);

        assertThat(clusterOf("a")).isEqualTo("worker1");
        assertThat(whyWaits("b").reason()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void roomIsNotGivenAsTheCauseBeforeAWorkerHasSaidThatThePodsCouldRun() {
        FakeAgent agent = reviewer("worker1", TAINTED.less(GPUS));
        unregister("worker2");
        queue("a");
        assertThat(whyWaits("a").reason()).isEmpty();

        answer(agent, Review.AS_WRITTEN);

        assertThat(whyWaits("a").message()).contains("taints the pods tolerate").doesNotContain("has room");
    }

    @Test
    void aJobThatEveryWorkerWouldRefuseIsSentNowhereAndStartsUnprompted() {
        FakeAgent first = reviewer("worker1", PLAIN);
        FakeAgent second = reviewer("worker2", PLAIN);
        queue("a");
        answer(first, LACKS);
        answer(second, LACKS);
        assertThat(whyWaits("a"))
                .isEqualTo(
                        new Problem(
                                "FitsNoCluster",
                                "worker1 lacks Secret \"token\"; worker2 lacks Secret \"token\". The job starts once one cluster is mended."));

        answer(second, Review.AS_WRITTEN);

        assertThat(second.assigned()).extracting(Attempt::number).containsExactly(1);
        assertThat(first.assigned()).isEmpty();
    }

    @Test
    void aWorkerThatMayHaveThePodThatAJobSeeksIsAsked() {
        FakeAgent first = reviewer("worker1", PLAIN);
        FakeAgent second = reviewer("worker2", PLAIN);
        queue("a", """
                spec: {template: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
                  [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}}}}
                """);
        answer(first, Review.AS_WRITTEN);

        second.say(new Message.Delta(
                List.of(PLAIN.with(GPUS, List.of(new InterPodRules("ml", Map.of("app", "cache"), List.of())))),
                List.of(),
                List.of()));
        answer(second, Review.AS_WRITTEN);

        assertThat(clusterOf("a")).isEqualTo("worker2");
    }

    @Test
    void aDoubtfulWorkerIsTriedOnlyForWantOfAnother() {
        var doubt = new Review(Map.of(), new Review.Objection("would refuse the pods: no", false));
        FakeAgent first = reviewer("worker1", PLAIN);
        FakeAgent second = reviewer("worker2", PLAIN);
        queue("a");
        answer(first, doubt);
        assertThat(clusterOf("a")).isEmpty();

        answer(second, LACKS);

        assertThat(clusterOf("a")).isEqualTo("worker1");
    }

    @Test
    void aWorkerThatGoesAwayWhileItIsAskedDoesNotHoldTheJob() {
        FakeAgent first = reviewer("worker1", PLAIN);
        connect("worker2");
        queue("a");

        first.hangUp();
        pass(Duration.ofSeconds(2));

        assertThat(clusterOf("a")).isEqualTo("worker2");
    }

    @Test
    void aJobThatIsDeletedWhileAWorkerIsAskedLetsGoThoughAnotherWorkerAnswersFirst() {
        FakeAgent first = reviewer("worker1", PLAIN);
        FakeAgent second = reviewer("worker2", PLAIN);
        queue("a");
        answer(first, LACKS);
        delete(ResourceType.JOB, new ObjectKey("ml", "a"));

        answer(first, LACKS);
        answer(second, Review.AS_WRITTEN);
        queue("b");

        assertThat(clusterOf("b")).isEqualTo("worker2");
    }

    @Test
    void aNewLeaderAsksAboutThePodsThatAWorkerHasYetToBind() {
        FakeAgent before = reviewer("worker1", PLAIN);
        queue("a");
        answer(before, Review.AS_WRITTEN);
        restartAsStandby();
        pass(Duration.ofMinutes(1));
        takeOver();

        FakeAgent after = reviewer("worker1", PLAIN);

        assertThat(after.last(Message.OpenReview.class).id())
                .isEqualTo(before.last(Message.OpenReview.class).id());
    }

    @Test
    void aReviewIsOpenedAgainAfterAnInventoryAndClosedWhenNoJobNeedsIt() {
        FakeAgent agent = reviewer("worker1", PLAIN);
        queue("a");
        agent.say(inventory(PLAIN));
        assertThat(agent.received)
                .filteredOn(Message.OpenReview.class::isInstance)
                .hasSize(2);

        answer(agent, LACKS);
        delete(ResourceType.JOB, new ObjectKey("ml", "a"));
        pass(Duration.ofSeconds(7));

        assertThat(agent.last(Message.CloseReview.class).id())
                .isEqualTo(agent.last(Message.OpenReview.class).id());
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, false"})
    void nobodyIsEvictedBeforeTheWorkerHasAcceptedThePreemptorsPods(boolean accepts, boolean evicts) {
        FakeAgent agent = reviewer("worker1", PLAIN);
        unregister("worker2");
        editQueue("spec: {preemption: {withinClusterQueue: LowerPriority}}");
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: high}, value: 10}");
        queue("low");
        answer(agent, Review.AS_WRITTEN);

        queue(
                "urgent",
                "{metadata: {labels: {kueue.x-k8s.io/priority-class: high}}, spec: {template: {spec: {serviceAccountName: x}}}}");
        assertThat(conditionsOf("low").isTrue("Evicted")).isFalse();
        answer(
                agent,
                accepts
                        ? Review.AS_WRITTEN
                        : new Review(Map.of(), new Review.Objection("would refuse the pods: no", false)));

        assertThat(conditionsOf("low").isTrue("Evicted")).isEqualTo(evicts);
    }

    @Test
    void inStrictFifoNoJobPassesOneThatAwaitsItsReview() {
        FakeAgent agent = reviewer(
                "worker1",
                PLAIN,
                NodeInfo.empty("n2", Map.of(), List.of(), GPUS),
                NodeInfo.empty("n3", Map.of(), List.of(), GPUS));
        editQueue("spec: {queueingStrategy: StrictFIFO}");
        queue("known");
        answer(agent, Review.AS_WRITTEN);

        queue("new", "spec: {template: {spec: {serviceAccountName: x}}}");
        queue("later");
        assertThat(clusterOf("later")).isEmpty();

        answer(agent, Review.AS_WRITTEN);
        assertThat(List.of(clusterOf("new"), clusterOf("later"))).containsOnly("worker1");
    }

    @Test
    void aResourceQuotaIsSpentOnceAndNamed() {
        String name = "resourcequota:ml:gpus";
        Resources charge = Resources.NONE.with("requests.nvidia.com/gpu", 8);
        FakeAgent agent = reviewer(
                "worker1",
                PLAIN,
                NodeInfo.empty("n2", Map.of(), List.of(), GPUS),
                NodeInfo.empty(name, Map.of(), List.of(), charge));
        queue("a");
        queue("b");

        answer(agent, changing(SENT, Map.of(name, charge)));

        assertThat(clusterOf("a")).isEqualTo("worker1");
        assertThat(whyWaits("b").message())
                .contains("room in ResourceQuota gpus for 8 requests.nvidia.com/gpu; nearest: worker1, 0");
        assertThat(statusOf("worker1").path("nodes").asInt()).isEqualTo(2);
    }

    @Test
    void afterARefusalWorkersAreShownTheWholeCopyAndTheJobIsNotSentAgain() {
        FakeAgent agent = reviewer("worker1", PLAIN);
        Attempt attempt = submit();
        answer(agent, Review.AS_WRITTEN);
        var key = new ObjectKey("ml", "train");
        agent.say(AttemptReport.of(attempt, key, AttemptReport.Phase.REJECTED, "denied"));
        agent.say(AttemptReport.of(attempt, key, AttemptReport.Phase.GONE, ""));
        pass(Duration.ofMinutes(2));
        assertThat(agent.last(Message.OpenReview.class).request().copy()).isNotNull();

        answer(agent, new Review(Map.of(), new Review.Objection("would refuse the copy: denied", true)));
        pass(Duration.ofMinutes(10));

        assertThat(agent.assigned()).containsExactly(attempt);
    }

    @Test
    void aMalformedJobIsDeactivatedInTheWorkersWords() {
        FakeAgent first = connect("worker1");
        FakeAgent second = connect("worker2");
        Attempt attempt = submit();
        var key = new ObjectKey("ml", "train");

        first.say(AttemptReport.of(attempt, key, AttemptReport.Phase.RUNNING, "InvalidImageName: bad")
                .withFault(AttemptReport.Fault.INVALID));
        first.say(AttemptReport.of(attempt, key, AttemptReport.Phase.GONE, ""));

        assertThat(whyWaits("train").message()).contains("InvalidImageName: bad");
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("DeactivatedDueToInvalidJob");
        assertThat(second.assigned()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                | true
            {steering: false} | false
            {elasticPools: [{name: p, labels: {a: b}, allocatable: {nvidia.com/gpu: 8}, maxNodes: 1}]} | false
            {elasticPools: [{name: p, labels: {a: b}, allocatable: {cpu: 8}, maxNodes: 1}]}            | true
            """)
    void podsAreNotSteeredWhereThatIsOffOrAPoolCouldTakeThem(String spec, boolean steered) {
        editWorker("worker1", "spec: " + spec);
        FakeAgent agent = connect("worker1");
        agent.has(Stream.of("n1", "n2")
                .map(name -> NodeInfo.empty(name, Map.of(InterPodRules.HOSTNAME, name), List.of(), GPUS))
                .toList());

        submit();

        assertThat(agent.copy().at("/spec/template/spec").has("affinity")).isEqualTo(steered);
    }

    private FakeAgent reviewer(String cluster, NodeInfo... nodes) {
        FakeAgent agent = connect(cluster);
        agent.say(inventory(nodes));
        return agent;
    }

    private static Message inventory(NodeInfo... nodes) {
        return new Message.Inventory(
                KindSupport.serving(List.of("batch/job")), List.of(nodes), List.of(), List.of(), true);
    }

    private static void answer(FakeAgent agent, Review review) {
        agent.say(new Message.Reviewed(agent.last(Message.OpenReview.class).id(), review));
    }

    private static Review changing(PodShape admitted, Map<String, Resources> charges) {
        return new Review(Map.of("main", new PodChanges(SENT, admitted, InterPodRules.NONE, charges, null)), null);
    }

    private void queue(String name) {
        queue(name, "{}");
    }

    private void queue(String name, String patch) {
        submit(patched(
                patched(Manifests.job(name), patch), "spec: {suspend: true, managedBy: kueue.x-k8s.io/multikueue}"));
    }
}
