package fairlead.agent.core.faults;

import static fairlead.api.kube.ResourceType.NODE;
import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.api.Names;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.NodeFault;
import fairlead.api.protocol.NodeFault.Cause;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Pod a runs on node n1, and pod b on node n2. Times are seconds after noon. */
class NodeFaultsTest extends AgentHarness {
    @BeforeEach
    void twoNodes() {
        see(NODE, node("n1"));
        see(NODE, node("n2"));
    }

    @ParameterizedTest
    @CsvSource({
        "EvictionByEvictionAPI, DRAINED",
        "DeletionByTaintManager, FAILED",
        "DeletionByDeviceTaintManager, FAILED",
        "DeletionByPodGC, RECLAIMED",
        "PreemptionByScheduler,"
    })
    void aDeletedPodsConditionNamesTheCause(String reason, Cause cause) {
        running();

        see(POD, disrupted(reason, 10));

        assertThat(cause()).isEqualTo(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Terminated               | Pod was terminated in response to imminent node shutdown.         | RECLAIMED
            NodeShutdown             | Pod was rejected as the node is shutting down.                    | RECLAIMED
            UnexpectedAdmissionError | Allocate failed due to no healthy devices present                 | FAILED
            Evicted                  | The node was low on resource: memory.                             | FAILED
            Evicted                  | Pod was rejected: The node had condition: [DiskPressure].         | FAILED
            Evicted                  | The node was low on resource: memory. Container a was using 9Gi   |
            Evicted                  | Container a exceeded its local ephemeral storage limit "1Gi".     |
            Evicted                  | Usage of EmptyDir volume "tmp" exceeds the limit "1Gi".           |
            DeadlineExceeded         | Pod was active on the node longer than the specified deadline     |
            """)
    void aKubeletsReasonNamesTheCauseUnlessThePodTookTooMuch(String reason, String message, Cause cause) {
        running();

        seeFailed(changed(exited("a", 137, 10), "status: {reason: %s, message: '%s'}".formatted(reason, message)));

        assertThat(cause()).isEqualTo(cause);
    }

    @Test
    void aConditionOnAPodThatRunsOnIsOnlyAnIntention() {
        running();

        see(POD, changed(pod("a"), target("EvictionByEvictionAPI", 10)));

        assertThat(fault()).isNull();
    }

    @Test
    void aDrainThatEvictsAPodWhichHadFailedChangesNothing() {
        running();

        seeFailed(changed(deleted(exited("a", 1, 5), 10), target("EvictionByEvictionAPI", 10)));

        assertThat(fault()).isNull();
    }

    @Test
    void aSilentNodeIsOnlySuspectedAndIsForgottenOnceItIsBack() {
        running();
        see(POD, pod("a"));

        see(NODE, silent("n1", 50));
        assertThat(fault().suspected()).isTrue();

        see(NODE, node("n1"));
        assertThat(fault()).isNull();
    }

    @Test
    void aGangThatFailsBeforeItsDeadNodeIsNoticedHasStillLostAPod() {
        ObjectNode copy = running();
        see(POD, pod("a"));
        seeFailed(exited("b", 1, 10));
        see(JOB.type(), failing(copy, "FailureTarget", 11));
        see(POD, deleted(pod("a"), 11));
        answer(Verb.LIST, listOf(deleted(pod("a"), 11), exited("b", 1, 10)));
        assertThat(fault()).isNull();

        see(NODE, silent("n1", 50));

        assertThat(fault().losses().describe()).isEqualTo("node n1 failed under pod a (Ready is Unknown).");
        assertThat(fault())
                .extracting(NodeFault::suspected, NodeFault::ownFailures, NodeFault::peerFailures)
                .containsExactly(false, 0, 1);
    }

    @Test
    void aFaultAfterTheJobHasFailedExplainsNothing() {
        ObjectNode copy = running();
        see(JOB.type(), failing(copy, "FailureTarget", 11));
        answer(Verb.LIST, listOf(exited("b", 1, 10)));

        see(POD, disrupted("EvictionByEvictionAPI", 12));

        assertThat(fault()).isNull();
    }

    @Test
    void aFailureBeforeTheFaultIsTheJobsOwnAndIsTheOneThatIsNamed() {
        running();
        see(POD, disrupted("EvictionByEvictionAPI", 10));

        seeFailed(exited("b", 3, 5));

        assertThat(fault())
                .extracting(NodeFault::ownFailures, NodeFault::peerFailures)
                .containsExactly(1, 0);
        assertThat(report().failure().pod()).isEqualTo("b");
    }

    @Test
    void aPodThatItsControllerHasKilledIsNoFailureEvenIfItsDeletionSeemsToFollowItsExit() {
        running();
        see(POD, disrupted("EvictionByEvictionAPI", 10));

        seeFailed(deleted(exited("b", 143, 12), 13));

        assertThat(fault().ownFailures() + fault().peerFailures()).isZero();
    }

    @Test
    void aCordonExplainsADeletionButNeitherAnExitNorTheCleanUpAfterOne() {
        running();
        see(NODE, changed(node("n1"), "spec: {unschedulable: true}"));
        see(POD, deleted(pod("a"), 10));
        assertThat(cause()).isEqualTo(Cause.DRAINED);

        seeFailed(changed(exited("b", 1, 9), "spec: {nodeName: n1}"));

        assertThat(fault()).isNull();
    }

    @Test
    void aPodThatGoesWithItsNodeIsLost() {
        running();
        see(POD, pod("a"));

        seeDeleted(NODE, node("n1"));
        seeDeleted(POD, pod("a"));

        assertThat(cause()).isEqualTo(Cause.RECLAIMED);
        assertThat(fault().suspected()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {action: FailJob, onPodConditions: [{type: DisruptionTarget}]}                    | false
            {action: Count, onPodConditions: [{type: DisruptionTarget, status: "True"}]}      | false
            {action: FailIndex, onExitCodes: {operator: NotIn, values: [1]}}                  | false
            {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}                     | true
            {action: FailJob, onExitCodes: {operator: In, values: [42]}}                      | true
            {action: FailJob, onExitCodes: {containerName: b, operator: In, values: [143]}}   | true
            """)
    void aRuleOfTheJobsPolicyThatBlamesTheLostPodStands(String rule, boolean isExcused) {
        see(JOB.type(), changed(running(), "spec: {podFailurePolicy: {rules: [%s]}}".formatted(rule)));
        see(POD, disrupted("EvictionByEvictionAPI", 10));
        assertThat(fault().suspected()).isTrue();

        seeFailed(changed(deleted(exited("a", 143, 12), 10), target("EvictionByEvictionAPI", 10)));

        assertThat(fault() != null).isEqualTo(isExcused);
    }

    @Test
    void aFailureWaitsForTheWatchToShowHowAMissingPodEndedButNotForLong() {
        ObjectNode copy = running();
        see(POD, pod("a"));
        see(POD, pod("b"));
        assertThat(phase()).isEqualTo(Phase.RUNNING);
        see(JOB.type(), failing(copy, "Failed", 11));
        answer(Verb.LIST, listOf());
        assertThat(phase()).isEqualTo(Phase.RUNNING);

        see(POD, disrupted("EvictionByEvictionAPI", 10));
        pass(Duration.ofSeconds(5));
        assertThat(calls()).isEmpty();

        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(cause()).isEqualTo(Cause.DRAINED);
    }

    @Test
    void aLossIsNotedOnTheCopyOnce() {
        core.setPatchable(Set.of(JOB.type()));
        ObjectNode copy = changed(running(), "spec: {podReplacementPolicy: Failed}");
        see(JOB.type(), copy);
        see(POD, disrupted("EvictionByEvictionAPI", 10));

        var call = expect(Verb.PATCH);
        String note = Meta.annotation(call.request().body(), Names.LOST_PODS_ANNOTATION);
        answer(call, new Reply.Ok(noted(copy, note)));

        assertThat(note).contains("DRAINED", "n1");
        assertThat(calls()).isEmpty();
    }

    @Test
    void anAgentThatHasRestartedReadsTheNote() {
        String note =
                "{\"cause\":\"DRAINED\",\"pod\":\"a\",\"nodes\":[\"n1\"],\"indexes\":\"4\",\"since\":1,\"last\":1}";

        see(JOB.type(), noted(foundFailed(), note));
        answer(Verb.LIST, listOf());

        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(fault().losses().indexes()).isEqualTo("4");
    }

    @ParameterizedTest
    @CsvSource({"train-x7k2p, n1, DRAINED", "train-0-x7k2p, gone, RECLAIMED", "train-x7k2p, n2,", "train-two-x7k2p, n1,"
    })
    void anAgentThatSawNothingFindsTheNodeOfADeletedPodInItsEvents(String pod, String node, Cause cause) {
        see(NODE, changed(node("n1"), "spec: {unschedulable: true}"));
        see(JOB.type(), foundFailed());
        answer(Verb.LIST, listOf());

        answer(Verb.LIST, listOf(scheduled(pod, node)));

        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(cause()).isEqualTo(cause);
    }

    @Test
    void aFailedPodThatNoWatchHasShownIsLookedForOnceBeforeItIsReported() {
        ObjectNode copy = running();
        assertThat(phase()).isEqualTo(Phase.RUNNING);
        see(JOB.type(), changed(copy, "status: {failed: 2, failedIndexes: '0'}"));
        assertThat(report().status().has("failed")).isFalse();

        answer(Verb.LIST, listOf(changed(exited("a", 137, 10), "status: {reason: Terminated}")));

        assertThat(report().status().has("failed")).isTrue();
        assertThat(cause()).isEqualTo(Cause.RECLAIMED);
        assertThat(calls()).isEmpty();
    }

    @Test
    void aCopyThatIsCleanedUpBehindABrokenWatchHasItsLostIndexFoundAndNoted() {
        core.setPatchable(Set.of(JOB.type()));
        running();
        ObjectNode copy = foundFailed();
        see(JOB.type(), copy);
        see(JOB.type(), deleted(copy, 12));
        answer(Verb.LIST, listOf());

        answer(Verb.LIST, listOf(scheduled("train-4-x7k2p", "gone")));

        assertThat(fault().losses().indexes()).isEqualTo("4");
        assertThat(Meta.annotation(expect(Verb.PATCH).request().body(), Names.LOST_PODS_ANNOTATION))
                .contains("train-4-x7k2p");
    }

    @Test
    void aFailedCopyThatRunsAgainIsGoneOnlyOnceAListShowsNoPod() {
        see(JOB.type(), failing(running(), "Failed", 11));
        answer(Verb.LIST, listOf());

        core.obey(new Message.Remove(ATTEMPT, "ml", false, Progress.NONE));
        answer(Verb.DELETE, NOT_FOUND);
        Request list = answer(Verb.LIST, listOf(pod("b")));
        assertThat(list.type()).isEqualTo(POD);
        assertThat(phase()).isEqualTo(Phase.ENDED);

        pass(Duration.ofSeconds(5));
        answer(Verb.LIST, listOf());
        assertThat(phase()).isEqualTo(Phase.GONE);
    }

    private NodeFault fault() {
        return report().nodeFault();
    }

    private Cause cause() {
        return fault() == null ? null : fault().losses().cause();
    }

    private void seeFailed(ObjectNode pod) {
        core.observeFailedPod(new Change.Stored(POD, pod));
    }

    private ObjectNode pod(String name) {
        return ownPod(name, name.equals("a") ? "n1" : "n2");
    }

    private ObjectNode disrupted(String reason, int second) {
        return changed(deleted(pod("a"), second), target(reason, second));
    }

    private ObjectNode deleted(ObjectNode pod, int second) {
        return changed(
                pod, "metadata: {deletionTimestamp: '%s', deletionGracePeriodSeconds: 30}".formatted(at(second + 30)));
    }

    private ObjectNode exited(String name, int code, int second) {
        return changed(pod(name), """
                status:
                  phase: Failed
                  containerStatuses: [{name: main, state: {terminated: {exitCode: %d, finishedAt: '%s'}}}]
                """.formatted(code, at(second)));
    }

    private ObjectNode scheduled(String pod, String node) {
        return yaml("""
                metadata: {name: e, creationTimestamp: '%s'}
                involvedObject: {name: %s, uid: u}
                message: Successfully assigned ml/%s to %s
                """.formatted(at(1), pod, pod, node));
    }

    private ObjectNode silent(String name, int second) {
        return changed(
                node(name),
                "status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: '%s'}]}"
                        .formatted(at(second)));
    }

    private ObjectNode failing(ObjectNode copy, String condition, int second) {
        return changed(
                copy,
                "status: {conditions: [{type: %s, status: 'True', lastTransitionTime: '%s'}]}"
                        .formatted(condition, at(second)));
    }

    /** A copy that failed before this agent started, and whose result the hub lacks. */
    private ObjectNode foundFailed() {
        ObjectNode copy = failing(copy(), "Failed", 11);
        copy.withArray("/metadata/finalizers").add(Names.RESULT_FINALIZER);
        copy.withObject("/spec/template/spec").put("restartPolicy", "Never");
        return copy;
    }

    private ObjectNode noted(ObjectNode copy, String note) {
        ObjectNode next = changed(copy, "{}");
        next.withObject("/metadata/annotations").put(Names.LOST_PODS_ANNOTATION, note);
        return next;
    }

    private static String target(String reason, int second) {
        return "status: {conditions: [{type: DisruptionTarget, status: 'True', reason: %s, lastTransitionTime: '%s'}]}"
                .formatted(reason, at(second));
    }

    private static String at(int second) {
        return "2030-01-01T12:00:%02dZ".formatted(second);
    }
}
