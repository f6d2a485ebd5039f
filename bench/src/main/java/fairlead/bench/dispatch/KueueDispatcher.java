package fairlead.bench.dispatch;

import fairlead.manager.tls.CertificateAuthority;
import fairlead.manager.tls.TlsIdentity;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.ServerProcess;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * MultiKueue: a Kueue on every cluster, with the concurrency of its release and no rate limit. Each worker's quota is the
 * GPUs that it really has free.
 */
record KueueDispatcher(Path binary, Path manifests, String moreConfiguration) implements Dispatcher {
    private static final String CONFIGURATION = """
            apiVersion: config.kueue.x-k8s.io/v1beta2
            kind: Configuration
            namespace: kube-system
            health: {healthProbeBindAddress: "%s"}
            metrics: {bindAddress: "0"}
            webhook: {host: %s, port: %d, certDir: "%s"}
            internalCertManagement: {enable: false}
            leaderElection: {leaderElect: true, resourceName: kueue, resourceNamespace: kube-system}
            featureGates: {VisibilityOnDemand: false}
            clientConnection: {qps: -1}
            integrations: {frameworks: [batch/job]}
            controller:
              groupKindConcurrency:
                Job.batch: 5
                Workload.kueue.x-k8s.io: 10
                LocalQueue.kueue.x-k8s.io: 5
                ClusterQueue.kueue.x-k8s.io: 5
            """;

    private static final String CLUSTER = """
            apiVersion: kueue.x-k8s.io/v1beta2
            kind: MultiKueueCluster
            metadata: {name: %1$s}
            spec: {clusterSource: {kubeConfig: {locationType: Secret, location: %1$s}}}
            """;

    @Override
    public String name() {
        return "Kueue";
    }

    KueueDispatcher configured(String yaml) {
        return new KueueDispatcher(binary, manifests, yaml);
    }

    @Override
    public List<ServerProcess> start(Testbed testbed) {
        KueueManifests release = KueueManifests.read(testbed.hub(), manifests);
        List<ServerProcess> servers = testbed.clusters().stream()
                .map(cluster -> start(testbed, cluster, release))
                .toList();
        for (Testbed.Member worker : testbed.members()) {
            String name = worker.cluster().name();
            QueueManifests.openOnWorker(worker);
            Path kubeconfig = testbed.newAccount(worker.cluster(), "multikueue");
            testbed.hub()
                    .kubectl(
                            "create",
                            "secret",
                            "generic",
                            name,
                            "--namespace=kube-system",
                            "--from-file=kubeconfig=" + kubeconfig);
            testbed.hub().apply(CLUSTER.formatted(name));
        }
        testbed.hub().kubectl("wait", "--for=condition=Active", "--timeout=2m", "multikueueclusters", "--all");
        QueueManifests.openOnHub(testbed);
        return servers;
    }

    private ServerProcess start(Testbed testbed, ControlPlane cluster, KueueManifests release) {
        Path directory = testbed.scratch(cluster).resolve("kueue");
        CertificateAuthority ca = CertificateAuthority.create(Instant.now());
        TlsIdentity identity = ca.issue(List.of(Ports.LOOPBACK), Instant.now());
        Path certificates = directory.resolve("etc/kueue/metrics/certs");
        Disk.write(certificates.resolve("tls.crt"), identity.certificatePem());
        Disk.write(certificates.resolve("tls.key"), identity.keyPem());
        int port = Ports.free();
        ObjectNode objects =
                release.pointedAt(URI.create("https://" + Ports.LOOPBACK + ":" + port), ca.certificatePem());
        cluster.kubectl("create", "--filename=" + Disk.write(directory.resolve("release.json"), objects.toString()));
        cluster.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crds", "--all");

        String configuration = CONFIGURATION.formatted(Ports.freeAddress(), Ports.LOOPBACK, port, certificates);
        // Kueue reads a certificate from a fixed path under /etc, so it gets an /etc of its own.
        List<String> command = List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount --bind \"$0\" /etc && exec \"$@\"",
                directory.resolve("etc").toString(),
                binary.toString(),
                "--kubeconfig=" + testbed.newAccount(cluster, "kueue"),
                "--config=" + Disk.write(directory.resolve("config.yaml"), configuration + moreConfiguration));
        ServerProcess kueue = testbed.workspace()
                .processes()
                .start(cluster.name() + "-kueue", testbed.workspace().logs(), command, Map.of());
        kueue.await(
                "the webhooks of Kueue on " + cluster.name(),
                () -> cluster.tryKubectl("create", "job", "probe", "--image=none", "--dry-run=server")
                                .exitCode()
                        == 0);
        return kueue;
    }
}
