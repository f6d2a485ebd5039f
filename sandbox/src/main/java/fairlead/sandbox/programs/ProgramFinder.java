package fairlead.sandbox.programs;

import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds each program on its own: in KUBEBUILDER_ASSETS, on the PATH or in the cache. What is missing is put in the
 * cache from conda-forge, or from the official downloads on a machine without a conda client.
 */
public final class ProgramFinder {
    private record Wanted(Program program, Release release) {}

    private final Host host;
    private final Processes processes;
    private final OfficialDownloads downloads;
    private final Consumer<String> progress;
    private final Map<Wanted, Path> found = new HashMap<>();

    public ProgramFinder(Host host, Processes processes, Consumer<String> progress) {
        this(host, processes, progress, OfficialDownloads.UPSTREAM);
    }

    ProgramFinder(Host host, Processes processes, Consumer<String> progress, OfficialDownloads downloads) {
        this.host = host;
        this.processes = processes;
        this.progress = progress;
        this.downloads = downloads;
    }

    /** The program as a cluster of that Kubernetes release needs it. */
    public synchronized Path find(Program program, Release kubernetes) {
        return found.computeIfAbsent(
                new Wanted(program, program.ownRelease().orElse(kubernetes)),
                wanted -> present(wanted).orElseGet(() -> fetch(wanted)));
    }

    private Optional<Path> present(Wanted wanted) {
        List<Path> directories = new ArrayList<>(host.directories("KUBEBUILDER_ASSETS"));
        directories.addAll(host.directories("PATH"));
        directories.add(condaPrefix(wanted).resolve("bin"));
        directories.add(downloadDirectory(wanted));
        return directories.stream()
                .map(directory -> directory.resolve(wanted.program().fileName()))
                .filter(file -> suits(file, wanted))
                .findFirst();
    }

    /** Kubernetes programs must share a minor release to work together; others may be newer. */
    private boolean suits(Path file, Wanted wanted) {
        return releaseOf(file, wanted.program())
                .map(release -> Release.BY_MINOR.compare(release, wanted.release()))
                .filter(order -> order == 0
                        || (order > 0 && wanted.program().ownRelease().isPresent()))
                .isPresent();
    }

    private Optional<Release> releaseOf(Path file, Program program) {
        if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
            return Optional.empty();
        }
        // Some vendors' kubectl contacts a server even to print its version, so it is given no default server to try.
        List<String> command = switch (program) {
            case KUBECTL -> List.of(file.toString(), "version", "--client", "--server=https://" + Ports.freeAddress());
            case HELM -> List.of(file.toString(), "version", "--short");
            default -> List.of(file.toString(), "--version");
        };
        try {
            CommandResult outcome = processes.run(Duration.ofSeconds(20), command);
            // conda-forge builds this program without a version.
            if ((outcome.out() + outcome.err()).startsWith("prometheus, version  (")) {
                return program.ownRelease();
            }
            return outcome.exitCode() == 0 ? Release.firstIn(outcome.out()) : Optional.empty();
        } catch (SandboxException hangs) {
            progress.accept("Passing over %s: %s".formatted(file, hangs.getMessage()));
            return Optional.empty();
        }
    }

    private Path fetch(Wanted wanted) {
        // The monitor excludes other threads of this JVM, and the file lock excludes other JVMs.
        synchronized (ProgramFinder.class) {
            Path lock = Disk.directory(host.cache()).resolve("lock");
            try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                channel.lock();
                Optional<Path> meanwhile = present(wanted);
                return meanwhile.isPresent() ? meanwhile.get() : install(wanted);
            } catch (IOException e) {
                throw new SandboxException(
                        "Cannot put %s in %s: %s. Make room there, or set XDG_CACHE_HOME to another directory."
                                .formatted(wanted.program().fileName(), host.cache(), e),
                        e);
            }
        }
    }

    /** Installs into a temporary directory and then renames it, so that the cache never holds a partial program. */
    private Path install(Wanted wanted) throws IOException {
        String name = wanted.program().fileName();
        Path partial = host.cache().resolve("partial");
        Optional<Path> conda = Stream.of("micromamba", "mamba", "conda")
                .flatMap(client -> host.onPath(client).stream())
                .findFirst();
        Path home = conda.isPresent() ? condaPrefix(wanted) : downloadDirectory(wanted);
        Disk.delete(partial);
        try {
            if (conda.isPresent()) {
                createEnvironment(conda.get(), wanted, partial);
            } else {
                downloads.fetch(wanted.program(), wanted.release(), host, partial, progress);
            }
            Disk.delete(home);
            Files.move(partial, home, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Disk.delete(partial);
        }
        Path file = home.resolve(conda.isPresent() ? "bin/" + name : name);
        if (!suits(file, wanted)) {
            throw host.unsupported("%s was fetched, but does not run as release %s".formatted(file, wanted.release()));
        }
        return file;
    }

    private void createEnvironment(Path conda, Wanted wanted, Path prefix) {
        String spec = wanted.program().condaPackage() + "=" + wanted.release();
        progress.accept("Installing %s from conda-forge into %s".formatted(spec, host.cache()));
        CommandResult outcome = processes.run(
                Duration.ofMinutes(20),
                List.of(
                        conda.toString(),
                        "create",
                        "--yes",
                        "--quiet",
                        "--prefix",
                        prefix.toString(),
                        "--override-channels",
                        "--channel",
                        "conda-forge",
                        spec));
        if (outcome.exitCode() != 0) {
            throw new SandboxException("""
                    %s could not install %s from conda-forge for %s/%s:
                    %s
                    Put %s %s on the PATH, or take the conda client off the PATH to use the official downloads. \
                    On a platform that has neither, use `make e2e-kind`.\
                    """.formatted(
                            conda,
                            spec,
                            host.os(),
                            host.arch(),
                            (outcome.out() + outcome.err()).strip(),
                            wanted.program().fileName(),
                            wanted.release()));
        }
    }

    private Path condaPrefix(Wanted wanted) {
        return host.cache().resolve("conda-" + wanted.program().condaPackage() + "-" + wanted.release());
    }

    private Path downloadDirectory(Wanted wanted) {
        return host.cache().resolve(wanted.program().fileName() + "-" + wanted.release());
    }
}
