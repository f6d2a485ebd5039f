package fairlead.agent.core.faults;

import static fairlead.api.kube.ResourceType.NODE;
import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request.Verb;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What only looks like the loss of pod a with its node n1 must not restart a job. */
class FalseAlarmsTest extends AgentHarness {
    private static final String DELETION = "2030-01-01T12:00:10Z";

    private ObjectNode copy;

    @BeforeEach
    void aPodRuns() {
        core.setPatchable(Set.of(JOB.type()));
        see(NODE, node("n1"));
        copy = running();
        see(POD, ownPod("a", "n1"));
    }

    @Test
    void aPodThatItsControllerDeletesOnACordonedNodeAtTheJobsDeadlineIsNotLost() {
        deleteOnACordonedNode();
        assertThat(report().nodeFault().suspected()).isTrue();
        answer(Verb.LIST, listOf());
        assertThat(answer(Verb.PATCH, CONFLICT)
                        .body()
                        .at("/metadata/annotations")
                        .propertyNames())
                .as("what is noted on the copy")
                .containsExactly(Names.FULL_PARALLELISM_ANNOTATION);

        decideFailure(DELETION);

        assertThat(report().nodeFault()).isNull();
    }

    @Test
    void aDeletionOnACordonedNodeIsALossOnceTheJobHasFailedOfIt() {
        deleteOnACordonedNode();

        decideFailure("2030-01-01T12:00:11Z");

        assertThat(report().nodeFault().suspected()).isFalse();
        assertThat(Meta.annotation(expect(Verb.PATCH).request().body(), Names.LOST_PODS_ANNOTATION))
                .contains("DRAINED");
    }

    @Test
    void aPodWhoseSuccessIsReportedJustBeforeItsNodeIsReadyAgainIsNotLost() {
        see(NODE, changed(node("n1"), "status: {conditions: [{type: Ready, status: Unknown}]}"));
        assertThat(report().nodeFault().suspected()).isTrue();

        seeDeleted(POD, ownPod("a", "n1"));

        assertThat(report().nodeFault()).isNull();
    }

    private void deleteOnACordonedNode() {
        see(NODE, changed(node("n1"), "spec: {unschedulable: true}"));
        see(POD, changed(ownPod("a", "n1"), "metadata: {deletionTimestamp: '%s'}".formatted(DELETION)));
    }

    private void decideFailure(String time) {
        String status = "status: {conditions: [{type: FailureTarget, status: 'True', lastTransitionTime: '%s'}]}";
        see(JOB.type(), changed(copy, status.formatted(time)));
        answer(Verb.LIST, listOf(ownPod("a", "n1")));
    }
}
