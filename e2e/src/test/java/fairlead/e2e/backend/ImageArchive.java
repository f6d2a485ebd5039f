package fairlead.e2e.backend;

import fairlead.api.Json;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarFile;

/** An image in the format of {@code docker save}, and the name that the image has once it is loaded. */
record ImageArchive(Path file, String repository, String tag) {
    static ImageArchive read(Path file) {
        try (var tar = new TarFile(file)) {
            TarArchiveEntry manifest = tar.getEntries().stream()
                    .filter(entry -> entry.getName().equals("manifest.json"))
                    .findFirst()
                    .orElseThrow(() -> new SandboxException("%s is no image archive. Build it again.".formatted(file)));
            String name =
                    Json.text(Json.MAPPER.readTree(tar.getInputStream(manifest)).at("/0/RepoTags/0"));
            int colon = name.lastIndexOf(':');
            return new ImageArchive(file, name.substring(0, colon), name.substring(colon + 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
