package fairlead.sandbox.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Starts processes that cannot outlive this JVM, and owns their scratch directory.
 *
 * <p>No Java code runs after {@code kill -9}, so a small shell, the reaper, is told of every process through a pipe.
 * The kernel closes that pipe however the JVM ends, and the reaper then kills whatever was on its last list.
 */
public final class Processes implements AutoCloseable {
    private static final String SHELL = "/bin/sh";

    private static final String REAPER = """
            trap '' HUP INT QUIT TERM
            pids=
            while read -r line; do pids=$line; done
            [ -z "$pids" ] || kill -KILL $pids
            # A process that is dying may still add a file.
            rm -rf "$1" || { sleep 1; rm -rf "$1"; }
            """;

    /** Delays a program's start until the reaper knows its process id. */
    private static final String GATE = "read -r go && exec \"$@\" </dev/null";

    /** Each etcd sets 128 MiB aside, which is more than a container's whole /dev/shm. */
    private static final long TMPFS_BYTES_NEEDED = 1L << 30;

    private final Host host;
    private final Path scratch;
    private final Process reaper;
    private final Thread shutdownHook = new Thread(this::endAll, "sandbox-shutdown");
    private final Set<Process> running = new HashSet<>();
    private boolean closed;

    public Processes(Host host) {
        if (!Files.isExecutable(Path.of(SHELL))) {
            throw host.unsupported("there is no " + SHELL);
        }
        this.host = host;
        try {
            scratch = Files.createTempDirectory(fastestDirectory(), "fairlead-sandbox-");
            reaper = new ProcessBuilder(SHELL, "-c", REAPER, "fairlead-reaper", scratch.toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** A private directory, in memory where possible, that goes when the processes do. */
    public Path scratch() {
        return scratch;
    }

    /** Starts a server. Its output is added to {@code <name>.log}, so a restart keeps what came before. */
    public ServerProcess start(String name, Path logs, List<String> command, Map<String, String> environment) {
        Path log = Disk.directory(logs).resolve(name + ".log");
        ProcessBuilder builder =
                builder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        return new ServerProcess(name, spawn(builder), log);
    }

    /** Runs a command to its end. */
    public CommandResult run(Duration limit, List<String> command) {
        String line = String.join(" ", command);
        Path out = scratch.resolve(UUID.randomUUID() + ".out");
        Path err = scratch.resolve(UUID.randomUUID() + ".err");
        Process process = spawn(builder(command).redirectOutput(out.toFile()).redirectError(err.toFile()));
        try {
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new SandboxException(
                        "`%s` did not end within %d s.%n%s".formatted(line, limit.toSeconds(), Disk.read(err)));
            }
            return new CommandResult(line, process.exitValue(), Disk.read(out), Disk.read(err));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("`%s` was interrupted.".formatted(line), e);
        } finally {
            process.destroyForcibly();
            Disk.delete(out);
            Disk.delete(err);
        }
    }

    /** Sends a signal that Java has no method for, such as STOP. */
    public void signal(ServerProcess server, String signal) {
        String pid = Long.toString(server.process().pid());
        run(Duration.ofSeconds(30), List.of(SHELL, "-c", "kill -s \"$0\" \"$1\"", signal, pid))
                .orThrow();
    }

    @Override
    public void close() {
        endAll();
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException alreadyShuttingDown) {
            // The JVM is shutting down. The hook still runs, and finds nothing left to do.
        }
    }

    private ProcessBuilder builder(List<String> command) {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(SHELL, "-c", GATE, "sh"), command.stream())
                .toList());
        Map<String, String> environment = builder.environment();
        // Nothing in the sandbox may find its way to one of the user's own clusters.
        environment.keySet().removeIf(name -> name.startsWith("KUBE") || name.startsWith("ETCD_"));
        environment.put("KUBECONFIG", "/dev/null");
        environment.put("KUBERC", "off");
        if (!host.arch().equals("amd64")) {
            environment.put("ETCD_UNSUPPORTED_ARCH", host.arch());
        }
        return builder;
    }

    private synchronized Process spawn(ProcessBuilder builder) {
        if (closed) {
            throw new SandboxException("The sandbox has been stopped.");
        }
        try {
            Process process = builder.start();
            running.add(process);
            try (OutputStream gate = process.getOutputStream()) {
                tellReaper();
                gate.write('\n');
            }
            // The kernel may reuse the id of an ended process, so the reaper must forget that id.
            var unused = process.onExit().thenRunAsync(() -> forget(process));
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void forget(Process process) {
        if (running.remove(process)) {
            tellReaper();
        }
    }

    private void tellReaper() {
        String pids = running.stream().map(each -> Long.toString(each.pid())).collect(joining(" ", "", "\n"));
        try {
            reaper.getOutputStream().write(pids.getBytes(UTF_8));
            reaper.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void endAll() {
        if (closed) {
            return;
        }
        closed = true;
        running.forEach(Process::destroyForcibly);
        running.forEach(Processes::awaitExit);
        running.clear();
        tellReaper();
        try {
            reaper.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        awaitExit(reaper);
    }

    /**
     * Avoids {@code onExit().join()}, which needs a pool thread: the pool's threads may be waiting for this object's
     * lock.
     */
    private static void awaitExit(Process process) {
        try {
            process.waitFor();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Path fastestDirectory() throws IOException {
        Path tmpfs = Path.of("/dev/shm");
        return Files.isWritable(tmpfs) && Files.getFileStore(tmpfs).getUsableSpace() >= TMPFS_BYTES_NEEDED
                ? tmpfs
                : Path.of(System.getProperty("java.io.tmpdir", "/tmp"));
    }
}
