package fairlead.sandbox.host;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The machine that the sandbox runs on. Operating system and architecture are spelled as Go spells them. */
public record Host(String os, String arch, Map<String, String> environment) {
    public static Host current() {
        String os = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
        String arch = System.getProperty("os.arch", "");
        return new Host(
                os.startsWith("mac") ? "darwin" : os,
                switch (arch) {
                    case "x86_64" -> "amd64";
                    case "aarch64" -> "arm64";
                    default -> arch;
                },
                System.getenv());
    }

    /** The directories that a variable such as PATH lists. */
    public List<Path> directories(String variable) {
        return Arrays.stream(environment.getOrDefault(variable, "").split(File.pathSeparator))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Path.of(entry).toAbsolutePath())
                .toList();
    }

    public Optional<Path> onPath(String program) {
        return directories("PATH").stream()
                .map(directory -> directory.resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public Path cache() {
        String xdg = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home", ""));
        return (xdg.startsWith("/") ? Path.of(xdg) : Path.of(home, ".cache")).resolve("fairlead");
    }

    public SandboxException unsupported(String cause) {
        return new SandboxException(
                "The sandbox cannot run on %s/%s: %s. Use a Linux machine, or kind clusters with `make e2e-kind`."
                        .formatted(os, arch, cause));
    }
}
