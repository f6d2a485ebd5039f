package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.elastic.GatedPod;
import fairlead.api.elastic.PodCounts;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.elastic.SizeReport;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.Request.Verb;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ResizingTest extends AgentHarness {
    private static final JobKind RAY =
            JobKinds.BUILT_IN.named("ray.io/raycluster").orElseThrow();

    private ObjectNode copy;

    @Test
    void aCopyGrowsOnlyAsFarAsItsLimitAndInNoOtherField() {
        startJob();
        order("r1", "main", 4, Map.of("/spec/parallelism", 9, "/spec/backoffLimit", 1));

        assertThat(acceptPatch()).isEqualTo(yaml("parallelism: 4"));
        answer(Verb.LIST, listOf());
        assertThat(report().size()).isEqualTo(new SizeReport("r1", Map.of("main", new PodCounts(4, 0, 0, 0))));
        assertThat(calls()).isEmpty();
    }

    @Test
    void aSmallerSizeIsConfirmedOnlyOnceTheWatchHasEveryPod() {
        startJob();
        order("r1", "main", 1, Map.of("/spec/parallelism", 1));
        acceptPatch();
        answer(Verb.LIST, listOf(ownPod("a", "n1"), ownPod("b", "n1")));
        assertThat(report().size().revision()).isEmpty();

        see(ResourceType.POD, ownPod("a", "n1"));
        see(ResourceType.POD, terminating(ownPod("b", "n1")));
        pass(Duration.ofSeconds(5));
        answer(Verb.LIST, listOf(ownPod("a", "n1"), ownPod("b", "n1")));
        assertThat(report().size()).isEqualTo(new SizeReport("r1", Map.of("main", new PodCounts(1, 1, 2, 1))));
    }

    @Test
    void aCopyThatHasShrunkGrowsBackOnlyAsItsOldPodsGo() {
        startJob();
        order("r0", "main", 1, Map.of("/spec/parallelism", 1));
        acceptPatch();
        see(ResourceType.POD, terminating(ownPod("b", "n1")));
        answer(Verb.LIST, listOf(ownPod("b", "n1")));
        order("r0", "main", 3, Map.of("/spec/parallelism", 3));
        assertThat(acceptPatch()).isEqualTo(yaml("parallelism: 2"));

        seeDeleted(ResourceType.POD, ownPod("b", "n1"));
        assertThat(acceptPatch()).isEqualTo(yaml("parallelism: 3"));
    }

    @Test
    void aCopyThatHasShrunkDoesNotGrowUntilTheWatchShowsTheDeletions() {
        startJob();
        see(ResourceType.POD, ownPod("a", "n1"));
        see(ResourceType.POD, ownPod("b", "n1"));
        order("r0", "main", 1, Map.of("/spec/parallelism", 1));
        acceptPatch();
        answer(Verb.LIST, listOf(ownPod("a", "n1"), ownPod("b", "n1")));
        order("r0", "main", 3, Map.of("/spec/parallelism", 3));
        assertThat(acceptPatch()).isEmpty();

        see(ResourceType.POD, terminating(ownPod("b", "n1")));
        assertThat(acceptPatch()).isEqualTo(yaml("parallelism: 2"));
    }

    @Test
    void aCopyThatHasShrunkDoesNotGrowWhileTheWatchLacksAPod() {
        startJob();
        order("r0", "main", 1, Map.of("/spec/parallelism", 1));
        acceptPatch();
        see(ResourceType.POD, ownPod("a", "n1"));
        order("r0", "main", 3, Map.of("/spec/parallelism", 3));
        assertThat(acceptPatch()).isEmpty();
        answer(Verb.LIST, listOf(ownPod("a", "n1"), terminating(ownPod("b", "n1"))));
        assertThat(calls()).isEmpty();

        pass(Duration.ofSeconds(5));
        answer(Verb.LIST, listOf(ownPod("a", "n1")));
        assertThat(acceptPatch()).isEqualTo(yaml("parallelism: 3"));
    }

    @Test
    void gatesAreLiftedUpToTheLimitOnTheCopyEvenIfNoReplyComes() {
        startCluster(1);
        see(ResourceType.POD, gated("b", ""));
        Request first = answer(Verb.PATCH, NO_ANSWER);
        assertThat(first.body()).isEqualTo(yaml("{metadata: {uid: b-uid}, spec: {schedulingGates: [{name: other}]}}"));

        see(ResourceType.POD, gated("a", ""));
        pass(Duration.ofSeconds(5));
        Call retry = calls().get(0);
        assertThat(answer(retry, new Reply.Ok(Json.object()))).isEqualTo(first);
        assertThat(calls()).isEmpty();
        assertThat(report().size().podSets()).containsEntry("w", new PodCounts(1, 2, 1, 0));
        assertThat(report().note()).doesNotContain("gates");
    }

    @Test
    void theHostsOfOneReplicaAreReleasedTogetherAndTheAutoscalersFieldsStay() {
        startCluster(0);
        Map.of("a", "first", "b", "second", "c", "first", "d", "second")
                .forEach((pod, replica) -> see(ResourceType.POD, gated(pod, replica)));
        assertThat(calls()).isEmpty();

        order("r0", "w", 2, Map.of("/spec/workerGroupSpecs/0/maxReplicas", 7, "/spec/workerGroupSpecs/0/replicas", 1));
        assertThat(acceptPatch().at("/workerGroupSpecs/0").<ObjectNode>require().without("template"))
                .isEqualTo(
                        yaml("{groupName: w, replicas: 2, maxReplicas: 7, scaleStrategy: {workersToDelete: [old]}}"));
        assertThat(Stream.generate(() -> answer(Verb.PATCH, new Reply.Ok(Json.object()))
                                .key()
                                .name())
                        .limit(2))
                .containsExactly("a", "c");
        assertThat(calls()).isEmpty();
    }

    private void startJob() {
        start(JOB, prepared(), Map.of("main", 3));
    }

    private void startCluster(int limit) {
        var job = yaml("""
                metadata: {name: train, namespace: ml}
                spec:
                  enableInTreeAutoscaling: true
                  headGroupSpec: {template: {spec: {containers: [{name: head}]}}}
                  workerGroupSpecs: [{groupName: w, replicas: 2, scaleStrategy: {workersToDelete: [old]}, template: {spec: {containers: [{name: worker}]}}}]
                """);
        start(
                RAY,
                Copies.prepare(RAY, job, RAY.findTemplates(job, ReferencedObjects.NONE), Map.of()),
                Map.of("w", limit));
    }

    private void start(JobKind kind, ObjectNode prepared, Map<String, Integer> limits) {
        new SizeOrder("r0", limits, Map.of(), "").noteOn(prepared);
        copy = running(kind, prepared);
        answer(Verb.LIST, listOf());
    }

    /** The order goes through the wire, as the manager's would. */
    private void order(String revision, String podSet, int limit, Map<String, Integer> fields) {
        Map<String, JsonNode> values = new HashMap<>();
        fields.forEach((path, value) -> values.put(path, Json.number(value)));
        core.obey(Wire.decode(Wire.encode(new Message.Amend(
                ATTEMPT, Json.object(), new SizeOrder(revision, Map.of(podSet, limit), values, "")))));
    }

    /** Returns the spec of the patch. */
    private JsonNode acceptPatch() {
        Call call = expect(Verb.PATCH);
        ObjectNode patch = call.request().body();
        copy = changed(copy, "{}");
        Stream.of("/spec", "/metadata/annotations")
                .forEach(part -> patch.at(part).forEachEntry(copy.withObject(part)::set));
        answer(call, new Reply.Ok(copy));
        return patch.path("spec").deepCopy();
    }

    private ObjectNode gated(String name, String replica) {
        ObjectNode pod = changed(
                inPodSet("w", ownPod(name, "")),
                "spec: {schedulingGates: [{name: other}, {name: %s}]}".formatted(GatedPod.GATE));
        pod.withObject("/metadata/labels").put("ray.io/worker-group-replica-name", replica);
        return pod;
    }
}
