package fairlead.e2e.scenarios.dispatch;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.sandbox.fleet.Sandbox;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Deleting what jobs depend on: their queue, or their namespace. */
class DeletionsIT extends Scenario {
    private static final List<String> IN_USE =
            List.of("clusterqueues", "resourceflavors", "admissionchecks", "topologies");

    @Test
    void aClusterQueueAndWhatItNamesGoOnlyOnceItsJobHasEnded() {
        tenant.createAll(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: NAME}, spec: {levels: [{nodeLabel: example.com/rack}]}}");
        tenant.createNamespace(worker1);
        tenant.createQueue(10, "{topologyName: NAME, nodeLabels: {kubernetes.io/arch: amd64}}", "worker1");
        SubmittedJob running = tenant.submit(job("running"));
        running.awaitRunning();

        tenant.kubectl("delete", String.join(",", IN_USE), tenant.name, "--wait=false");

        eventually(() -> assertThat(Conditions.of(tenant.clusterQueueStatus()).reason("Active"))
                .isEqualTo("Terminating"));
        tenant.submit(job("late")).awaitWaiting("Misconfigured", "is being deleted");
        eventually(() -> assertThat(
                        fleet.hub().kubectl("get", "events", "--namespace=default", "--field-selector=reason=InUse"))
                .contains("The deletion of ResourceFlavor %s waits, because ClusterQueue %s names it"
                        .formatted(tenant.name, tenant.name)));
        assertThat(remaining()).isEqualTo(IN_USE);

        running.complete(1);

        eventually(() -> assertThat(remaining()).isEmpty());
    }

    @Test
    @Tag("slow")
    void nothingStartsFromANamespaceThatIsBeingDeleted(Sandbox sandbox) {
        tenant.open(1, "worker1");
        tenant.submit(job("running")).awaitRunning();
        IntStream.range(0, 40).forEach(number -> tenant.submit(job("waiting-" + number)));
        eventually(() -> assertThat(tenant.workloads()).hasSize(41));
        Instant deleted = Instant.now();

        fleet.hub().kubectl("delete", "namespace", tenant.name, "--wait=false");

        eventually(() -> assertThat(tenant.workloads()).isEmpty());
        eventually(() -> assertThat(tenant.jobsOn(fleet.hub())).isEmpty());
        assertThat(podsEverCreated()).isEqualTo(1);
        assertThat(sandbox.hub().audit().since(deleted))
                .noneMatch(write -> write.namespace().equals(tenant.name)
                        && write.verb().equals("create")
                        && write.resource().equals("workloads"));
    }

    private List<String> remaining() {
        return IN_USE.stream()
                .filter(plural -> !Tenant.read(fleet.hub(), Tenant.KUEUE + "/" + plural + "/" + tenant.name)
                        .isEmpty())
                .toList();
    }
}
