package fairlead.e2e.backend;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.programs.Program;
import fairlead.sandbox.programs.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Clusters of one node each, in Linux namespaces. This JVM must run under {@code e2e/pods/run.sh}. */
final class NamespaceClusters implements Clusters {
    static final String SHELL_IMAGE = "fairlead.test/shell:1";

    private static final List<Program> PROGRAMS = Stream.concat(
                    Program.CONTROL_PLANE.stream(), Stream.of(Program.KUBELET, Program.KUBE_PROXY))
            .toList();

    private final Build build;
    private final Workspace workspace;
    private final List<ServerProcess> nodes = new CopyOnWriteArrayList<>();

    NamespaceClusters(Build build, Workspace workspace) {
        this.build = build;
        this.workspace = workspace;
    }

    @Override
    public void prepare() {
        // Each program is linked separately, since its directory may hold the wrong release of another program.
        for (Program program : PROGRAMS) {
            try {
                Files.createSymbolicLink(
                        bin().resolve(program.fileName()), workspace.programs().find(program, Release.KUBERNETES));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        workspace
                .processes()
                .run(Duration.ofMinutes(1), List.of(script("shell-image.sh"), SHELL_IMAGE, shellImage()))
                .orThrow();
    }

    @Override
    public void create(String name, List<Path> images, Path kubeconfig) {
        List<String> command = new ArrayList<>(List.of(
                script("confine.sh"),
                name,
                script("node.sh"),
                "10.200.0." + (10 + KubeconfigFleet.NAMES.indexOf(name)),
                kubeconfig.toString(),
                workspace.logs().toString(),
                SHELL_IMAGE,
                shellImage()));
        images.forEach(image -> command.add(image.toString()));
        String path = bin() + ":" + System.getenv("PATH");
        ServerProcess node =
                workspace.processes().start(name, workspace.logs(), command, Map.of("PATH", path, "GOGC", "200"));
        nodes.add(node);
        node.await("the node of " + name, () -> Files.exists(kubeconfig));
    }

    @Override
    public void close() {
        nodes.forEach(ServerProcess::kill);
    }

    private Path bin() {
        return Disk.directory(workspace.processes().scratch().resolve("bin"));
    }

    private String script(String name) {
        return build.file("e2e/pods/" + name).toString();
    }

    private String shellImage() {
        return workspace.processes().scratch().resolve("shell.tar").toString();
    }
}
