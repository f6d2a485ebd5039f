package fairlead.cli.command.migrate.jobs;

import static fairlead.cli.command.migrate.jobs.HandOverTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Pod groups as Kueue stores them. */
class GroupPairingTest extends PairingFixture {
    @Test
    void aRunningGroupIsAdoptedWithAllItsMembersAndGivenBack() {
        ObjectNode workload = runningGroup();
        Json.put(hub.get(1), "/status/phase", "Succeeded");
        List<JsonNode> before = east.stream().map(Json::canonical).toList();

        applyAll(HAND_OVER::writes);

        assertThat(east).hasSize(2).map(Meta::of).allSatisfy(copy -> {
            assertThat(copy.labels()).containsEntry(Names.POD_SET_LABEL, "main").doesNotContainKey(PodNames.MANAGED);
            assertThat(copy.annotations()).containsEntry(PodNames.MEMBER_KEY_ANNOTATION, "hub-id/" + copy.name());
            assertThat(copy.finalizers()).containsExactly(Names.RESULT_FINALIZER);
        });
        assertThat(hub.get(1).path("status").toString())
                .contains(works().get(0).attempt().id());
        assertThat(Meta.of(workload).owned()).isFalse();
        assertThat(Meta.of(workload).labels()).containsValue(PodGroupKind.uidOf(ObjectKey.of(workload)));

        assertThat(HandBack.isFairleads(works().get(0))).isFalse();
        applyAll(HAND_BACK::writes);
        assertThat(east).map(Json::canonical).isEqualTo(before);
        assertThat(workload.at("/metadata/ownerReferences")).hasSize(2);
    }

    @Test
    void aGroupOnTheHubHasItsStartedMembersMarkedAndIsGivenBack() {
        groupOnHub();
        List<JsonNode> before = hub.stream().skip(1).map(Json::canonical).toList();

        applyAll(HAND_OVER::writes);

        assertThat(fates()).containsExactly(new Fate.Adopted(Fate.HUB, false));
        assertThat(Meta.of(hub.get(1)).labels())
                .containsAllEntriesOf(works().get(0).attempt().labels())
                .containsEntry(Names.POD_SET_LABEL, "main");
        ObjectNode written = PodSetInjection.restore(PodKind.POD, hub.get(1));
        assertThat(written.path("spec").has("nodeSelector")).isFalse();
        assertThat(Meta.of(written).labels()).containsKey(Names.GROUP_NAME);
        assertThat(Json.canonical(hub.get(2))).isEqualTo(before.get(1));

        applyAll(HAND_BACK::writes);

        assertThat(hub.stream().skip(1).map(Json::canonical)).isEqualTo(before);
    }

    @Test
    void aGroupInTopologyDomainsOfTheHubBlocksTheMove() {
        Json.put(
                groupOnHub().at("/status/admission/podSetAssignments/0"),
                "/topologyAssignment/levels",
                List.of("rack"));

        assertThat(fates()).singleElement().isInstanceOf(Fate.Blocked.class);
    }

    @Test
    void aGroupWithAMemberThatFairleadMadeIsNotGivenBack() {
        runningGroup();
        applyAll(HAND_OVER::writes);

        ((ObjectNode) east.get(0).at("/metadata/labels")).remove(Names.PREBUILT_WORKLOAD);

        assertThat(HandBack.isFairleads(works().get(0))).isTrue();
    }

    @Test
    void aGroupThatTheManagerWouldStopBlocksTheMove() {
        runningGroup();
        Json.put(hub.get(1), "/spec/nodeSelector/pool", "spot");
        PodKind.POD.setSuspended(hub.get(1), true);

        assertThat(fates()).singleElement().isInstanceOf(Fate.Blocked.class);
    }

    private ObjectNode runningGroup() {
        ObjectNode workload = workload("team", "{apiVersion: v1, kind: Pod, uid: team-0}", ON_EAST);
        for (String name : List.of("team-0", "team-1")) {
            ObjectNode pod = add(hub, """
                    apiVersion: v1
                    kind: Pod
                    metadata:
                      name: %s
                      finalizers: [kueue.x-k8s.io/managed]
                      labels: {kueue.x-k8s.io/pod-group-name: team, kueue.x-k8s.io/managed: 'true'}
                      annotations: {kueue.x-k8s.io/role-hash: main}
                    spec: {priority: 0, containers: [{name: main}]}
                    """.formatted(name));
            add(east, pod.toString())
                    .withObject("/metadata/labels")
                    .put(Names.ORIGIN_LABEL, "multikueue")
                    .put(Names.PREBUILT_WORKLOAD, "team");
        }
        return workload;
    }

    /** Kueue has started the first member, and not yet the second. */
    private ObjectNode groupOnHub() {
        ObjectNode workload = runningGroup().setAll(yaml(ON_HUB));
        east.clear();
        Json.put(hub.get(1), "/spec/nodeSelector/pool", "standard");
        PodKind.POD.setSuspended(hub.get(2), true);
        return workload;
    }
}
