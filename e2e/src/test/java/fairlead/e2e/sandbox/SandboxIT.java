package fairlead.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.SandboxExtension;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.AuditLog.Write;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.kubelet.SimulatedNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SandboxExtension.class)
@Exclusive
@Tag("harness")
class SandboxIT {
    @Test
    void everyDefaultWorkerIsLinkedByItsAgent(Fleet fleet) {
        assertThat(fleet.workers())
                .extracting(worker -> link(fleet, worker.name()))
                .containsExactly("Agent", "Agent");
    }

    @Test
    void theManagerActsUnderItsOwnServiceAccounts(Sandbox sandbox) {
        assertThat(sandbox.hub().audit().writes())
                .filteredOn(write ->
                        write.verb().equals("create") && write.resource().equals("workerclusters"))
                .extracting(Write::user)
                .contains("system:serviceaccount:fairlead-system:fairlead-manager");
        assertThat(sandbox.worker("worker1").controlPlane().audit().writes())
                .filteredOn(write ->
                        write.resource().equals("secrets") && write.name().equals("fairlead-agent"))
                .extracting(Write::user)
                .contains("system:serviceaccount:fairlead-system:fairlead-hub");
    }

    @Test
    void aWorkerCanJoinWithoutAnAgentAndLeaveAgain(Sandbox sandbox) {
        SandboxWorker worker = sandbox.addWorker(
                WorkerSpec.of("visitor", SimulatedNode.named("node-1")).withoutAgent());
        assertThat(link(sandbox, "visitor")).isEqualTo("Kubeconfig");

        sandbox.removeWorker("visitor");

        assertThat(worker.kubeconfig()).doesNotExist();
        assertThatThrownBy(() -> sandbox.worker("visitor")).hasMessageContaining("[worker1, worker2]");
    }

    @Test
    void restoringReplacesAKilledManagerAndResumesAPausedAgent(Sandbox sandbox) {
        FairleadProcess agent = sandbox.worker("worker1").agent();
        Process oldManager = sandbox.manager().started().process();
        Process oldAgent = agent.started().process();
        sandbox.manager().kill();
        agent.pause();

        agent.start();
        sandbox.restore();

        assertThat(oldManager.isAlive()).isFalse();
        assertThat(sandbox.manager().started().process()).isNotSameAs(oldManager);
        assertThat(agent.started().process()).isSameAs(oldAgent);
    }

    private static String link(Fleet fleet, String worker) {
        return fleet.hub().kubectl("get", "workercluster", worker, "--output=jsonpath={.status.link}");
    }
}
