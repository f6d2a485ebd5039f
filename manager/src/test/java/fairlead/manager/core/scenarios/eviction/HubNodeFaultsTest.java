package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.Manifests;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** A Job in a hub-local queue loses pods with their nodes. The tests play its controller. */
class HubNodeFaultsTest extends CoreFixture {
    private static final String PREFERENCES =
            "/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution";
    private static final String RANKS = "completionMode: Indexed, parallelism: 2, completions: 2";

    private final ObjectNode written = patched(Manifests.job("train"), """
            spec:
              suspend: true
              backoffLimit: 0
              template: {spec: {restartPolicy: Never, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}}
            """);

    @BeforeEach
    void theQueueHasNoChecks() {
        edit(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster("fleet"), "spec: {admissionChecksStrategy: null}");
    }

    @Test
    void aDrainedJobGetsItsRetryBackAndRestartsAwayFromTheNodeOnceItsPodHasGone() {
        submit(written);

        drain("a");
        pass(Duration.ofSeconds(5));

        assertThat(backoffLimit()).isOne();
        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
        assertThat(workloadConditions().message("Evicted"))
                .startsWith("In attempt 1 on the hub, node n1 was drained under pod a")
                .endsWith("(1 of 10).");

        editJob("status: {failed: 1}");
        gone("a");
        pass(Duration.ofSeconds(30));

        assertThat(attemptNumber()).isEqualTo("2");
        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(backoffLimit()).isOne();
        assertThat(job().at(PREFERENCES)).containsExactly(yaml("""
                {weight: 100, preference: {matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]}}"""));

        editWorkload("spec: {active: false}");
        pass(Duration.ofSeconds(5));
        assertThat(Json.canonical(RefundedRetries.asWritten(job()).path("spec")))
                .isEqualTo(Json.canonical(written.path("spec")));
    }

    @Test
    void pastItsLimitAJobIsLeftToItsControllerAndSaysWhyItFailed() {
        submit(patched(written, "metadata: {annotations: {%s: '1'}}".formatted(Names.MAX_NODE_RESTARTS_ANNOTATION)));
        drain("a");
        editJob("status: {failed: 1}");
        gone("a");
        pass(Duration.ofSeconds(5));

        drain("b");
        assertThat(backoffLimit()).isOne();
        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        failJob(2, "BackoffLimitExceeded");

        assertThat(workloadConditions().message("PodFailed")).contains("under pod b", "has had the 1 restarts");
        assertThat(eventReasons()).doesNotContain("FieldsIgnored");
    }

    @Test
    void theRanksThatFailOfALostPodAreRefundedOnceAlsoByANewManager() {
        submit(patched(written, "spec: {%s}".formatted(RANKS)));

        drain("a");
        crash("b");
        assertThat(backoffLimit()).isEqualTo(2);

        restartManager();
        drain("a");
        crash("b");
        assertThat(backoffLimit()).isEqualTo(2);
    }

    @Test
    void aSweepRunsOnAndIsRefundedABoundedNumberOfLostPodsAndNoneOfItsOwn() {
        submit(patched(written, """
                {metadata: {annotations: {%s: '1'}}, spec: {parallelism: 2, completions: 9, backoffLimit: 1}}
                """.formatted(Names.MAX_NODE_RESTARTS_ANNOTATION)));

        drain("a");
        crash("own");
        assertThat(backoffLimit()).isEqualTo(2);
        drain("b");
        drain("c");

        assertThat(backoffLimit()).isEqualTo(3);
        assertThat(workloadConditions().has("Evicted")).isFalse();
    }

    @Test
    void aNewManagerRefundsALostPodAlthoughItHasNotSeenTheEarlierOnes() {
        submit(patched(written, "spec: {parallelism: 2, completions: 9}"));
        drain("a");
        gone("a");
        restartManager();

        drain("b");

        assertThat(backoffLimit()).isEqualTo(2);
    }

    @Test
    void aJobThatHasUsedUpItsRetriesItselfIsNotSaidToHaveFailedOfANode() {
        submit(patched(written, "spec: {parallelism: 2, completions: 9}"));
        drain("a");
        crash("own");

        failJob(2, "BackoffLimitExceeded");

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Failed");
        assertThat(workloadConditions().has("PodFailed")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EvictionByEvictionAPI | 0 | BackoffLimitExceeded | true
            PreemptionByScheduler | 0 | BackoffLimitExceeded | false
            EvictionByEvictionAPI | 1 | BackoffLimitExceeded | false
            EvictionByEvictionAPI | 0 | DeadlineExceeded     | false
            EvictionByEvictionAPI | 0 | FailedIndexes        | false
            """)
    void aFailureThatIsDecidedFirstStandsAndIsPutDownToADrainOnlyIfThatHasCausedIt(
            String disruption, int secondsLater, String failure, boolean isNodes) {
        submit(written);
        String decided = condition("FailureTarget", failure);
        editJob("status: {failed: 1, conditions: [%s]}".formatted(decided));
        pass(Duration.ofSeconds(secondsLater));

        tell(new Event.Observed(new Change.Stored(ResourceType.POD, disrupted("a", disruption))));
        gone("a");
        editJob("status: {conditions: [%s, %s]}".formatted(decided, condition("Failed", failure)));

        assertThat(backoffLimit()).isZero();
        assertThat(workloadConditions().has("Evicted")).isFalse();
        assertThat(workloadConditions().reason("Finished")).isEqualTo("Failed");
        assertThat(workloadConditions().message("PodFailed").contains("cannot be undone"))
                .isEqualTo(isNodes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {action: FailJob, onExitCodes: {operator: In, values: [42]}}   | 1
            {action: FailJob, onPodConditions: [{type: DisruptionTarget}]} | 0
            {action: Count, onPodConditions: [{type: DisruptionTarget}]}   | 0
            {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}  | 0
            """)
    void aShutdownIsRefundedUnlessTheJobsPolicyHasJudgedThePod(String rule, int refund) {
        submit(patched(written, "spec: {podFailurePolicy: {rules: [%s]}}".formatted(rule)));
        var pod = patched(
                disrupted("a", "TerminationByKubelet"),
                "{metadata: {deletionTimestamp: null}, status: {phase: Failed, reason: Terminated}}");

        tell(new Event.FailedHubPod(new Change.Stored(ResourceType.POD, pod)));

        assertThat(backoffLimit()).isEqualTo(refund);
        assertThat(workloadConditions().has("Evicted")).isFalse();
    }

    private int backoffLimit() {
        return job().at("/spec/backoffLimit").asInt();
    }

    private String attemptNumber() {
        return Json.strings(job().at("/spec/template/metadata/labels")).get(Names.ATTEMPT_LABEL);
    }

    private void failJob(int failedPods, String reason) {
        editJob("status: {failed: %d, conditions: [%s, %s]}"
                .formatted(failedPods, condition("FailureTarget", reason), condition("Failed", reason)));
    }

    private String condition(String type, String reason) {
        return "{type: %s, status: 'True', reason: %s, lastTransitionTime: '%s'}".formatted(type, reason, now());
    }

    private void drain(String name) {
        tell(new Event.Observed(new Change.Stored(ResourceType.POD, disrupted(name, "EvictionByEvictionAPI"))));
    }

    private void crash(String name) {
        tell(new Event.FailedHubPod(new Change.Stored(ResourceType.POD, patched(pod(name), """
                status:
                  phase: Failed
                  containerStatuses: [{name: main, state: {terminated: {exitCode: 1, finishedAt: '%s'}}}]
                """.formatted(now())))));
    }

    private void gone(String name) {
        tell(new Event.Observed(new Change.Deleted(ResourceType.POD, new ObjectKey("ml", name), name)));
    }

    private ObjectNode disrupted(String name, String reason) {
        return patched(
                pod(name),
                "{metadata: {deletionTimestamp: '%s'}, status: {conditions: [%s]}}"
                        .formatted(now(), condition("DisruptionTarget", reason)));
    }

    private ObjectNode pod(String name) {
        var pod = yaml("{metadata: {name: %s, namespace: ml, uid: %s}, spec: {nodeName: n1}}".formatted(name, name));
        pod.withObject("/metadata").set("labels", job().at("/spec/template/metadata/labels"));
        return pod;
    }
}
