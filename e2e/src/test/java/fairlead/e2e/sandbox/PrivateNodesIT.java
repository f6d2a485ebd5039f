package fairlead.e2e.sandbox;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.PrivateNodes;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.sandbox.kubelet.Autoscaler;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks the {@link PrivateNodes} fixture itself. */
@Tag("harness")
class PrivateNodesIT extends Scenario {
    @Test
    void aTenantsJobsHaveItsOwnNodesAsTheyComeAndGoAndNoOthers() {
        nodes.add("worker1", SimulatedNode.named("a").label("rack", "r1"));
        nodes.add("worker2", SimulatedNode.named("b").label("rack", "r2"));
        nodes.openQueue(100, "worker1", "worker2");

        SubmittedJob first = tenant.submit(job("first").needing("cpu", "8").selecting("rack", "r2"));
        assertThat(first.awaitRunning().getSpec().getNodeName()).isEqualTo(nodes.name("b"));
        nodes.remove("worker1", "a");
        SubmittedJob second = tenant.submit(job("second"));
        second.awaitWaiting("WaitingForCapacity", "cpu");

        nodes.add("worker1", SimulatedNode.named("c"));
        assertThat(second.awaitRunning().getSpec().getNodeName()).isEqualTo(nodes.name("c"));
    }

    @Test
    void aTenantsPoolGrowsForAPodThatToleratesItAndNotForAStranger() {
        tenant.createNamespace(worker2);
        Autoscaler pool = nodes.autoscale("worker2", SimulatedNode.named("pool"), 2);
        tenant.create(worker2, wholeNode("stranger").build());
        eventually(() -> assertThat(podOf("stranger").getStatus().getConditions())
                .anyMatch(condition -> "Unschedulable".equals(condition.getReason())));

        Toleration own = new Toleration("NoSchedule", PrivateNodes.OWNER, "Equal", null, tenant.name);
        tenant.create(
                worker2,
                wholeNode("own")
                        .withPod(pod -> pod.setTolerations(List.of(own)))
                        .build());

        eventually(() -> assertThat(podOf("own").getSpec().getNodeName()).isEqualTo(nodes.name("pool-1")));
        assertThat(pool.nodes()).hasSize(1);
        assertThat(podOf("stranger").getSpec().getNodeName()).isNull();
    }

    private TestJob wholeNode(String name) {
        afterwards(() -> tenant.tryKubectl(worker2, "delete", "job", name).orThrow());
        return job(name).needing("cpu", "8").selecting(PrivateNodes.OWNER, tenant.name);
    }

    private Pod podOf(String job) {
        List<Pod> pods = worker2.client()
                .pods()
                .inNamespace(tenant.name)
                .withLabel("job-name", job)
                .list()
                .getItems();
        assertThat(pods).hasSize(1);
        return pods.get(0);
    }
}
