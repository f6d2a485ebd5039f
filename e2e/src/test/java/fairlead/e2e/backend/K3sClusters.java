package fairlead.e2e.backend;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.programs.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.Network;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A k3s container for each cluster, on one Docker network. Testcontainers removes them however this JVM ends. */
final class K3sClusters implements Clusters {
    private static final String IMAGE = "rancher/k3s:v%s-k3s1".formatted(Release.KUBERNETES);

    private final Workspace workspace;
    private final Host host;
    private final Network network = Network.newNetwork();
    private final Map<String, K3sContainer> containers = new ConcurrentHashMap<>();

    K3sClusters(Workspace workspace, Host host) {
        this.workspace = workspace;
        this.host = host;
    }

    @Override
    public void prepare() {
        Docker.require(host, workspace.processes());
    }

    @Override
    public void create(String name, List<Path> images, Path kubeconfig) {
        var k3s = new K3sContainer(DockerImageName.parse(IMAGE));
        k3s.withNetwork(network)
                .withStartupTimeout(Duration.ofMinutes(5))
                // A metrics server that is not up yet fails API discovery, and with it the deletion of namespaces.
                .withCommand("server", "--disable=traefik,servicelb,metrics-server", "--tls-san=" + k3s.getHost());
        containers.put(name, k3s);
        k3s.start();
        images.forEach(image -> load(k3s, image));
        Disk.write(kubeconfig, k3s.getKubeConfigYaml());
    }

    @Override
    public void close() {
        try (network) {
            containers.forEach((name, k3s) -> {
                try (k3s) {
                    Disk.write(workspace.logs().resolve(name + "-k3s.log"), k3s.getLogs());
                }
            });
        }
    }

    private static void load(K3sContainer k3s, Path image) {
        String inside = "/tmp/" + image.getFileName();
        k3s.copyFileToContainer(MountableFile.forHostPath(image), inside);
        try {
            ExecResult result = k3s.execInContainer(
                    "ctr", "--address=/run/k3s/containerd/containerd.sock", "-n=k8s.io", "images", "import", inside);
            new CommandResult(
                            "ctr images import " + inside, result.getExitCode(), result.getStdout(), result.getStderr())
                    .orThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("Loading %s was interrupted.".formatted(image), e);
        }
    }
}
