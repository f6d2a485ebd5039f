package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static fairlead.e2e.scenarios.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.OwnSandbox;
import fairlead.e2e.cluster.Credentials;
import fairlead.e2e.cluster.SimulatedNode;
import fairlead.e2e.sandbox.Sandbox;
import fairlead.e2e.sandbox.SandboxWorker;
import fairlead.e2e.sandbox.WorkerSpec;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A worker that goes on running its jobs while the hub cannot reach it. */
@OwnSandbox(configuration = "multiKueue: {workerLostTimeout: 5s}")
class LostWorkerIT extends Scenario {
    @Test
    void eachJobFollowsItsPolicyAndTheOldCopiesStopWhenTheWorkerReturns(Sandbox sandbox) {
        SandboxWorker far = addWorker(
                sandbox, WorkerSpec.of("far", SimulatedNode.named("node-1")).withoutAgent());
        Credentials good = far.controlPlane().serviceAccount(Sandbox.NAMESPACE, "fairlead-hub");
        tenant.open(10, "far", "worker1");
        Submitted moving = tenant.submit(job("moving"));
        Submitted staying = tenant.submit(job("staying")
                .with(job -> job.getMetadata().setAnnotations(Map.of(Names.ON_WORKER_LOST_ANNOTATION, "Wait"))));
        assertThat(moving.awaitRunning().getMetadata().getAnnotations()).containsEntry(Names.CLUSTER_ANNOTATION, "far");
        staying.awaitRunning();

        putSecret("far-secret", new Credentials(good.cluster(), good.server(), good.caPem(), "expired").kubeconfig());

        var second = moving.awaitRunning(2).getMetadata();
        assertThat(second.getAnnotations()).containsEntry(Names.CLUSTER_ANNOTATION, "worker1");
        assertThat(second.getLabels()).containsEntry(Names.ATTEMPT_LABEL, "2");
        assertThat(Conditions.of(moving.workload().path("status")).message("Evicted"))
                .contains("CredentialsRejected");
        assertThat(staying.cluster()).isEqualTo("far");

        fleet.hub().kubectl("patch", "workercluster", "far", "--type=merge", "-p", "{\"spec\":{\"givenUp\":true}}");
        staying.awaitRunning(2);
        assertThat(tenant.jobsOn(far)).hasSize(2);

        putSecret("far-secret", good.kubeconfig());

        eventually(() -> assertThat(tenant.jobsOn(far)).isEmpty());
        moving.complete(2);
        staying.complete(2);
        eventually(() -> assertThat(workerStatus("far").has("lostAttempts")).isFalse());
    }
}
