package fairlead.agent.core.faults;

import static fairlead.api.kube.ResourceType.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.api.Names;
import fairlead.api.kube.Request;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport.Phase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent finds a Job that failed at second 30. Its pods have gone and their node is well, so only events are left. The
 * pod of index 4 was bound to n1 at second 10, and killed at second 20.
 */
class UnseenShutdownTest extends AgentHarness {
    private static final String POD = "train-4-x7k2p";

    @Test
    void aPodThatWasKilledInItsNodesShutdownIsLost() {
        find(failedCopy("{}"));
        answer(Verb.LIST, listOf(scheduled(), killing()));

        Request list = answer(Verb.LIST, listOf(shutdown("n1", 19, "event")));

        assertThat(list.key().namespace()).isEqualTo("default");
        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(report().nodeFault().losses().describe())
                .isEqualTo("node n1 was shut down or removed under pod train-4-x7k2p (the node's Shutdown event).");
        assertThat(report().nodeFault().losses().indexes()).isEqualTo("4");
    }

    @ParameterizedTest
    @CsvSource({"n2, 19, event", "n1, 9, event", "n1, 21, event", "n1, 19, cancellation"})
    void aShutdownThatDidNotHitThePodExplainsNothing(String node, int second, String what) {
        find(failedCopy("{}"));
        answer(Verb.LIST, listOf(scheduled(), killing()));

        answer(Verb.LIST, listOf(shutdown(node, second, what)));

        assertThatTheFailureStands();
    }

    @Test
    void aPodThatEndedByItselfIsNotLookedIntoFurther() {
        find(failedCopy("{}"));

        answer(Verb.LIST, listOf(scheduled()));

        assertThat(calls()).isEmpty();
        assertThatTheFailureStands();
    }

    @Test
    void aRuleThatBlamesADisruptedPodStands() {
        find(
                failedCopy(
                        "spec: {podFailurePolicy: {rules: [{action: FailIndex, onPodConditions: [{type: DisruptionTarget}]}]}}"));
        answer(Verb.LIST, listOf(scheduled(), killing()));

        answer(Verb.LIST, listOf(shutdown("n1", 19, "event")));

        assertThatTheFailureStands();
    }

    @Test
    void anIndexThatWasLostAfterTheLastNoteIsFoundToo() {
        ObjectNode copy = failedCopy("status: {failedIndexes: '1,4'}");
        String note = "{cause: DRAINED, pod: a, nodes: [n2], indexes: '1', since: 1, last: 1}";
        copy.withObject("/metadata/annotations")
                .put(Names.LOST_PODS_ANNOTATION, yaml(note).toString());
        find(copy);
        answer(Verb.LIST, listOf(scheduled(), killing()));

        answer(Verb.LIST, listOf(shutdown("n1", 19, "event")));

        assertThat(report().nodeFault().losses().indexes()).isEqualTo("1,4");
    }

    private void assertThatTheFailureStands() {
        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(report().nodeFault()).isNull();
    }

    private void find(ObjectNode copy) {
        see(NODE, node("n1"));
        see(JOB.type(), copy);
        answer(Verb.LIST, listOf());
    }

    private ObjectNode failedCopy(String change) {
        ObjectNode failed = changed(copy(), """
                metadata: {finalizers: [%s]}
                spec: {template: {spec: {restartPolicy: Never}}}
                status: {conditions: [{type: Failed, status: 'True', lastTransitionTime: '2030-01-01T12:00:30Z'}]}
                """.formatted(Names.RESULT_FINALIZER));
        return changed(failed, change);
    }

    private ObjectNode scheduled() {
        return event(POD, 10, "Scheduled", "Successfully assigned ml/%s to n1".formatted(POD));
    }

    private ObjectNode killing() {
        return changed(event(POD, 20, "Killing", "Stopping container main"), "source: {host: n1}");
    }

    private ObjectNode shutdown(String node, int second, String what) {
        return event(node, second, "Shutdown", "Shutdown manager detected shutdown " + what);
    }

    private ObjectNode event(String about, int second, String reason, String message) {
        return yaml("""
                metadata: {name: e, creationTimestamp: '2030-01-01T12:00:%02dZ'}
                involvedObject: {name: %s, uid: u}
                reason: %s
                message: %s
                """.formatted(second, about, reason, message));
    }
}
