package fairlead.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.e2e.harness.OwnClusters;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.programs.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OwnClusters
@Tag("harness")
class NoProcessLeftIT {
    enum Ending {
        NORMAL_EXIT(0),
        FAILURE(1),
        CTRL_C(128 + 2),
        KILL_9(128 + 9);

        private final int exitCode;

        Ending(int exitCode) {
            this.exitCode = exitCode;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aControlPlaneEndsWithTheJvmThatOwnsIt(Ending ending, @TempDir Path directory) throws Exception {
        Process owner = startOwner(directory);
        try {
            Path scratchNote = directory.resolve("scratch");
            new ServerProcess("the owner", owner, directory.resolve("owner.log"))
                    .await("a control plane", () -> Files.exists(scratchNote));
            Path scratch = Path.of(Disk.read(scratchNote));
            List<ProcessHandle> children = owner.descendants().toList();
            assertThat(children)
                    .map(child -> child.info().command().orElse("").replaceAll(".*/", ""))
                    .contains("etcd", "kube-apiserver");
            assertThat(scratch).isNotEmptyDirectory();

            switch (ending) {
                case NORMAL_EXIT -> owner.getOutputStream().close();
                case FAILURE -> {
                    owner.getOutputStream().write('!');
                    owner.getOutputStream().flush();
                }
                case CTRL_C -> interruptGroupOf(owner);
                case KILL_9 -> owner.toHandle().destroyForcibly();
            }

            assertThat(owner.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(owner.exitValue()).isEqualTo(ending.exitCode);
            await().dontCatchUncaughtExceptions().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
                assertThat(children).noneMatch(NoProcessLeftIT::isRunning);
                assertThat(scratch).doesNotExist();
            });
            assertThat(directory.resolve("logs/doomed-kube-apiserver.log")).isNotEmptyFile();
        } finally {
            owner.destroyForcibly();
        }
    }

    /** In a process group of its own and open to SIGINT, like a command typed at a terminal. */
    private static Process startOwner(Path directory) throws IOException {
        return new ProcessBuilder(
                        "setsid",
                        "env",
                        "--default-signal=INT",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("owner.log").toFile())
                .start();
    }

    private static void interruptGroupOf(Process leader) {
        try (var processes = new Processes(Host.current())) {
            processes
                    .run(Duration.ofSeconds(30), List.of("sh", "-c", "kill -s INT -- -" + leader.pid()))
                    .orThrow();
        }
    }

    /** An orphan that has ended counts as alive until init collects it, but it has no command any more. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    /** Starts a control plane and never closes it. Ends when its input does, and fails if it is sent anything. */
    static final class Owner {
        public static void main(String[] arguments) throws IOException {
            Path directory = Path.of(arguments[0]);
            Workspace workspace = Workspace.open(directory, System.out::println);
            ControlPlane.start(workspace, "doomed", Release.KUBERNETES).client().close();
            Disk.write(
                    directory.resolve("scratch"),
                    workspace.processes().scratch().toString());
            if (System.in.read() != -1) {
                throw new IllegalStateException("asked to fail");
            }
        }

        private Owner() {}
    }
}
