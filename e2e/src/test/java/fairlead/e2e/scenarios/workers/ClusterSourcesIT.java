package fairlead.e2e.scenarios.workers;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Secrets;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker whose credentials come from a file, or from a ClusterProfile and a plugin. */
@OwnSandbox
@Tag("slow")
class ClusterSourcesIT extends LinkScenario {
    private static final String CRD = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: clusterprofiles.multicluster.x-k8s.io}
            spec:
              group: multicluster.x-k8s.io
              scope: Namespaced
              names: {plural: clusterprofiles, kind: ClusterProfile}
              versions:
              - name: v1alpha1
                served: true
                storage: true
                subresources: {status: {}}
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    @TempDir
    static Path home;

    private ControlPlane worker;
    private Credentials account;

    @BeforeAll
    static void configureTheManager(Sandbox sandbox) {
        FairleadProcess manager = sandbox.manager();
        manager.kill();
        Path configuration = Path.of(manager.flag("--config"));
        Disk.write(configuration, Disk.read(configuration) + """
                multiKueue:
                  clusterProfile:
                    accessProviders:
                    - name: corp
                      execConfig:
                        apiVersion: client.authentication.k8s.io/v1
                        command: /bin/sh
                        args: ["%s", configured]
                        env: [{name: REALM, value: corp}]
                        provideClusterInfo: true
                """.formatted(home.resolve("plugin")));
        manager.addFlag(
                "--kubeconfig-dir", Disk.directory(home.resolve("kubeconfigs")).toString());
        sandbox.restore();
    }

    @BeforeEach
    void leaveWorker2ToItsKubeconfig(Sandbox sandbox) {
        worker = sandbox.worker("worker2").controlPlane();
        account = worker.serviceAccount(Sandbox.NAMESPACE, "fairlead-hub");
        worker2.agent().kill();
        awaitReady("worker2", "Kubeconfig");
        tenant.open(10, "worker2");
        afterwards(() -> setSource("worker2", "{kubeConfig: {location: worker2-secret}}"));
    }

    @Test
    void aMountedFileIsFollowedThroughTheKubeletsUpdates(Sandbox sandbox) throws IOException {
        Path file = home.resolve("kubeconfigs/worker2");
        setSource("worker2", "{kubeConfig: {locationType: Path, location: '%s'}}".formatted(file));
        awaitNotReady("worker2", "BadKubeConfig", "File %s does not exist".formatted(file));

        mount("first", account.kubeconfig());
        Files.createSymbolicLink(file, Path.of("..data/worker2"));
        awaitReady("worker2", "Kubeconfig");
        SubmittedJob steady = tenant.submit(job("steady"));
        String pod = steady.awaitRunning().getMetadata().getUid();

        Path trace = home.resolve("the-files-plugin-ran");
        mount("second", account.kubeconfig() + "    exec: {command: touch, args: ['%s']}\n".formatted(trace));
        awaitNotReady("worker2", "BadKubeConfig", "sets exec, which is refused");
        assertThat(trace).doesNotExist();

        mount("third", account.kubeconfig());
        awaitReady("worker2", "Kubeconfig");
        assertThat(steady.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        steady.complete(1);
        assertThat(sandbox.manager().log()).content().doesNotContain(account.token());
    }

    @Test
    void aProfileWhoseCrdComesLaterIsReachedWithTheOperatorsPlugin(Sandbox sandbox) {
        setSource("worker2", "{clusterProfileRef: {name: west}}");
        awaitNotReady("worker2", "BadClusterProfile", "Install that CRD");
        fleet.hub().apply(CRD);
        awaitNotReady("worker2", "BadClusterProfile", "ClusterProfile fairlead-system/west does not exist");
        fleet.hub().apply("""
                apiVersion: multicluster.x-k8s.io/v1alpha1
                kind: ClusterProfile
                metadata: {name: west, namespace: fairlead-system}
                """);
        offer("stranger");
        awaitNotReady(
                "worker2", "BadClusterProfile", "lists stranger in status.accessProviders, and the manager has corp");

        plugin("echo %s >&2; exit 3".formatted(account.token()));
        offer("corp");
        awaitNotReady("worker2", "BadKubeConfig", "of access provider corp ended with code 3");

        pluginGives("stale", "null");
        awaitNotReady("worker2", "CredentialsRejected", "ClusterProfile fairlead-system/west");
        pluginGives(account.token(), soon());
        awaitReady("worker2", "Kubeconfig");
        assertThat(home.resolve("plugin.call"))
                .content()
                .startsWith("configured corp ")
                .contains(account.server(), "\"config\":{\"clusterName\":\"west\"}", "\"interactive\":false")
                .doesNotContain("injected");
        SubmittedJob steady = tenant.submit(job("steady"));
        String pod = steady.awaitRunning().getMetadata().getUid();
        String holder = leaseHolder(worker);
        int used = tokensInUse(worker).size();

        plugin("exit 4");
        awaitKubeconfig("worker2", false, "BadKubeConfig", "ended with code 4");
        awaitReady("worker2", "Kubeconfig");
        pluginGives(worker.serviceAccount(Sandbox.NAMESPACE, "fairlead-hub").token(), soon());
        eventually(() -> assertThat(tokensInUse(worker)).hasSize(used + 1));
        awaitKubeconfig("worker2", true, "Valid", "accepts");
        assertThat(leaseHolder(worker)).isEqualTo(holder).isNotEmpty();
        assertThat(steady.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        steady.complete(1);

        fleet.hub().kubectl("delete", "clusterprofile/west", SYSTEM);
        awaitNotReady("worker2", "BadClusterProfile", "west does not exist");
        assertThat(sandbox.manager().log()).content().doesNotContain("eyJhbGciOi");
    }

    /** Updates the folder as a kubelet does: it writes a new directory, and renames a link to it over {@code ..data}. */
    private static void mount(String version, String kubeconfig) throws IOException {
        Path folder = home.resolve("kubeconfigs");
        Disk.write(Disk.directory(folder.resolve(".." + version)).resolve("worker2"), kubeconfig);
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(".." + version));
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }

    private void offer(String provider) {
        String status = """
                status:
                  accessProviders:
                  - name: %s
                    cluster:
                      server: %s
                      certificate-authority-data: %s
                      extensions:
                      - {name: client.authentication.k8s.io/exec, extension: {clusterName: west}}
                      - {name: clusterprofiles.multicluster.x-k8s.io/exec/additional-args, extension: [injected]}
                      - {name: clusterprofiles.multicluster.x-k8s.io/exec/additional-envs, extension: {REALM: injected}}
                """.formatted(provider, account.server(), Secrets.encode(account.caPem()));
        fleet.hub()
                .kubectl(
                        "patch",
                        "clusterprofile/west",
                        SYSTEM,
                        "--subresource=status",
                        "--type=merge",
                        "--patch=" + Manifest.parse(status));
    }

    private static String soon() {
        return "\"" + Instant.now().plusSeconds(40) + "\"";
    }

    private static void pluginGives(String token, String expiry) {
        plugin("""
                echo "$* $REALM $KUBERNETES_EXEC_INFO" > "$0.next" && mv "$0.next" "$0.call"
                echo '{"status": {"token": "%s", "expirationTimestamp": %s}}'
                """.formatted(token, expiry));
    }

    private static void plugin(String script) {
        Path written = Disk.write(home.resolve("plugin.new"), script);
        assertThat(written.toFile().renameTo(home.resolve("plugin").toFile())).isTrue();
    }
}
