package fairlead.agent.core.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.api.Names;
import fairlead.api.kinds.pods.GroupOrder;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The stop of a pod group whose only member on the worker has succeeded. */
class GroupStopTest extends AgentHarness {

    @BeforeEach
    void runAMemberToItsEnd() {
        ObjectNode pod = yaml("""
                apiVersion: v1
                kind: Pod
                metadata: {name: a, namespace: ml, labels: {%s: main}}
                spec: {containers: [{name: main}]}
                """.formatted(Names.POD_SET_LABEL));
        var order = new GroupOrder(TRAIN, Map.of("main", 2), List.of(new GroupOrder.Member("a", "first", pod, null)));
        core.obey(new Message.Assign(ATTEMPT, order.toJob(), Progress.NONE));
        var create = expect(Verb.CREATE);
        ObjectNode copy = changed(create.request().body(), "metadata: {uid: a-uid}");
        answer(create, new Reply.Ok(copy));
        core.observeCopy(new Change.Stored(ResourceType.POD, changed(copy, "status: {phase: Succeeded}")));
    }

    @Test
    void aResultGoesOnceTheHubHasStoredItEvenIfAnOlderOrderIsRepeated() {
        removeHavingStored("a/first");
        removeHavingStored();

        assertThat(calls()).extracting(call -> call.request().key().name()).containsExactly("a");
        assertThat(ReportedPod.in(report().status())).isEmpty();
    }

    @Test
    void aResultStaysWhileTheHubHasStoredOnlyThatOfAnotherMemberOfTheSameName() {
        removeHavingStored("a/earlier");

        assertThat(calls()).isEmpty();
        assertThat(ReportedPod.in(report().status())).map(ReportedPod::id).containsExactly("a/first");
    }

    private void removeHavingStored(String... members) {
        core.obey(new Message.Remove(ATTEMPT, "ml", true, Progress.NONE, List.of(members)));
    }
}
