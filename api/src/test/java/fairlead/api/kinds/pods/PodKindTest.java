package fairlead.api.kinds.pods;

import static fairlead.api.Manifests.yaml;
import static fairlead.api.kinds.pods.PodKind.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.copy.JobResults;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class PodKindTest {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

    private final ObjectNode pod = yaml("""
            apiVersion: v1
            kind: Pod
            metadata:
              name: task
              namespace: ml
              labels: {kueue.x-k8s.io/queue-name: batch, app.kubernetes.io/instance: shop, step: one}
              annotations: {note: old}
              ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]
            spec:
              priority: 7
              schedulingGates: [{name: kueue.x-k8s.io/admission}]
              volumes: [{name: kube-api-access-x7k2p, projected: {}}, {name: data, emptyDir: {}}]
              topologySpreadConstraints:
                - {matchLabelKeys: [step], labelSelector: {matchExpressions: [{key: step, operator: In, values: [one]}]}}
              containers:
                - {name: main, image: task, volumeMounts: [{name: kube-api-access-x7k2p}]}
                - {name: side, image: proxy}
            status:
              phase: Pending
              qosClass: BestEffort
              conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]
            """);

    @Test
    void theCopyLacksWhatTheHubAddedAndKeepsTheLabelsThatServicesSelectBy() {
        ObjectNode copy = copy();

        assertThat(copy.path("spec")).isEqualTo(yaml("""
                volumes: [{name: data, emptyDir: {}}]
                topologySpreadConstraints: [{labelSelector: {matchExpressions: [{key: step, operator: In, values: [one]}]}}]
                containers: [{name: main, image: task}, {name: side, image: proxy}]
                """));
        assertThat(Meta.of(copy).labels())
                .containsKeys("app.kubernetes.io/instance", "step", PodNames.MIRRORED_LABEL)
                .doesNotContainKey(Names.QUEUE_LABEL);
    }

    @Test
    void anEditReachesTheCopyAndLeavesWhatTheWorkerHasAddedOrRewritten() {
        ObjectNode copy = copy();
        copy.withObject("/metadata/annotations").put("cni", "10.0.0.1");
        copy.withObject("/spec/containers/0").put("image", "mirror/task");
        assertThat(POD.livePatch(copy, POD.live(pod))).isEmpty();

        pod.withObject("/metadata/annotations").put("ready", "yes").remove("note");
        pod.withObject("/spec/containers/1").put("image", "nop");

        ObjectNode patch = POD.livePatch(copy, POD.live(pod)).orElseThrow();
        assertThat(patch.withObject("/metadata/annotations")
                        .without(PodNames.LIVE_ANNOTATION)
                        .toString())
                .isEqualTo("{\"note\":null,\"ready\":\"yes\"}");
        assertThat(patch.path("spec").findValuesAsString("image")).containsExactly("mirror/task", "nop");
    }

    @Test
    void anOrderCannotChangeTheLabelsByWhichACopyIsKnown() {
        ObjectNode live = POD.live(pod);
        live.withObject("/metadata/labels").put(Names.ORIGIN_LABEL, "another-hub");

        assertThat(POD.livePatch(copy(), live).orElseThrow().at("/metadata/labels"))
                .isEmpty();
    }

    @Test
    void theHubNeverShowsAPodAsUnschedulableOrInAnotherQosClass() {
        ObjectNode shown = POD.mirroredStatus(pod, yaml("""
                phase: Pending
                qosClass: Burstable
                nominatedNodeName: n1
                conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]
                """), NOW);

        assertThat(shown).isEqualTo(pod.path("status"));
    }

    @Test
    void aContainerThatEndedInAnEarlierAttemptComesBackInTwoWrites() {
        pod.withObject("/status").setAll(yaml("containerStatuses: [{name: main, state: {terminated: {exitCode: 1}}}]"));
        ObjectNode running = yaml("{phase: Running, containerStatuses: [{name: main, state: {running: {}}}]}");

        pod.set("status", POD.mirroredStatus(pod, running, NOW));
        assertThat(pod.at("/status/containerStatuses")).isEmpty();
        assertThat(POD.mirroredStatus(pod, running, NOW).path("containerStatuses"))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"09, 143, true", "10, 1, true", "10, 143, false", "11, 1, false"})
    void aFailureInTheSecondOfTheDeletionIsThePodsOwnUnlessSigtermCausedIt(String second, int exitCode, boolean isOwn) {
        ObjectNode pod = Json.object();
        pod.putObject("metadata")
                .put("deletionTimestamp", "2030-01-01T00:00:40Z")
                .put("deletionGracePeriodSeconds", 30);
        pod.putObject("status")
                .put("phase", "Failed")
                .putArray("containerStatuses")
                .addObject()
                .withObject("/state/terminated")
                .put("exitCode", exitCode)
                .put("finishedAt", "2030-01-01T00:00:%sZ".formatted(second));

        assertThat(PodKind.POD.resultHiddenByDeletion(pod).isPresent()).isEqualTo(isOwn);
    }

    @Test
    void anEvictedPodIsPendingAgain() {
        assertThat(POD.idleStatus(pod, NOW)).isEqualTo(pod.path("status"));
        pod.set(
                "status",
                POD.mirroredStatus(
                        pod,
                        yaml("{phase: Running, podIP: 10.0.0.1, conditions: [{type: PodScheduled, status: 'True'}]}"),
                        NOW));

        ObjectNode idle = POD.idleStatus(pod, NOW);

        assertThat(idle.propertyNames()).containsExactlyInAnyOrder("phase", "qosClass", "conditions");
        assertThat(Conditions.of(idle).reason("PodScheduled")).isEqualTo("SchedulingGated");
    }

    @ParameterizedTest
    @CsvSource({"11:59:50, true", "12:00:10, false"})
    void aDeletedPodHasAResultOnlyIfItEndedBeforeItsGracePeriodBegan(String finished, boolean hasResult) {
        pod.withObject("/metadata")
                .put("deletionTimestamp", "2030-01-01T12:00:30Z")
                .put("deletionGracePeriodSeconds", 30);
        pod.set(
                "status",
                yaml("{phase: Failed, containerStatuses: [{state: {terminated: {finishedAt: '2030-01-01T%sZ'}}}]}"
                        .formatted(finished)));

        assertThat(JobResults.result(POD, pod).isPresent()).isEqualTo(hasResult);
    }

    private ObjectNode copy() {
        PodSetInfo nothing = new PodSetInfo(Map.of(), Map.of(), Map.of(), List.of());
        ObjectNode copy = Copies.prepare(POD, pod, POD.templates(pod, ReferencedObjects.NONE), Map.of("main", nothing));
        POD.noteLive(copy, POD.live(pod));
        return copy;
    }
}
