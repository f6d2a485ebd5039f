package fairlead.sandbox.programs;

import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** The release downloads of Kubernetes, etcd, Helm and Prometheus, checked against the SHA-256 sums published beside them. */
record OfficialDownloads(URI kubernetes, URI etcd, URI helm, URI prometheus) {
    static final OfficialDownloads UPSTREAM = new OfficialDownloads(
            URI.create("https://dl.k8s.io/release/"),
            URI.create("https://github.com/etcd-io/etcd/releases/download/"),
            URI.create("https://get.helm.sh/"),
            URI.create("https://github.com/prometheus/prometheus/releases/download/"));

    private static final Set<String> ARCHITECTURES = Set.of("amd64", "arm64", "ppc64le");
    private static final int SILENCE_MILLIS = 60_000;

    /** Leaves the program in the directory, under its own name. */
    void fetch(Program program, Release release, Host host, Path directory, Consumer<String> progress)
            throws IOException {
        if ((!host.os().equals("linux") && program != Program.HELM) || !ARCHITECTURES.contains(host.arch())) {
            throw host.unsupported("%s %s is not installed, and the control plane is not published for this platform"
                    .formatted(program.fileName(), release));
        }
        Path file = Disk.directory(directory).resolve(program.fileName());
        if (program == Program.ETCD) {
            String folder = "etcd-v%s-linux-%s".formatted(release, host.arch());
            URI source = etcd.resolve("v%s/%s.tar.gz".formatted(release, folder));
            Path archive = directory.resolve(folder + ".tar.gz");
            download(source, source.resolve("SHA256SUMS"), archive, progress);
            extract(archive, folder + "/etcd", file);
            Files.delete(archive);
        } else if (program == Program.PROMETHEUS) {
            String folder = "prometheus-%s.linux-%s".formatted(release, host.arch());
            URI source = prometheus.resolve("v%s/%s.tar.gz".formatted(release, folder));
            Path archive = directory.resolve(folder + ".tar.gz");
            download(source, source.resolve("sha256sums.txt"), archive, progress);
            extract(archive, folder + "/prometheus", file);
            Files.delete(archive);
        } else if (program == Program.HELM) {
            String folder = host.os() + "-" + host.arch();
            Path archive = directory.resolve("helm-v%s-%s.tar.gz".formatted(release, folder));
            URI source = helm.resolve(String.valueOf(archive.getFileName()));
            download(source, URI.create(source + ".sha256sum"), archive, progress);
            extract(archive, folder + "/helm", file);
            Files.delete(archive);
        } else {
            URI source = kubernetes.resolve("v%s/bin/linux/%s/%s".formatted(release, host.arch(), program.fileName()));
            download(source, URI.create(source + ".sha256"), file, progress);
        }
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private static void download(URI source, URI sums, Path file, Consumer<String> progress) {
        progress.accept("Downloading " + source);
        try {
            String expected = publishedSum(sums, String.valueOf(file.getFileName()));
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            try (InputStream in = new DigestInputStream(open(source), digest);
                    OutputStream out = Files.newOutputStream(file)) {
                in.transferTo(out);
            }
            String actual = HexFormat.of().formatHex(digest.digest());
            if (!actual.equalsIgnoreCase(expected)) {
                throw new SandboxException(
                        "%s has SHA-256 %s, but %s says %s. The file was discarded; try again, and check any proxy."
                                .formatted(source, actual, sums, expected));
            }
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new SandboxException(
                    "Cannot download %s: %s. Check the network, install micromamba, or put the program on the PATH."
                            .formatted(source, e),
                    e);
        }
    }

    /** Kubernetes publishes a file with only the checksum. etcd publishes a list of checksums and file names. */
    private static String publishedSum(URI sums, String name) throws IOException {
        try (InputStream in = open(sums)) {
            Matcher line = Pattern.compile("(?m)^(\\p{XDigit}{64})(?: +\\*?" + Pattern.quote(name) + ")?\\s*$")
                    .matcher(new String(in.readNBytes(1 << 16), StandardCharsets.UTF_8));
            if (!line.find()) {
                throw new IOException("%s holds no checksum for %s".formatted(sums, name));
            }
            return line.group(1);
        }
    }

    /** Unlike HttpClient, this connection also times out in the middle of a body. */
    private static InputStream open(URI uri) throws IOException {
        var connection = (HttpURLConnection) uri.toURL().openConnection();
        connection.setConnectTimeout(SILENCE_MILLIS);
        connection.setReadTimeout(SILENCE_MILLIS);
        if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException("%s answered HTTP %d".formatted(uri, connection.getResponseCode()));
        }
        return connection.getInputStream();
    }

    private static void extract(Path archive, String member, Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(archive);
                var tar = new TarArchiveInputStream(new GZIPInputStream(bytes))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (entry.getName().equals(member)) {
                    Files.copy(tar, file);
                    return;
                }
            }
        }
        throw new SandboxException(
                "%s holds no %s. Put %s on the PATH.".formatted(archive.getFileName(), member, file.getFileName()));
    }
}
