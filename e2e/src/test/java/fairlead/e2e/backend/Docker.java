package fairlead.e2e.backend;

import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.SandboxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What the two back ends in containers have in common. */
final class Docker {
    private static final String WITHOUT = "Without Docker, use `make test` or `make e2e-pods` on Linux.";

    private Docker() {}

    static void require(Host host, Processes processes) {
        Path docker = host.onPath("docker")
                .orElseThrow(() -> new SandboxException("There is no docker on the PATH. Install Docker. " + WITHOUT));
        CommandResult version = processes.run(
                Duration.ofMinutes(1), List.of(docker.toString(), "version", "--format={{.Server.Version}}"));
        if (version.exitCode() != 0) {
            throw new SandboxException("No Docker engine answers: %s%nStart one, or set DOCKER_HOST. %s"
                    .formatted(version.err().strip(), WITHOUT));
        }
    }
}
