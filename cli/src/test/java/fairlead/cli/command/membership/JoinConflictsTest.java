package fairlead.cli.command.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.cli.client.HubInfo;
import fairlead.cli.client.Manifest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JoinConflictsTest {
    private static final HubInfo HUB = new HubInfo("fairlead-system", "ours", "wss://hub", "");
    private static final Membership EAST = new Membership(HUB, "east");

    private final JoinConflicts conflicts = new JoinConflicts(EAST, "east-id");

    @Test
    void aJoinThatBrokeOffIsKnownByItsLabelBeforeTheClusterHasEverConnected() {
        assertThatCode(() -> conflicts.checkFleet(
                        List.of(joined(EAST.workerCluster(), "east-id").object())))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> conflicts.checkFleet(
                        List.of(joined(EAST.workerCluster(), "west-id").object())))
                .hasMessageContaining("taken by another cluster");
    }

    @Test
    void aSecretOnTheHubThatIsNotThisClustersIsNeverOverwritten() {
        Manifest secret = EAST.kubeconfigSecret();

        assertThatThrownBy(() -> conflicts.checkOnHub(secret, secret.type().newObject(secret.key())))
                .hasMessageContaining("secret/east-kubeconfig");
        assertThatThrownBy(() ->
                        conflicts.checkOnHub(secret, joined(secret, "west-id").object()))
                .hasMessageContaining("did not make it for this cluster");
    }

    @Test
    void aWorkerOfAnotherHubIsRefused() {
        Manifest deployment = AgentManifests.bundled().deployment();
        Manifest theirs = deployment.labelled(Map.of(Membership.JOINED_BY, "theirs", Membership.JOINED_AS, "east"));

        assertThatThrownBy(() -> conflicts.checkOnWorker(deployment, theirs.object()))
                .hasMessageContaining("has joined another hub as east");
    }

    @Test
    void aChartsObjectsWillDoUnlessTheyLeaveTheHubsAccountOut() {
        Manifest wanted = binding(true);

        assertThatCode(() -> conflicts.checkOnWorker(binding(false), wanted.object()))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> conflicts.checkOnWorker(wanted, binding(false).object()))
                .hasMessageContaining("hubAccount=true");
    }

    @Test
    void aChartsRoleMustLetTheHubRenewItsToken() {
        Manifest role = AgentManifests.bundled().access(true).stream()
                .filter(manifest -> manifest.toString().equals("role/fairlead-hub"))
                .findFirst()
                .orElseThrow();
        var older = role.object().deepCopy();
        older.withArray("/rules").removeIf(rule -> rule.toString().contains("serviceaccounts/token"));

        assertThatCode(() -> conflicts.checkOnWorker(role, role.object())).doesNotThrowAnyException();
        assertThatThrownBy(() -> conflicts.checkOnWorker(role, older))
                .hasMessageContainingAll("role/fairlead-hub", "renew its token", "Upgrade the agent's chart");
    }

    @Test
    void noTokenIsBoundToASecretThatLeaveWouldNotDelete() {
        Manifest binding = EAST.tokenBinding();

        assertThatCode(() -> conflicts.checkOnWorker(binding, binding.object())).doesNotThrowAnyException();
        assertThatThrownBy(() -> conflicts.checkOnWorker(binding, binding.type().newObject(binding.key())))
                .hasMessageContaining("could not revoke");
    }

    @Test
    void aWorkerThatOnlyDialsInGrantsTheHubNothing() {
        assertThat(AgentManifests.bundled().access(false))
                .isNotEmpty()
                .noneMatch(manifest -> manifest.object().toString().contains(Membership.HUB_ACCOUNT));
    }

    private static Manifest joined(Manifest manifest, String clusterId) {
        return manifest.labelled(Map.of(Membership.CLUSTER_ID, clusterId));
    }

    private static Manifest binding(boolean forHubToo) {
        return AgentManifests.bundled().access(forHubToo).stream()
                .filter(manifest -> manifest.type().kind().equals("ClusterRoleBinding"))
                .findFirst()
                .orElseThrow();
    }
}
