package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.gpus;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.resources.Resources;
import fairlead.manager.Manifests;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.scheduler.quota.Destination;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A job with a pod of 8 GPUs on each of three nodes is stopped, and the pod on the dead node n3 stays Terminating. */
class DeadNodeTest extends CoreFixture {
    private static final ObjectKey TRAIN = new ObjectKey("ml", "train");
    private static final String URGENT = "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}";
    private static final List<NodeInfo> SURVIVORS = List.of(node("n1", 8, ""), node("n2", 8, ""));
    private static final Map<String, Integer> ONE_POD = Map.of("main", 1);

    @Nested
    class OnAWorker {
        private FakeAgent worker;
        private FakeAgent other;
        private Attempt attempt;

        @BeforeEach
        void theJobHasAllTheQuota() {
            setQuota(24);
            add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: urgent}, value: 100}");
            editQueue("spec: {preemption: {withinClusterQueue: LowerPriority}}");
            other = connect("worker2");
            worker = connect("worker1");
            worker.has(List.of(node("n1", 8, ""), node("n2", 8, ""), node("n3", 8, "")));
            attempt = submit(gang("train", 3, 8));
            worker.has(
                    List.of(node("n1", 0, ""), node("n2", 0, ""), node("n3", 0, "")),
                    reportOf(
                            Phase.RUNNING,
                            "{active: 3, ready: 3}",
                            Map.of("n1", gpus(8), "n2", gpus(8), "n3", gpus(8))));
        }

        @Test
        void theQuotaOfThePodsThatHaveGoneReturnsAndStaysReturnedUnderANewLeader() {
            editWorkload("spec: {active: false}");
            worker.has(SURVIVORS, lingering().withLastPods(ONE_POD));
            pass(Duration.ofSeconds(8));
            assertThat(gpusInUse()).isEqualTo("8");

            restartManager();
            submit(gang("second", 1, 8));
            connect("worker2");

            assertThat(clusterOf("second")).isEqualTo("worker2");
            assertThat(gpusInUse()).isEqualTo("16");
        }

        @Test
        void noQuotaReturnsWhileAControllerMayStillMakePods() {
            editWorkload("spec: {active: false}");
            worker.has(SURVIVORS, lingering());

            pass(Duration.ofMinutes(2));

            assertThat(gpusInUse()).isEqualTo("24");
            assertThat(workloadConditions().isTrue("StopOverdue")).isTrue();
        }

        @Test
        void aPodOfNoKnownPodSetKeepsItsQuota() {
            editWorkload("spec: {active: false}");
            worker.has(SURVIVORS, lingering().withLastPods(Map.of("main", 1, "", 1)));

            pass(Duration.ofSeconds(8));

            assertThat(gpusInUse()).isEqualTo("16");
        }

        @Test
        void theJobItselfStartsAgainOnlyOnceItsLastPodHasGone() {
            editWorkload("spec: {active: false}");
            worker.has(SURVIVORS, lingering().withLastPods(ONE_POD));
            editWorkload("spec: {active: true}");
            other.has(List.of(node("n1", 8, ""), node("n2", 8, ""), node("n3", 8, "")));
            setQuota(100);

            pass(Duration.ofSeconds(44));
            assertThat(eventReasons()).doesNotContain("StopOverdue");
            pass(Duration.ofMinutes(20));

            assertThat(other.assigned()).isEmpty();
            assertThat(eventReasons()).containsOnlyOnce("StopOverdue");
            assertThat(workloadConditions().message("StopOverdue"))
                    .contains("train-2 on node n3", "kubectl delete pods --force -n ml -l", attempt.workloadUid());
            assertThat(inspect()
                            .explain(ObjectKey.of(workload()))
                            .get()
                            .orElseThrow()
                            .summary()
                            .message())
                    .isEqualTo(workloadConditions().message("StopOverdue"));
            assertThat(metricsSnapshot().overdueStops()).isEqualTo(Map.of(new Destination.Worker("worker1"), 1));

            worker.say(report(attempt, Phase.GONE));

            assertThat(other.assigned()).containsExactly(next(attempt));
            assertThat(metricsSnapshot().overdueStops()).isEmpty();
            assertThat(gpusInUse()).isEqualTo("24");
        }

        @Test
        void theWarningForADeletedJobIsOnItsWorkload() {
            delete(Manifests.JOB.type(), TRAIN);
            worker.has(SURVIVORS, lingering().withLastPods(ONE_POD));

            pass(Duration.ofSeconds(46));

            assertThat(gpusInUse()).isEqualTo("8");
            assertThat(writes().stream().map(Request::body))
                    .filteredOn(event -> Json.text(event.path("reason")).equals("StopOverdue"))
                    .extracting(
                            event -> Json.text(event.path("type")) + " " + Json.text(event.at("/involvedObject/kind")))
                    .containsExactly("Warning Workload");
        }

        @Test
        void aPreemptorThatNeedsOnlyWhatHasComeFreeStarts() {
            submit(gang("urgent", 2, 8, URGENT));
            worker.has(SURVIVORS, lingering().withLastPods(ONE_POD));

            pass(Duration.ofSeconds(8));

            assertThat(clusterOf("urgent")).isEqualTo("worker1");
        }

        @Test
        void aPreemptorThatNeedsMoreTakesAnotherVictimAfterTheGracePeriod() {
            setQuota(32);
            var bystander = submit(gang("bystander", 1, 8));
            edit(HubTypes.WORKLOAD, ObjectKey.of(workload("bystander")), "spec: {priority: 1}");
            other.say(node("n1", 0, ""), PreemptionTest.filling(bystander));
            submit(gang("urgent", 3, 8, URGENT));
            worker.has(
                    List.of(node("n1", 8, ""), node("n2", 8, ""), node("n4", 8, "")),
                    lingering().withLastPods(ONE_POD));
            pass(Duration.ofSeconds(44));
            assertThat(other.removals()).isEmpty();

            pass(Duration.ofSeconds(2));
            assertThat(other.removals()).hasSize(1);
            other.say(node("n1", 8, ""), report(bystander, Phase.GONE));

            assertThat(clusterOf("urgent")).isEqualTo("worker1");
        }

        @Test
        void aFinishedJobsStuckPodIsReportedUntilItHasGone() {
            worker.has(
                    SURVIVORS,
                    reportOf(Phase.ENDED, "conditions: [{type: Failed, status: 'True'}]", Map.of("n3", gpus(8))));
            pass(Duration.ofMinutes(2));
            assertThat(metricsSnapshot().overdueStops()).isEqualTo(Map.of(new Destination.Worker("worker1"), 1));

            worker.say(report(attempt, Phase.GONE));

            assertThat(workloadConditions().has("StopOverdue")).isFalse();
            assertThat(Meta.of(workload()).finalizers()).isEmpty();
        }

        private AttemptReport lingering() {
            return reportOf(Phase.INTERRUPTED, "{}", Map.of("n3", gpus(8)));
        }

        private AttemptReport reportOf(Phase phase, String status, Map<String, Resources> bound) {
            String note = phase == Phase.RUNNING ? "" : "pods have not ended: train-2 on node n3";
            return new AttemptReport(attempt, TRAIN, phase, yaml(status), Map.of(), bound, false, false, note, null);
        }
    }

    @Nested
    class OnTheHub {
        @BeforeEach
        void theJobHasAllTheQuota() {
            setQuota(24);
            editQueue("spec: {admissionChecksStrategy: null}");
            submit(gang(
                    "train", 3, 8, "spec: {managedBy: null, template: {spec: {terminationGracePeriodSeconds: 100}}}"));
        }

        @Test
        void quotaReturnsOnceEveryPodIsTerminatingAndTheWarningFollowsTheJobsOwnGracePeriod() {
            see(pod());
            editWorkload("spec: {active: false}");
            pass(Duration.ofSeconds(10));
            assertThat(gpusInUse()).isEqualTo("24");

            see(terminating(pod()));
            pass(Duration.ofSeconds(8));
            assertThat(gpusInUse()).isEqualTo("8");

            pass(Duration.ofSeconds(80));
            assertThat(metricsSnapshot().overdueStops()).isEmpty();
            pass(Duration.ofSeconds(4));
            assertThat(metricsSnapshot().overdueStops()).isEqualTo(Map.of(new Destination.Hub(), 1));
            assertThat(workloadConditions().message("StopOverdue")).contains("On the hub", "train-2 on node n3");
        }

        @Test
        void aJobThatIsDeletedInTheForegroundIsSuspendedBeforeQuotaReturns() {
            see(terminating(pod()));
            editJob("metadata: {deletionTimestamp: '%s'}".formatted(Conditions.timestamp(now())));

            pass(Duration.ofSeconds(9));
            assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
            assertThat(workload().at("/status/reclaimablePods")).isEmpty();
            pass(Duration.ofSeconds(8));

            assertThat(gpusInUse()).isEqualTo("8");
        }

        private ObjectNode pod() {
            var pod = yaml("{metadata: {name: train-2, namespace: ml, uid: pod-uid}, spec: {nodeName: n3}}");
            pod.withObject("/metadata").set("labels", job().at("/spec/template/metadata/labels"));
            return pod;
        }

        private ObjectNode terminating(ObjectNode pod) {
            return patched(pod, "metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}");
        }

        private void see(ObjectNode pod) {
            tell(new Event.Observed(new Change.Stored(ResourceType.POD, pod)));
        }
    }

    private String gpusInUse() {
        JsonNode status = statusOf(HubTypes.CLUSTER_QUEUE, "fleet");
        return Json.text(status.at("/flavorsUsage/0/resources/0/total"));
    }
}
