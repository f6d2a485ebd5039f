package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.chaos.ManagerWrites;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.Proxy;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Workers that go on running their jobs while the hub cannot reach them, or while its two managers change places. */
@OwnSandbox(configuration = "multiKueue: {workerLostTimeout: 5s}", replicated = true)
@Tag("slow")
class LostWorkerIT extends Scenario {
    @Test
    void eitherManagerAnswersTheWebhooks(Sandbox sandbox) {
        tenant.open();
        Proxy service = sandbox.network().webhooks();
        List<Integer> replicas = service.backends();
        afterwards(() -> service.routeTo(replicas));
        assertThat(replicas).hasSize(2);

        for (int replica : replicas) {
            service.routeTo(List.of(replica));
            // The API server may first try a connection that has just been closed.
            eventually(() -> assertThatCode(() -> assertThat(fleet.hub()
                                    .client()
                                    .resource(job("probe").build())
                                    .inNamespace(tenant.name)
                                    .dryRun()
                                    .create()
                                    .getSpec()
                                    .getSuspend())
                            .isTrue())
                    .doesNotThrowAnyException());
            assertADefaultQueueActsAtOnce(tenant.name + "-" + replica);
        }
    }

    @Test
    void theStandbyTakesOverFromALeaderThatIsCutOffAndKnowsWhatRuns(Sandbox sandbox) {
        tenant.open(1, "worker1", "worker2");
        SubmittedJob steady = tenant.submit(job("steady"));
        String pod = steady.awaitRunning().getMetadata().getUid();
        FairleadProcess old = sandbox.managers().stream()
                .filter(FairleadProcess::leads)
                .findFirst()
                .orElseThrow();
        int terms = ManagerWrites.takeovers(sandbox.hub().audit().writes()).size();
        SubmittedJob next = tenant.submit(job("next").brief());
        next.awaitWaiting("WaitingForQuota", "has 0 unused");
        Proxy link = sandbox.network().toApiServer(old);
        afterwards(sandbox::restore);
        afterwards(link::restore);

        link.blackHole();
        eventually(() -> assertThat(sandbox.managers()).anyMatch(manager -> !manager.equals(old) && manager.leads()));
        link.restore();
        eventually(() -> assertThat(old.isRunning()).isFalse());
        old.start();

        assertThat(steady.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        Instant quotaFreed = Instant.now();
        steady.complete(1);
        next.awaitEnd("Complete");
        assertThat(Stream.of("worker1", "worker2")
                        .flatMap(worker -> sandbox.worker(worker).controlPlane().audit().writes().stream()))
                .filteredOn(write -> write.createdPod() && write.namespace().equals(tenant.name))
                .map(write -> write.time().isAfter(quotaFreed))
                .containsExactlyInAnyOrder(false, true);
        assertThat(ManagerWrites.takeovers(sandbox.hub().audit().writes())).hasSize(terms + 1);
        assertThat(ManagerWrites.withoutLease(sandbox.hub().audit().writes())).isEmpty();
    }

    @Test
    void aWorkerThatAcceptsConnectionsAndNeverAnswersHoldsUpNoOther(Sandbox sandbox) {
        tenant.open(100, "worker1", "worker2");
        sandbox.worker("worker2").agent().stop().join();
        eventually(() -> {
            assertThat(Json.text(workerStatus("worker2").path("link"))).isEqualTo("Kubeconfig");
            assertThat(Conditions.of(workerStatus("worker2")).isTrue("Ready")).isTrue();
        });
        Proxy link = sandbox.network().kubeconfigOf("worker2");
        afterwards(sandbox::restore);
        afterwards(link::restore);

        link.blackHole();
        SubmittedJob stuck = tenant.submit(job("stuck").gpus(8).brief());
        stuck.workloadName();

        assertThat(tenant.submit(job("free").brief()).awaitEnd("Complete").cluster())
                .isEqualTo("worker1");
        assertThat(tenant.jobsOn(worker2)).isEmpty();
        link.restore();
        assertThat(stuck.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        assertThat(podsEverCreated(sandbox)).isEqualTo(2);
    }

    @Test
    void eachJobFollowsItsPolicyAndTheOldCopiesStopWhenTheWorkerReturns(Sandbox sandbox) {
        SandboxWorker far = addWorker(
                sandbox, WorkerSpec.of("far", SimulatedNode.named("node-1")).withoutAgent());
        Credentials good = far.controlPlane().serviceAccount(Sandbox.NAMESPACE, "fairlead-hub");
        tenant.open(10, "far", "worker1");
        SubmittedJob moving = tenant.submit(job("moving").annotated(Names.ON_WORKER_LOST_ANNOTATION, "Requeue"));
        SubmittedJob staying = tenant.submit(job("staying"));
        assertThat(moving.awaitRunning().getMetadata().getAnnotations()).containsEntry(Names.CLUSTER_ANNOTATION, "far");
        staying.awaitRunning();

        // The worker's certificate is not from this authority, so no request gets through.
        String otherCa = sandbox.hub()
                .serviceAccount(Sandbox.NAMESPACE, "fairlead-manager")
                .caPem();
        putSecret("far-secret", new Credentials(good.cluster(), good.server(), otherCa, good.token()).kubeconfig());

        var second = moving.awaitRunning(2).getMetadata();
        assertThat(second.getAnnotations()).containsEntry(Names.CLUSTER_ANNOTATION, "worker1");
        assertThat(second.getLabels()).containsEntry(Names.ATTEMPT_LABEL, "2");
        assertThat(Conditions.of(moving.workload().path("status")).message("Evicted"))
                .contains("Unreachable");
        awaitRemedy(staying, "far");

        Cli cli = Cli.on(fleet.hub());
        assertThat(cli.run("give-up", "far", "--dry-run")).contains("staying would move");
        assertThat(staying.cluster()).isEqualTo("far");
        assertThat(cli.run("give-up", "far")).contains("staying moves", "workercluster/far given up");
        staying.awaitRunning(2);
        assertThat(tenant.jobsOn(far)).hasSize(2);

        putSecret("far-secret", good.kubeconfig());

        eventually(() -> assertThat(tenant.jobsOn(far)).isEmpty());
        moving.complete(2);
        staying.complete(2);
        eventually(() -> assertThat(workerStatus("far").has("lostAttempts")).isFalse());
    }

    @Test
    void aTokenThatEndsDuringASessionMovesNoJobWhateverItsPolicyAlsoUnderNewManagers(Sandbox sandbox) {
        SandboxWorker expiring = addWorker(
                sandbox,
                WorkerSpec.of("expiring", SimulatedNode.named("node-1")).withoutAgent());
        tenant.open(10, "expiring", "worker1");
        SubmittedJob job = tenant.submit(job("steady").annotated(Names.ON_WORKER_LOST_ANNOTATION, "Requeue"));
        job.awaitRunning();

        // A token ends with its ServiceAccount.
        expiring.kubectl("delete", "serviceaccount", "fairlead-hub", "--namespace=" + Sandbox.NAMESPACE);
        awaitRemedy(job, "expiring");
        assertThat(Conditions.of(workerStatus("expiring")).message("AccessDenied"))
                .contains("Unauthorized");

        sandbox.managers().forEach(manager -> manager.stop().join());
        sandbox.managers().forEach(FairleadProcess::start);
        eventually(() -> assertThat(Conditions.of(job.workload().path("status")).message("WaitingForWorker"))
                .contains("CredentialsRejected"));

        expiring.kubectl("create", "serviceaccount", "fairlead-hub", "--namespace=" + Sandbox.NAMESPACE);
        putSecret(
                "expiring-secret",
                expiring.controlPlane()
                        .serviceAccount(Sandbox.NAMESPACE, "fairlead-hub")
                        .kubeconfig());
        job.complete(1);
        assertThat(podsEverCreated(sandbox)).isEqualTo(1);
    }

    @Test
    void aDeletedClusterKeepsItsJobsUntilItIsGivenUp(Sandbox sandbox) {
        addWorker(
                sandbox, WorkerSpec.of("deleted", SimulatedNode.named("node-1")).withoutAgent());
        tenant.open(10, "deleted", "worker1");
        SubmittedJob job = tenant.submit(job("steady").annotated(Names.ON_WORKER_LOST_ANNOTATION, "Requeue"));
        job.awaitRunning();
        String registration = fleet.hub().kubectl("apply", "view-last-applied", "multikueuecluster/deleted");

        fleet.hub().kubectl("delete", "multikueuecluster/deleted", "workercluster/deleted", "--ignore-not-found");
        awaitRemedy(job, "deleted");
        Cli cli = Cli.on(fleet.hub());
        cli.run("give-up", "deleted");
        job.complete(2);

        assertThat(cli.run("give-up", "deleted", "--undo")).contains("no longer given up");
        fleet.hub().apply(registration);
        eventually(() -> assertThat(tenant.jobsOn(fleet.worker("deleted"))).isEmpty());
    }

    /** The manager writes this message only after 8 seconds, which is longer than the timeout here. */
    private static void awaitRemedy(SubmittedJob job, String cluster) {
        eventually(() -> assertThat(Conditions.of(job.workload().path("status")).message("WaitingForWorker"))
                .contains("fairlead give-up " + cluster));
        assertThat(Conditions.of(job.workload().path("status")).has("Evicted")).isFalse();
    }

    private void assertADefaultQueueActsAtOnce(String namespace) {
        tenant.apply("""
                apiVersion: v1
                kind: Namespace
                metadata: {name: %1$s}
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: LocalQueue
                metadata: {name: default, namespace: %1$s}
                spec: {clusterQueue: missing}
                ---
                apiVersion: batch/v1
                kind: Job
                metadata: {name: plain, namespace: %1$s}
                spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}}
                """.formatted(namespace));
        afterwards(() -> fleet.hub().kubectl("delete", "job", "plain", "--namespace=" + namespace));

        assertThat(SubmittedJob.find(fleet, namespace, "plain")
                        .onHub()
                        .getSpec()
                        .getSuspend())
                .isTrue();
    }
}
