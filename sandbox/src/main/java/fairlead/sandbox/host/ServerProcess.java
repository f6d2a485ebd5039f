package fairlead.sandbox.host;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** A process that is meant to keep running, and its log. */
public record ServerProcess(String name, Process process, Path log) {
    private static final int LINES_QUOTED = 15;

    /** Waits for a condition, and gives up at once if the process ends. */
    public void await(String what, Callable<Boolean> condition) {
        Wait.until(
                what,
                () -> {
                    requireAlive();
                    return condition.call();
                },
                this::endOfLog);
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw new SandboxException("%s ended with code %d. %s".formatted(name, process.exitValue(), endOfLog()));
        }
    }

    public Duration cpuTime() {
        requireAlive();
        return process.info()
                .totalCpuDuration()
                .orElseThrow(
                        () -> new SandboxException("This system does not tell the CPU time of %s.".formatted(name)));
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    private String endOfLog() {
        List<String> lines = Disk.read(log).lines().toList();
        return "The end of %s:%n%s"
                .formatted(
                        log, String.join("\n", lines.subList(Math.max(0, lines.size() - LINES_QUOTED), lines.size())));
    }
}
