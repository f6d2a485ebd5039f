package fairlead.e2e.scenarios.workers;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Digests;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Launchers;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.Heavy;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How workers are registered and linked, and what is said when they cannot be. */
class LinkIT extends LinkScenario {
    @Test
    @Exclusive
    void kubectlAndTheCliShowLinkNodesAndFreeRoom() {
        eventually(() -> assertThat(
                        fleet.hub().kubectl("get", "workerclusters", "worker1").replaceAll(" +", " "))
                .startsWith(
                        "NAME LINK READY NODES FREE CPU FREE MEMORY FREE GPUS AGE\nworker1 Agent True 4 128 1Ti 16 "));

        assertThat(Launchers.run(
                                "fairlead",
                                "--kubeconfig",
                                fleet.hub().kubeconfig().toString(),
                                "clusters")
                        .orThrow())
                .containsPattern("worker1 +Agent +True +4 +128 +1Ti +16");
    }

    @Test
    @Heavy
    void aKubeconfigAloneIsEnoughAChangeOfItReconnectsAndAnAgentTakesOver(Sandbox sandbox) {
        SandboxWorker worker = addWorker(
                sandbox, WorkerSpec.of("plain", SimulatedNode.named("node-1")).withoutAgent());
        Credentials good = worker.controlPlane().serviceAccount(Sandbox.NAMESPACE, "fairlead-hub");
        tenant.open(10, "plain");
        SubmittedJob job = tenant.submit(job("steady"));
        String pod = job.awaitRunning().getMetadata().getUid();
        assertThat(link("plain")).isEqualTo("Kubeconfig");

        putSecret("plain-secret", new Credentials(good.cluster(), good.server(), good.caPem(), "expired").kubeconfig());
        awaitNotReady("plain", "CredentialsRejected", "Secret fairlead-system/plain-secret");
        assertThat(link("plain")).isEqualTo("None");

        // A manager that followed this kubeconfig would find no trace of the job, and start it a second time.
        putSecret("plain-secret", hubAccount(sandbox, "worker2").kubeconfig());
        awaitNotReady("plain", "ClusterChanged", "another cluster than the one that holds its jobs");

        putSecret("plain-secret", good.kubeconfig());
        awaitReady("plain", "Kubeconfig");
        worker.agent().start();
        awaitReady("plain", "Agent");
        worker.agent().kill();
        awaitReady("plain", "Kubeconfig");

        assertThat(job.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        job.complete(1);
        assertThat(podsEverCreated(sandbox)).isEqualTo(1);
    }

    @Test
    @Heavy
    @Tag("slow")
    void anAgentAloneIsEnoughAndItsTokenWorksForNoOtherCluster(Sandbox sandbox) {
        SandboxWorker worker = addWorker(
                sandbox, WorkerSpec.of("remote", SimulatedNode.named("node-1")).withoutAgent());
        eventually(() -> assertThat(Conditions.of(workerStatus("remote")).isTrue("AgentSecretWritten"))
                .isTrue());
        fleet.hub().kubectl("delete", "multikueuecluster/remote", "workercluster/remote", "--ignore-not-found");
        fleet.hub().apply("""
                apiVersion: fairlead.dev/v1alpha1
                kind: WorkerCluster
                metadata:
                  name: remote
                  annotations: {fairlead.dev/token-sha256: %s}
                """.formatted(Digests.sha256("a-token-of-its-own")));
        awaitNotReady("remote", "NotConnected", "No agent has dialled in");

        editAgentSecret(worker, "worker1");
        worker.agent().start();
        eventually(() -> assertThat(Files.readString(worker.agent().log())).contains("rejects the token"));

        editAgentSecret(worker, "remote");
        awaitReady("remote", "Agent");
        tenant.open(10, "remote");
        tenant.submit(job("far").brief()).awaitEnd("Complete");
        assertThat(fleet.hub().kubectl("get", "workercluster", "remote", "--output=json"))
                .doesNotContain("a-token-of-its-own");
    }

    @Test
    @Exclusive
    void aBadRegistrationSaysWhatIsWrongAndHarmsNothingElse(Sandbox sandbox, @TempDir Path directory) {
        Credentials account = hubAccount(sandbox, "worker1");
        Path trace = directory.resolve("the-plugin-ran");
        register("bad");
        awaitNotReady("bad", "BadKubeConfig", "Secret fairlead-system/bad-secret does not exist");

        Path outside = Disk.write(directory.resolve("kubeconfig"), account.kubeconfig());
        setSource("bad", "{kubeConfig: {locationType: Path, location: '%s'}}".formatted(outside));
        awaitNotReady("bad", "BadKubeConfig", "is not in /etc/multikueue/kubeconfigs");
        setSource("bad", "{clusterProfileRef: {name: bad}}");
        awaitNotReady("bad", "BadClusterProfile", "needs an access provider");
        setSource("bad", "{kubeConfig: {location: bad-secret}}");

        putSecret("bad-secret", "clusters: [unclosed");
        awaitNotReady("bad", "BadKubeConfig", "YAML");

        putSecret("bad-secret", """
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s"}}]
                users: [{name: u, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: touch, args: ["%s"]}}}]
                """.formatted(account.server(), trace));
        awaitNotReady("bad", "BadKubeConfig", "exec");
        assertThat(trace).doesNotExist();

        worker1.kubectl("create", "serviceaccount", "powerless", "--namespace=default");
        putSecret(
                "bad-secret",
                sandbox.worker("worker1")
                        .controlPlane()
                        .serviceAccount("default", "powerless")
                        .kubeconfig());
        awaitNotReady("bad", "PermissionMissing", "list, watch nodes");

        putSecret("bad-secret", account.kubeconfig());
        awaitNotReady("bad", "RegisteredTwice", "bad is the same cluster as worker1");
        eventually(() -> assertThat(Conditions.of(Tenant.read(fleet.hub(), Tenant.KUEUE + "/multikueueclusters/bad")
                                .path("status"))
                        .reason("Active"))
                .isEqualTo("RegisteredTwice"));

        tenant.createNamespace(worker1);
        tenant.createQueue(10, "{}", "bad", "worker1");
        assertThat(tenant.submit(job("fine").brief()).awaitEnd("Complete").cluster())
                .isEqualTo("worker1");
        assertThat(link("worker1")).isEqualTo("Agent");
        assertThat(sandbox.manager().log()).content().doesNotContain(account.token());
    }

    private static Credentials hubAccount(Sandbox sandbox, String worker) {
        return sandbox.worker(worker).controlPlane().serviceAccount(Sandbox.NAMESPACE, "fairlead-hub");
    }

    private void register(String name) {
        fleet.hub().apply("""
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: MultiKueueCluster
                metadata: {name: %s}
                spec: {clusterSource: {kubeConfig: {location: %s-secret}}}
                """.formatted(name, name));
        afterwards(() -> fleet.hub().kubectl("delete", "multikueuecluster", name));
    }

    private static void editAgentSecret(Fleet.Worker worker, String cluster) {
        worker.kubectl(
                "patch",
                "secret",
                "fairlead-agent",
                "--namespace=" + Sandbox.NAMESPACE,
                "-p",
                "{\"stringData\":{\"token\":\"a-token-of-its-own\",\"cluster\":\"%s\"}}".formatted(cluster));
    }
}
