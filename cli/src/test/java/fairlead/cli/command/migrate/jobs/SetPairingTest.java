package fairlead.cli.command.migrate.jobs;

import static fairlead.cli.command.migrate.jobs.HandOverTest.merge;
import static fairlead.cli.command.migrate.jobs.HandOverTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.pods.Gates;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** StatefulSets and LeaderWorkerSets as Kueue stores them. */
class SetPairingTest extends PairingFixture {
    @Test
    void aWaitingLeaderWorkerSetKeepsOneWorkloadAndGetsTheGateWhileItHasNoPods() {
        ObjectNode set = leaderWorkerSet();
        ObjectNode before = set.deepCopy();
        Json.put(set, "/status/replicas", 2);

        applyAll(HAND_OVER::writes);
        assertThat(hub).map(object -> ObjectKey.of(object).name()).containsExactly("model", "model-0-abcde");
        assertThat(set.at("/spec/replicas").asInt()).isZero();
        assertThat(SetGates.unfinished(works().get(0))).isPresent();

        set.remove("status");
        applyAll(HAND_OVER::writes);
        JsonNode template = set.at("/spec/leaderWorkerTemplate/workerTemplate");
        assertThat(Gates.holds(template)).isTrue();
        assertThat(template.at("/metadata/labels").has(Names.QUEUE_LABEL)).isFalse();
        assertThat(set.at("/spec/replicas").asInt()).isEqualTo(2);
        assertThat(Json.text(Meta.controllerOf(hub.get(1)).path("uid"))).isEqualTo("model");

        applyAll(HAND_BACK::writes);
        assertThat(hub).map(Json::canonical).containsExactly(Json.canonical(before));
    }

    @Test
    void aSetBlocksTheMoveIfAnyReplicaRunsOrItWouldLoseItsClaims() {
        ObjectNode set = leaderWorkerSet();
        Json.put(set, "/spec/leaderWorkerTemplate/persistentVolumeClaimRetentionPolicy/whenScaled", "Delete");
        assertThat(fates()).allMatch(Fate.Blocked.class::isInstance);

        Json.remove(set, "/spec/leaderWorkerTemplate/persistentVolumeClaimRetentionPolicy");
        merge(hub.get(2), yaml(ON_EAST));
        assertThat(fates()).anyMatch(Fate.Blocked.class::isInstance);
    }

    @Test
    void aDispatchedStatefulSetHasOnlyItsGatedPodsOnTheHubReplaced() {
        ObjectNode set = statefulSet(ON_EAST);
        ObjectNode copy = add(east, set.toString());
        copy.withObject("/metadata/labels")
                .put(Names.ORIGIN_LABEL, "multikueue")
                .put(Names.PREBUILT_WORKLOAD, "db-abcde");
        JsonNode before = Json.canonical(copy.deepCopy());
        set.remove("status");

        applyAll(HAND_OVER::writes);

        assertThat(fates()).containsExactly(new Fate.Adopted("east", false));
        assertThat(works().get(0).pods()).isEmpty();
        assertThat(Json.canonical(copy).path("spec")).isEqualTo(before.path("spec"));
        assertThat(Gates.holds(set.at("/spec/template"))).isTrue();
        assertThat(set.at("/spec/replicas").asInt()).isEqualTo(2);
        assertThat(ReplicatedKind.STATEFUL_SET.sizeFields(set)).isEmpty();
        assertThat(HandBack.isFairleads(works().get(0))).isFalse();

        applyAll(HAND_BACK::writes);

        assertThat(Json.canonical(copy)).isEqualTo(before);
        assertThat(Json.canonical(set).path("spec")).isEqualTo(before.path("spec"));
        assertThat(Meta.controllerOf(hub.get(1)).isMissingNode()).isTrue();
    }

    @Test
    void aStatefulSetOnTheHubRollsNothingOutUntilItsControllerHasSeenItsPodsRelabelled() {
        ObjectNode set = statefulSet(ON_HUB);
        JsonNode before = Json.canonical(set.deepCopy()).path("spec");

        for (boolean gated : List.of(true, false)) {
            Function<KueueJob, List<Write>> plan = gated ? HAND_OVER::writes : HAND_BACK::writes;
            String revision = gated ? "gated" : "first";
            applyAll(plan);
            assertThat(Gates.holds(set.at("/spec/template"))).isNotEqualTo(gated);

            observe(set, "{}");
            applyAll(plan);
            assertThat(Gates.holds(set.at("/spec/template"))).isEqualTo(gated);

            observe(set, "{updateRevision: %s, updatedReplicas: 0, currentReplicas: 2}".formatted(revision));
            applyAll(plan);
            assertThat(works().get(0).pods()).hasSize(2).map(Meta::of).allSatisfy(pod -> {
                assertThat(pod.labels()).containsEntry(ReplicatedKind.REVISION_LABEL, revision);
                assertThat(pod.labels().containsKey(Names.WORKLOAD_UID_LABEL)).isEqualTo(gated);
            });
            assertThat(Json.text(set.at("/spec/updateStrategy/type"))).isEqualTo("OnDelete");
            assertThat(SetGates.unfinished(works().get(0))).isPresent();

            observe(set, "{updatedReplicas: 2, currentReplicas: 0}");
            applyAll(plan);
            assertThat(SetGates.unfinished(works().get(0))).isEmpty();
            assertThat(Json.canonical(set).at("/spec/updateStrategy")).isEqualTo(before.path("updateStrategy"));
            assertThat(ReplicatedKind.STATEFUL_SET.sizeFields(set)).isNotEmpty();
            merge(set, yaml("status: {currentRevision: %s}".formatted(revision)));
            assertThat(fates()).containsExactly(new Fate.Adopted(Fate.HUB, false));
        }
        assertThat(Json.canonical(set).path("spec")).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spec: {replicas: 3}",
                "spec: {updateStrategy: {rollingUpdate: {partition: 1}}}",
                "status: {updateRevision: next}"
            })
    void aStatefulSetOnTheHubBlocksTheMoveIfPodsCouldStartWithoutQuota(String edit) {
        merge(statefulSet(ON_HUB), yaml(edit));

        assertThat(fates()).singleElement().isInstanceOf(Fate.Blocked.class);
    }

    private ObjectNode statefulSet(String status) {
        ObjectNode set = add(hub, """
                apiVersion: apps/v1
                kind: StatefulSet
                metadata: {name: db, generation: 1, labels: {kueue.x-k8s.io/queue-name: batch}}
                spec:
                  replicas: 2
                  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}
                  template:
                    metadata: {annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}
                    spec: {containers: [{name: main}]}
                status: {observedGeneration: 1, currentRevision: first, updateRevision: first}
                """);
        workload("db-abcde", "{kind: StatefulSet, uid: db}", status);
        List.of("db-0", "db-1").forEach(name -> add(hub, """
                apiVersion: v1
                kind: Pod
                metadata:
                  name: %s
                  labels: {controller-revision-hash: first}
                  annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}
                  ownerReferences: [{kind: StatefulSet, name: db, controller: true}]
                """.formatted(name)));
        return set;
    }

    /** The set's controller catches up with its spec. */
    private static void observe(ObjectNode set, String status) {
        merge(set, yaml("status: " + status));
        Json.put(set, "/status/observedGeneration", Meta.of(set).generation());
    }

    private ObjectNode leaderWorkerSet() {
        ObjectNode set = add(hub, """
                apiVersion: leaderworkerset.x-k8s.io/v1
                kind: LeaderWorkerSet
                metadata: {name: model, labels: {kueue.x-k8s.io/queue-name: batch}}
                spec:
                  replicas: 2
                  leaderWorkerTemplate:
                    workerTemplate:
                      metadata:
                        labels: {kueue.x-k8s.io/queue-name: batch}
                        annotations:
                          kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset
                          kueue.x-k8s.io/pod-group-serving: 'true'
                      spec: {containers: [{name: main}]}
                """);
        List.of("model-0-abcde", "model-1-abcde")
                .forEach(name -> workload(name, "{kind: LeaderWorkerSet, uid: model}", "{}"));
        add(hub, """
                apiVersion: v1
                kind: Pod
                metadata:
                  name: model-0
                  labels: {leaderworkerset.sigs.k8s.io/name: model}
                  annotations: {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}
                """);
        return set;
    }
}
