package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Request.Verb;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class OtherKindsTest extends AgentHarness {

    @Test
    void aCloneWithTheCopysLabelsAndAnnotationsIsNotTheCopy() {
        var copy = running();
        var clone = completed(changed(copy, "metadata: {name: clone, uid: clone-uid}"));

        see(JOB.type(), clone);
        assertThat(phase()).isEqualTo(Phase.RUNNING);
        seeDeleted(JOB.type(), clone);
        assertThat(phase()).isEqualTo(Phase.RUNNING);

        remove(true);
        assertThat(expect(Verb.DELETE).request().key()).isEqualTo(TRAIN);
    }

    @Test
    void aChildOfAnotherKindIsNotTheCopyEvenUnderTheSameName() {
        var copy = runningJobSet();
        ObjectNode child = JOB.type().newObject(TRAIN).set("metadata", copy.path("metadata"));

        see(JOB.type(), completed(changed(child, "metadata: {uid: child-uid}")));
        assertThat(phase()).isEqualTo(Phase.RUNNING);

        remove(true);
        assertThat(expect(Verb.DELETE).request().type()).isEqualTo(JOB_SET.type());
    }

    @Test
    void aGrandchildPodCountsForItsOwnPodSet() {
        var copy = runningJobSet();
        var pod = pod("a", "n1");
        pod.withObject("/metadata")
                .set("labels", copy.at("/spec/replicatedJobs/1/template/spec/template/metadata/labels"));

        see(ResourceType.POD, pod);

        assertThat(report().unbound()).isEqualTo(Map.of("driver", 1, "workers", 2));
    }

    @Test
    void aCopyThatMakesNoPodsIsStalled() {
        runningJobSet();

        assertThat(report().stalled()).isTrue();
        assertThat(report().note()).startsWith("no pod has been created.");
    }

    @Test
    void aCopyWhosePodsAreGatedWaitsAndIsNotStalled() {
        running();

        see(ResourceType.POD, changed(ownPod("a", ""), "spec: {schedulingGates: [{name: example.com/data}]}"));

        assertThat(report().stalled()).isFalse();
        assertThat(report().note()).isEqualTo("pod a waits for its scheduling gates to be lifted.");
    }

    @Test
    void aCopyBetweenTwoPodsIsNotStalled() {
        running();
        see(ResourceType.POD, ownPod("a", "n1"));

        seeDeleted(ResourceType.POD, ownPod("a", "n1"));

        assertThat(report().stalled()).isFalse();
    }

    @Test
    void aKindWhoseCrdIsMissingIsRejected() {
        core.setSupport(KindSupport.serving(List.of(JOB_SET.name())));

        assign();

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
    }
}
