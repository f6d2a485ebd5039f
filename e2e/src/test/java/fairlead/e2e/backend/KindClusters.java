package fairlead.e2e.backend;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The clusters of {@code kind-configs/}. Their names are new in each run, so no command can touch another kind cluster.
 */
final class KindClusters implements Clusters {
    private final Build build;
    private final Workspace workspace;
    private final Host host;
    private final String run = UUID.randomUUID().toString().substring(0, 8);
    private final Map<String, Path> kubeconfigs = new ConcurrentHashMap<>();

    KindClusters(Build build, Workspace workspace, Host host) {
        this.build = build;
        this.workspace = workspace;
        this.host = host;
    }

    @Override
    public void prepare() {
        Docker.require(host, workspace.processes());
        program();
        Runtime.getRuntime().addShutdownHook(new Thread(this::deleteAll, "kind-shutdown"));
    }

    /**
     * Clusters are created one at a time: the first makes the Docker network and pulls the image that the others need.
     */
    @Override
    public synchronized void create(String name, List<Path> images, Path kubeconfig) {
        kubeconfigs.put(name, kubeconfig);
        Path config = build.file("kind-configs/" + name + ".yaml");
        // Without --retain, kind deletes the nodes of a failed start, and their logs.
        kind(name, "create", "cluster", "--config=" + config, "--kubeconfig=" + kubeconfig, "--retain")
                .orThrow();
        images.forEach(
                image -> kind(name, "load", "image-archive", image.toString()).orThrow());
    }

    @Override
    public void close() {
        try {
            kubeconfigs
                    .keySet()
                    .forEach(name -> kind(
                            name,
                            "export",
                            "logs",
                            workspace.logs().resolve(name).toString()));
        } finally {
            deleteAll();
        }
    }

    private void deleteAll() {
        kubeconfigs.forEach((name, kubeconfig) -> {
            // This command runs outside the workspace, whose processes are all ended by Ctrl-C.
            try {
                Process delete = new ProcessBuilder(command(name, "delete", "cluster", "--kubeconfig=" + kubeconfig))
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                if (delete.onExit().join().exitValue() != 0) {
                    System.err.printf("Run `kind delete cluster --name=%s`.%n", kindName(name));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            kubeconfigs.remove(name);
        });
    }

    private CommandResult kind(String cluster, String... arguments) {
        return workspace.processes().run(Duration.ofMinutes(15), command(cluster, arguments));
    }

    private List<String> command(String cluster, String... arguments) {
        return Stream.of(
                        Stream.of(program().toString()), Stream.of(arguments), Stream.of("--name=" + kindName(cluster)))
                .flatMap(part -> part)
                .toList();
    }

    private String kindName(String cluster) {
        return "fairlead-%s-%s".formatted(cluster, run);
    }

    private Path program() {
        return host.onPath("kind")
                .orElseThrow(() -> new SandboxException(
                        "There is no kind on the PATH. Install 0.31 or later from https://kind.sigs.k8s.io."));
    }
}
