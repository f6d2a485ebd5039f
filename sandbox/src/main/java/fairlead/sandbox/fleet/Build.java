package fairlead.sandbox.fleet;

import fairlead.sandbox.host.SandboxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A directory that holds {@code dist} and {@code deploy}: a built checkout, or a copy of those parts. */
public record Build(Path root) {
    public static final String ROOT_PROPERTY = "fairlead.root";

    public static Build current() {
        return new Build(Path.of(System.getProperty(ROOT_PROPERTY, "")).toAbsolutePath());
    }

    public Path file(String path) {
        Path file = root.resolve(path);
        if (!Files.exists(file)) {
            throw new SandboxException("%s is missing. Run `make build` in a complete checkout, and set -D%s to it."
                    .formatted(file, ROOT_PROPERTY));
        }
        return file;
    }
}
