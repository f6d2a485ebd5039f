package fairlead.e2e.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that kind is given. Scripts stand in for kind and docker. */
@Tag("harness")
class KindClustersTest {
    private final Build build = new Build(Path.of("..").toAbsolutePath().normalize());

    @TempDir
    Path directory;

    private Workspace workspace;
    private Host host;

    @BeforeEach
    void open() {
        workspace = Workspace.open(directory, progress -> {});
        host = new Host(
                "linux", "amd64", Map.of("PATH", directory.resolve("bin").toString()));
    }

    @AfterEach
    void close() {
        workspace.close();
    }

    @Test
    void everyCommandNamesAClusterOfThisRunAndItsOwnKubeconfig() {
        standIn("docker", "true");
        standIn("kind", "true");

        try (var clusters = new KindClusters(build, workspace, host)) {
            clusters.prepare();
            clusters.create("hub", List.of(Path.of("manager.tar")), directory.resolve("hub.kubeconfig"));
        }

        assertThat(calls())
                .containsExactly(
                        "create cluster --config=%s --kubeconfig=DIR/hub.kubeconfig --retain --name=fairlead-hub-RUN"
                                .formatted(build.file("kind-configs/hub.yaml")),
                        "load image-archive manager.tar --name=fairlead-hub-RUN",
                        "export logs DIR/logs/hub --name=fairlead-hub-RUN",
                        "delete cluster --kubeconfig=DIR/hub.kubeconfig --name=fairlead-hub-RUN");
    }

    @Test
    void aClusterThatFailsToStartLeavesItsLogsAndIsDeleted() {
        standIn("kind", "[ $1 = delete ] || { echo no room for a node >&2; exit 1; }");

        try (var clusters = new KindClusters(build, workspace, host)) {
            assertThatThrownBy(() -> clusters.create("worker1", List.of(), directory.resolve("worker1.kubeconfig")))
                    .hasMessageContaining("no room for a node");
        }

        assertThat(calls()).extracting(call -> call.split(" ", 2)[0]).containsExactly("create", "export", "delete");
    }

    @Test
    void whatIsMissingIsNamed() {
        Clusters kind = new KindClusters(build, workspace, host);
        Clusters k3s = new K3sClusters(workspace, host);
        assertThatThrownBy(kind::prepare).hasMessageStartingWith("There is no docker on the PATH.");

        standIn("docker", "echo the daemon is down >&2; exit 1");
        assertThatThrownBy(kind::prepare).hasMessageStartingWith("No Docker engine answers: the daemon is down");
        assertThatThrownBy(k3s::prepare).hasMessageStartingWith("No Docker engine answers: the daemon is down");

        standIn("docker", "true");
        assertThatThrownBy(kind::prepare).hasMessageStartingWith("There is no kind on the PATH.");
    }

    private void standIn(String program, String script) {
        Path file = Disk.write(
                directory.resolve("bin/" + program), "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
    }

    private List<String> calls() {
        return Disk.read(directory.resolve("bin/kind.calls"))
                .replace(directory.toString(), "DIR")
                .replaceAll("(?m)-\\p{XDigit}{8}$", "-RUN")
                .lines()
                .toList();
    }
}
