package fairlead.e2e.scenarios.placement;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.KindExample;
import fairlead.e2e.fixtures.KindScenario;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.QueuedJob;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Heavy;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.kubelet.SimulatedNode;
import fairlead.sandbox.operators.SimulatedKind;
import fairlead.sandbox.programs.Release;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A worker with Kubernetes 1.30, an older CRD, and at last the role of an earlier Fairlead. */
@Tag("slow")
class OlderWorkerIT extends KindScenario {
    private SandboxWorker old;

    @Test
    @Heavy
    void itRunsWhatItCanAndIsPassedOverForWhatItWouldDrop() {
        old = addWorker(
                sandbox,
                WorkerSpec.of("old", SimulatedNode.named("node-1"))
                        .running(Release.OLDER_KUBERNETES)
                        .withoutAgent());
        old.apply(SimulatedKind.PYTORCH_JOB.crd());
        old.apply(SimulatedKind.PADDLE_JOB
                .crd()
                .replace(
                        "spec: {type: object, x-kubernetes-preserve-unknown-fields: true}",
                        "spec: {type: object, properties: {paddleReplicaSpecs: KEPT, runPolicy: KEPT}}"
                                .replace("KEPT", "{type: object, x-kubernetes-preserve-unknown-fields: true}")));
        eventually(() -> assertThat(Json.text(workerStatus("old").path("kubernetesVersion")))
                .startsWith("v1.30"));
        tenant.createNamespace(old);
        openQueueTo("old");

        plainJobsEndOnTheHub();
        jobsWithNewerFieldsGoElsewhere();
        anAgentThatMayNotPatchLeavesNoFinalizer();
    }

    private void plainJobsEndOnTheHub() {
        SubmittedJob good = tenant.submit(job("good").brief());
        SubmittedJob bad = tenant.submit(job("bad").failing());

        good.awaitEnd("Complete");
        bad.awaitEnd("Failed");
        eventually(() -> assertThat(bad.conditions().reason("Finished")).isEqualTo("Failed"));
    }

    private void jobsWithNewerFieldsGoElsewhere() {
        long pods = podsEverCreated(sandbox);
        Map<String, QueuedJob> byField = Map.of(
                "spec.template.spec.resources",
                submit(plainJob("pod-level").withInPods("/spec/resources", "{requests: {cpu: 2}}")),
                "spec.template.spec.hostUsers",
                submit(plainJob("own-users").withInPods("/spec/hostUsers", "false")),
                "spec.successPolicy",
                submit(plainJob("leader")
                        .with("/spec/completions", "1")
                        .with("/spec/completionMode", "Indexed")
                        .with("/spec/successPolicy", "{rules: [{succeededIndexes: '0'}]}")),
                "spec.pytorchReplicaSpecs.Worker.template.spec.hostUsers",
                submit(KindExample.PYTORCH.manifest().withInPods("/spec/hostUsers", "false")),
                "spec.elasticPolicy",
                submit(KindExample.PADDLE.manifest().with("/spec/elasticPolicy", "{maxRestarts: 3}")));

        byField.forEach((field, job) -> job.awaitEvent("RejectedByWorker", field));
        assertThat(podsEverCreated(sandbox)).isEqualTo(pods);

        redirectQueueTo("worker1");
        byField.values().forEach(job -> {
            job.awaitCondition("Finished");
            assertThat(job.conditions().reason("Finished")).isEqualTo("Succeeded");
            assertThat(job.cluster()).isEqualTo("worker1");
        });
        assertThat(podsOn(old)).hasSize((int) pods);
        redirectQueueTo("old");
    }

    private void anAgentThatMayNotPatchLeavesNoFinalizer() {
        old.client().rbac().clusterRoles().withName("fairlead-agent").edit(role -> {
            role.getRules().forEach(rule -> rule.getVerbs().removeIf("patch"::equals));
            role.getRules().removeIf(rule -> rule.getVerbs().isEmpty());
            return role;
        });
        old.agent().start();
        old.agent().awaitReady();

        SubmittedJob job = tenant.submit(job("unguarded").notKept());
        job.awaitRunning();
        assertThat(job.on(old).getMetadata().getFinalizers()).isEmpty();
        job.complete(1);

        eventually(job::assertNowhere);
        eventually(() -> assertThat(Conditions.of(workerStatus("old")).message("ResultsUnguarded"))
                .contains("may not patch jobs.batch"));
    }

    private static Manifest plainJob(String name) {
        return new Manifest(Json.tree(job(name).brief().build()));
    }
}
