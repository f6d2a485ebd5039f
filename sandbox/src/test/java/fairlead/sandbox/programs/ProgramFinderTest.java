package fairlead.sandbox.programs;

import static fairlead.sandbox.programs.Program.API_SERVER;
import static fairlead.sandbox.programs.Program.CONTROLLER_MANAGER;
import static fairlead.sandbox.programs.Program.ETCD;
import static fairlead.sandbox.programs.Program.HELM;
import static fairlead.sandbox.programs.Program.KUBECTL;
import static fairlead.sandbox.programs.Release.KUBERNETES;
import static fairlead.sandbox.programs.Release.OLDER_KUBERNETES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs here are scripts that print a version, and the release sites are a server on loopback. */
@Tag("harness")
class ProgramFinderTest {
    private static final String CURRENT = "echo Kubernetes v1.34.3";
    private static final String API_SERVER_URL = "/kubernetes/v1.34.3/bin/linux/amd64/kube-apiserver";

    private final Map<String, byte[]> published = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private HttpServer site;

    @AutoClose
    final Processes processes = new Processes(Host.current());

    @TempDir
    Path machine;

    @BeforeEach
    void startSite() throws IOException {
        site = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        site.createContext("/", exchange -> {
            try (exchange) {
                String path = exchange.getRequestURI().getPath();
                requests.add(path);
                // Like the real sites, this server redirects to where the files are stored.
                if (!path.startsWith("/storage/")) {
                    exchange.getResponseHeaders().add("Location", "/storage" + path);
                    exchange.sendResponseHeaders(302, -1);
                    return;
                }
                byte[] body = published.get(path.substring("/storage".length()));
                exchange.sendResponseHeaders(body == null ? 404 : 200, 0);
                exchange.getResponseBody().write(body == null ? new byte[0] : body);
            }
        });
        site.start();
    }

    @AfterEach
    void stopSite() {
        site.stop(0);
    }

    @Test
    void takesEachProgramFromTheFirstPlaceThatHasIt() {
        Path apiServer = program("assets/kube-apiserver", "echo Kubernetes v1.34.1");
        program("bin/kube-apiserver", CURRENT);
        Path controllerManager = program("bin/kube-controller-manager", CURRENT);

        assertThat(finder().find(API_SERVER, KUBERNETES)).isEqualTo(apiServer);
        assertThat(finder().find(CONTROLLER_MANAGER, KUBERNETES)).isEqualTo(controllerManager);
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"echo Client Version: v1.31.9-dispatcher", "echo v1.35.0", "echo hello", "echo v1.34.3; exit 1"})
    void passesOverAKubectlThatIsOddOrOfAnotherRelease(String script) {
        program("assets/kubectl", script);
        Path sound = program("bin/kubectl", "echo Client Version: v1.34.3; echo Kustomize Version: v5.7.1");

        assertThat(finder().find(KUBECTL, KUBERNETES)).isEqualTo(sound);
    }

    @Test
    void acceptsANewerEtcdButNotAnOlderOne() {
        program("assets/etcd", "echo etcd Version: 3.3.25");
        Path newer = program("bin/etcd", "echo etcd Version: 3.6.4");

        assertThat(finder().find(ETCD, KUBERNETES)).isEqualTo(newer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"micromamba", "mamba", "conda"})
    void installsAnOlderReleaseOnceAndFromCondaForgeAlone(String client) {
        program("bin/kube-apiserver", CURRENT);
        Path apiServer = program("package/kube-apiserver", "echo Kubernetes v1.30.3");
        program("package/kube-controller-manager", "echo Kubernetes v1.30.3");
        Path calls = machine.resolve("calls");
        program(
                "bin/" + client,
                "echo \"$*\" >>'%s'; mkdir \"$5\"; cp -R '%s' \"$5/bin\"".formatted(calls, apiServer.getParent()));

        assertThat(finder().find(API_SERVER, OLDER_KUBERNETES))
                .startsWith(cache())
                .hasSameTextualContentAs(apiServer);
        assertThat(finder().find(CONTROLLER_MANAGER, OLDER_KUBERNETES)).startsWith(cache());
        assertThat(Disk.read(calls).lines())
                .singleElement()
                .asString()
                .endsWith("--override-channels --channel conda-forge kubernetes-server=1.30.3");
        assertThat(requests).isEmpty();
    }

    @Test
    void quotesACondaClientThatFailsAndKeepsNothingOfIt() {
        program("bin/micromamba", "mkdir \"$5\"; echo no such package >&2; exit 1");

        assertThatThrownBy(() -> finder().find(ETCD, KUBERNETES))
                .hasMessageContainingAll("etcd=3.4.16", "no such package", "PATH", "make e2e-kind");
        assertThat(cache().toFile().list()).containsExactly("lock");
    }

    @Test
    void downloadsAKubernetesProgramOnce() throws Exception {
        byte[] apiServer = script(CURRENT).getBytes(UTF_8);
        published.put(API_SERVER_URL, apiServer);
        published.put(API_SERVER_URL + ".sha256", sha256(apiServer).getBytes(UTF_8));

        Path found = finder().find(API_SERVER, KUBERNETES);
        assertThat(found).startsWith(cache()).isExecutable().hasBinaryContent(apiServer);

        requests.clear();
        assertThat(finder().find(API_SERVER, KUBERNETES)).isEqualTo(found);
        assertThat(requests).isEmpty();
    }

    @Test
    void unpacksEtcdFromItsArchive() throws Exception {
        byte[] etcd = script("echo etcd Version: 3.4.16").getBytes(UTF_8);
        byte[] archive = archive("etcd-v3.4.16-linux-arm64/etcd", etcd);
        published.put("/etcd/v3.4.16/etcd-v3.4.16-linux-arm64.tar.gz", archive);
        published.put("/etcd/v3.4.16/SHA256SUMS", """
                %s  etcd-v3.4.16-linux-amd64.tar.gz
                %s  etcd-v3.4.16-linux-arm64.tar.gz
                """.formatted("0".repeat(64), sha256(archive))
                .getBytes(UTF_8));

        assertThat(finder("linux", "arm64").find(ETCD, KUBERNETES)).hasBinaryContent(etcd);
    }

    @Test
    void neitherRunsNorKeepsADownloadWithTheWrongChecksum() throws Exception {
        Path trace = machine.resolve("ran");
        byte[] altered = script("touch '" + trace + "'; " + CURRENT).getBytes(UTF_8);
        String expected = sha256(script(CURRENT).getBytes(UTF_8));
        published.put(API_SERVER_URL, altered);
        published.put(API_SERVER_URL + ".sha256", expected.getBytes(UTF_8));

        assertThatThrownBy(() -> finder().find(API_SERVER, KUBERNETES))
                .hasMessageContainingAll(API_SERVER_URL, sha256(altered), expected);
        assertThat(trace).doesNotExist();
        assertThat(cache().toFile().list()).containsExactly("lock");
    }

    @Test
    void refusesADownloadWithoutAChecksum() {
        published.put(API_SERVER_URL, script(CURRENT).getBytes(UTF_8));
        assertThatThrownBy(() -> finder().find(API_SERVER, KUBERNETES))
                .hasMessageContaining("kube-apiserver.sha256 answered HTTP 404");

        published.put(API_SERVER_URL + ".sha256", "<html>Please sign in</html>".getBytes(UTF_8));
        assertThatThrownBy(() -> finder().find(API_SERVER, KUBERNETES))
                .hasMessageContaining("holds no checksum for kube-apiserver");
    }

    @Test
    void downloadsHelmInPlaceOfAnOlderOneAlsoOnAMac() throws IOException, NoSuchAlgorithmException {
        program("bin/helm", "echo v3.19.0+g3d8990f");
        byte[] helm = script("echo v4.2.0+g0646808").getBytes(UTF_8);
        byte[] archive = archive("darwin-arm64/helm", helm);
        String name = "helm-v4.2.0-darwin-arm64.tar.gz";
        published.put("/helm/" + name, archive);
        published.put("/helm/" + name + ".sha256sum", (sha256(archive) + "  " + name).getBytes(UTF_8));

        assertThat(finder("darwin", "arm64").find(HELM, KUBERNETES)).hasBinaryContent(helm);
    }

    @Test
    void downloadsPrometheus() throws IOException, NoSuchAlgorithmException {
        byte[] prometheus = script("echo prometheus, version 2.34.0").getBytes(UTF_8);
        byte[] archive = archive("prometheus-2.34.0.linux-amd64/prometheus", prometheus);
        String name = "prometheus-2.34.0.linux-amd64.tar.gz";
        published.put("/prometheus/v2.34.0/" + name, archive);
        published.put("/prometheus/v2.34.0/sha256sums.txt", (sha256(archive) + "  " + name).getBytes(UTF_8));

        assertThat(finder().find(Program.PROMETHEUS, KUBERNETES)).hasBinaryContent(prometheus);
    }

    @Test
    void pointsToKindWhereNoControlPlaneIsPublished() {
        assertThatThrownBy(() -> finder("darwin", "arm64").find(API_SERVER, KUBERNETES))
                .hasMessageContainingAll("darwin/arm64", "kube-apiserver", "make e2e-kind");
        assertThat(requests).isEmpty();
    }

    private ProgramFinder finder() {
        return finder("linux", "amd64");
    }

    private ProgramFinder finder(String os, String arch) {
        Map<String, String> environment = Map.of(
                "KUBEBUILDER_ASSETS", machine.resolve("assets").toString(),
                "PATH", machine.resolve("bin").toString(),
                "XDG_CACHE_HOME", machine.resolve("cache").toString());
        URI base = URI.create(
                "http://%s:%d/".formatted(Ports.LOOPBACK, site.getAddress().getPort()));
        return new ProgramFinder(
                new Host(os, arch, environment),
                processes,
                progress -> {},
                new OfficialDownloads(
                        base.resolve("kubernetes/"),
                        base.resolve("etcd/"),
                        base.resolve("helm/"),
                        base.resolve("prometheus/")));
    }

    private Path cache() {
        return machine.resolve("cache/fairlead");
    }

    private Path program(String path, String body) {
        Path file = Disk.write(machine.resolve(path), script(body));
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }

    private static String script(String body) {
        return "#!/bin/sh\n" + body + "\n";
    }

    private static String sha256(byte[] bytes) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }

    private static byte[] archive(String name, byte[] content) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
            for (String member : List.of(name + "ctl", name)) {
                byte[] body = member.equals(name) ? content : new byte[1];
                var entry = new TarArchiveEntry(member);
                entry.setSize(body.length);
                tar.putArchiveEntry(entry);
                tar.write(body);
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }
}
