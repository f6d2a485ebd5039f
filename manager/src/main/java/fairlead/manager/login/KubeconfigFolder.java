package fairlead.manager.login;

import fairlead.api.Yaml;
import fairlead.manager.queues.Resolved;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;

/** The one folder from which a MultiKueueCluster can have the manager read a kubeconfig. */
public record KubeconfigFolder(Path root) {
    public KubeconfigFolder {
        root = root.toAbsolutePath().normalize();
    }

    /** Blocks. A fault is checked again, since the kubelet may swap the folder's content in the middle of a read. */
    Resolved<KubeconfigSource> read(String location) {
        Resolved<KubeconfigSource> first = readOnce(location);
        return first.found().isPresent() ? first : readOnce(location);
    }

    private Resolved<KubeconfigSource> readOnce(String location) {
        try {
            Path named = Path.of(location).normalize();
            // Checked before the disk is asked, so that no answer tells which files exist elsewhere.
            if (!named.startsWith(root)) {
                return fault(
                        location,
                        "is not in %s. Mount it there and give its whole path, or change the manager's --kubeconfig-dir."
                                .formatted(root));
            }
            Path file = named.toRealPath();
            if (!file.startsWith(root.toRealPath())) {
                return fault(location, "leads out of %s by a link. Put the kubeconfig itself there.".formatted(root));
            }
            // Opening a named pipe would block for ever.
            if (!Files.isRegularFile(file)) {
                return fault(location, "is not a regular file. Name the kubeconfig itself.");
            }
            try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
                // One byte past the limit is enough to have the kubeconfig refused.
                String base64 = Base64.getEncoder().encodeToString(in.readNBytes(Yaml.MAX_BYTES + 1));
                return new Resolved.Found<>(new KubeconfigSource.Fixed("File " + location, base64));
            }
        } catch (NoSuchFileException e) {
            return fault(location, "does not exist. Mount it in every manager (in the chart: kubeconfigVolume).");
        } catch (AccessDeniedException e) {
            return fault(location, "may not be read. Let the manager's user read it.");
        } catch (IOException | InvalidPathException e) {
            return fault(location, "cannot be read (%s). Name a readable file.".formatted(e.getMessage()));
        }
    }

    private static Resolved<KubeconfigSource> fault(String location, String predicate) {
        return Resolved.broken(Login.UNUSABLE, "File %s %s".formatted(location, predicate));
    }
}
