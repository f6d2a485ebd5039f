package fairlead.agent.core.pods;

import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.agent.core.Call;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** A Job of three pods must not replace one that still terminates. */
class TerminatingPodsTest extends AgentHarness {
    private ObjectNode copy;

    @BeforeEach
    void threePodsRun() {
        core.setPatchable(Set.of(JOB.type()));
        copy = running(JOB, prepared());
        List.of("a", "b", "c").forEach(name -> see(POD, ownPod(name, "n1")));
    }

    @Test
    void eachTerminatingPodKeepsItsPlaceUntilItHasGone() {
        delete("a");
        listActive("b", "c");
        assertThat(acceptParallelism()).isEqualTo(2);
        delete("b");
        listActive("c");
        assertThat(acceptParallelism()).isOne();
        assertThat(report().unbound()).containsValue(2);
        assertThat(calls()).isEmpty();

        seeDeleted(POD, ownPod("a", "n1"));
        assertThat(acceptParallelism()).isEqualTo(2);
        seeDeleted(POD, ownPod("b", "n1"));
        assertThat(acceptParallelism()).isEqualTo(3);
        assertThat(copy.at("/metadata/annotations").has(Names.FULL_PARALLELISM_ANNOTATION))
                .isFalse();
        assertThat(calls()).isEmpty();
    }

    @Test
    void aJobNearItsEndIsHeldBelowThePodsThatAreLeft() {
        seeDeleted(POD, ownPod("c", "n1"));
        edit("{spec: {completions: 3}, status: {active: 2, succeeded: 1}}");

        delete("a");
        listActive("b");

        assertThat(acceptParallelism()).isOne();
    }

    @Test
    void aPodOnADeadNodeLosesItsPlaceAfterItsGracePeriodWhateverTheWorkersClockSays() {
        ObjectNode pod = ownPod("a", "n1");
        pod.withObject("/metadata")
                .put("deletionTimestamp", "1969-01-01T00:00:00Z")
                .put("deletionGracePeriodSeconds", 600);
        see(POD, pod);
        listActive("b", "c");
        acceptParallelism();

        pass(Timeouts.AFTER_GRACE_PERIOD.plusSeconds(599));
        assertThat(calls()).isEmpty();
        pass(Duration.ofSeconds(1));
        assertThat(acceptParallelism()).isEqualTo(3);
    }

    @Test
    void aReplacementThatTheWatchHasYetToShowIsNotKilled() {
        delete("a");

        listActive("b", "c", "new");

        assertThat(calls()).isEmpty();
    }

    @Test
    void theParallelismThatAnotherAgentHasLoweredIsRestored() {
        copy.withObject("/metadata/annotations").put(Names.FULL_PARALLELISM_ANNOTATION, "5");
        edit("spec: {parallelism: 3}");

        assertThat(acceptParallelism()).isEqualTo(5);
    }

    @Test
    void theAnnotationGoesAlsoIfSomeoneElseHasRestoredTheParallelism() {
        copy.withObject("/metadata/annotations").put(Names.FULL_PARALLELISM_ANNOTATION, "3");
        edit("spec: {parallelism: 3}");

        assertThat(acceptParallelism()).isEqualTo(3);
        assertThat(copy.at("/metadata/annotations").has(Names.FULL_PARALLELISM_ANNOTATION))
                .isFalse();
        assertThat(calls()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spec: {podReplacementPolicy: Failed}",
                "status: {conditions: [{type: SuccessCriteriaMet, status: 'True'}]}"
            })
    void aJobThatReplacesNoTerminatingPodCostsNoWrite(String fields) {
        edit(fields);

        delete("a");

        assertThat(calls()).isEmpty();
    }

    @Test
    void aWorkerThatForbidsTheChangeIsNotAskedAgain() {
        delete("a");
        listActive("b", "c");
        answer(Verb.PATCH, new Reply.Refused(403, "denied by a policy"));

        pass(Duration.ofSeconds(10));

        assertThat(calls()).isEmpty();
        assertThat(report().note()).isEmpty();
    }

    @Test
    void anElasticJobWaitsForADrainedPodAndLeavesOtherDeletionsToItsResizing() {
        new SizeOrder("r0", Map.of("main", 3), Map.of(), "").noteOn(copy);
        edit("{}");
        answer(Verb.LIST, listOf());
        core.obey(new Message.Amend(
                ATTEMPT,
                Json.object(),
                new SizeOrder("r0", Map.of("main", 3), Map.of("/spec/parallelism", Json.number(3)), "")));
        delete("a");
        assertThat(calls()).isEmpty();

        see(
                POD,
                changed(
                        terminating(ownPod("b", "n1")),
                        "status: {conditions: [{type: DisruptionTarget, status: 'True', reason: EvictionByEvictionAPI}]}"));
        assertThat(acceptParallelism())
                .as("after the write that notes the loss")
                .isEqualTo(3);
        listActive("c");

        assertThat(acceptParallelism()).isEqualTo(2);
        assertThat(calls()).isEmpty();
    }

    private void delete(String pod) {
        see(POD, terminating(ownPod(pod, "n1")));
    }

    private void listActive(String... names) {
        answer(
                Verb.LIST,
                listOf(Stream.of(names).map(name -> ownPod(name, "n1")).toArray(ObjectNode[]::new)));
    }

    private void edit(String fields) {
        copy = changed(copy, fields);
        see(JOB.type(), copy);
    }

    private int acceptParallelism() {
        Call call = expect(Verb.PATCH);
        ObjectNode patch = call.request().body();
        copy = changed(copy, "spec: " + patch.withObject("/spec"));
        copy.withObject("/metadata/annotations")
                .setAll(patch.withObject("/metadata/annotations"))
                .removeNulls();
        answer(call, new Reply.Ok(copy));
        return copy.at("/spec/parallelism").asInt();
    }
}
