package fairlead.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.MockHub;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectingTest extends MockHub {
    @Test
    void saysSoWhenThereIsNoKubeconfig() throws IOException {
        Files.delete(kubeconfig);

        assertFails(fairlead("clusters"), 1, "no kubeconfig found at " + kubeconfig);
    }

    @Test
    void neverSwapsWhatWasAskedForWithTheDefault() {
        String missing = home.resolve("missing").toString();

        assertFails(fairlead("clusters", "--kubeconfig", missing), 1, "no kubeconfig found at " + missing);
        assertFails(
                fairlead("clusters", "--context", "hbu"), 1, "no context \"hbu\". Give --context one of: hub, team.");
        environment.put("KUBECONFIG", missing);
        assertFails(fairlead("clusters"), 1, "no kubeconfig found at " + missing);
        assertThat(server.getRequestCount()).isZero();
    }

    @Test
    void mergesTheFilesInKubeconfigWithTheFirstWinning() throws Exception {
        serve(CLUSTERS);
        Path blank = Files.createFile(home.resolve("blank"));
        Path first = Files.writeString(home.resolve("first"), "users: [{name: me, user: {token: first}}]");
        environment.put("KUBECONFIG", String.join(File.pathSeparator, "", blank + "", first + "", kubeconfig + ""));

        assertThat(fairlead("clusters").err()).startsWith("No worker clusters found.");
        assertThat(server.getLastRequest().getHeader("Authorization")).isEqualTo("Bearer first");
    }

    @Test
    void sendsTheIdTokenOfAnOidcAuthProvider() throws Exception {
        serve(CLUSTERS);
        String token = "head.%s.seal"
                .formatted(
                        Base64.getUrlEncoder().encodeToString("{\"exp\":4102444800}".getBytes(StandardCharsets.UTF_8)));
        edit("token: hunter2", "auth-provider: {name: oidc, config: {id-token: '%s'}}".formatted(token));

        assertThat(fairlead("clusters").exitCode()).isZero();
        assertThat(server.getLastRequest().getHeader("Authorization")).isEqualTo("Bearer " + token);
    }

    @Test
    void honoursATokenFileAndImpersonation() throws Exception {
        serve(CLUSTERS);
        Files.writeString(kubeconfig.resolveSibling("token"), "filed\n");
        edit("token: hunter2", "tokenFile: token, as: ada");

        assertThat(fairlead("clusters").exitCode()).isZero();
        var request = server.getLastRequest();
        assertThat(request.getHeader("Authorization")).isEqualTo("Bearer filed");
        assertThat(request.getHeader("Impersonate-User")).isEqualTo("ada");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            current-context: hub | preferences: {}      | has no current context
            cluster: hub         | cluster: gone        | has no server for context "hub"
            token: hunter2       | token: "hunter2      | is unreadable or malformed
            token: hunter2       | tokenFile: gone      | which cannot be read
            """)
    void explainsABrokenKubeconfig(String good, String bad, String cause) throws IOException {
        edit(good, bad);

        assertFails(fairlead("clusters"), 1, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | {}                                         | rejected your credentials
            403 | {"apiVersion": "v1", "kind": "Status", "message": "not yours"} | denied access (not yours)
            404 | 404 page not found                         | does not serve workerclusters.fairlead.dev v1alpha1
            503 | {"apiVersion": "v1", "kind": "Status", "message": "no etcd"}   | answered 503 (no etcd)
            200 | <html>Log in</html>                        | that this program cannot read
            """)
    void explainsABadAnswerWithoutRetrying(int code, String body, String cause) {
        answer(CLUSTERS, code, body);

        assertFails(fairlead("clusters"), 1, cause);
        assertThat(server.getRequestCount()).isOne();
    }

    @Test
    void namesAHubThatIsDown() throws IOException {
        try (var notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            int port = notListening.getLocalPort();
            Files.writeString(kubeconfig, kubeconfigFor(port));

            assertFails(fairlead("jobs"), 1, "the hub at http://127.0.0.1:" + port + "/ cannot be reached");
        }
    }

    @Test
    void givesUpOnASilentHub() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Files.writeString(kubeconfig, kubeconfigFor(silent.getLocalPort()));

            assertFails(fairlead("jobs", "--request-timeout", "1s"), 1, "did not answer in time");
        }
    }

    @Test
    void namesItselfSoThatItsWritesAreNotTakenForTheManagers() throws InterruptedException {
        serve(CLUSTERS);

        fairlead("clusters");

        assertThat(server.getLastRequest().getHeader("User-Agent")).isEqualTo("fairlead-cli");
    }

    @Test
    void aRequestTimeoutOfZeroIsNoLimit() {
        serve(CLUSTERS);
        answer("/apis/fairlead.dev/v1alpha1/workerclusters/west", 200, "{\"metadata\": {\"name\": \"west\"}}");

        assertThat(fairlead("clusters", "--request-timeout", "0").exitCode()).isZero();
        assertThat(fairlead("clusters", "west", "--request-timeout", "0").out()).contains("west");
    }

    @Test
    void goesThroughTheKubeconfigsProxy() throws IOException {
        Vertx vertx = Vertx.vertx();
        try {
            List<String> proxied = new CopyOnWriteArrayList<>();
            int proxy = vertx.createHttpServer()
                    .requestHandler(request -> {
                        proxied.add(request.uri());
                        request.response().end("{\"items\": []}");
                    })
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            edit("cluster: {server:", "cluster: {proxy-url: \"http://127.0.0.1:%d\", server:".formatted(proxy));

            assertThat(fairlead("clusters").err()).startsWith("No worker clusters found.");
            assertThat(proxied).containsExactly("http://127.0.0.1:" + server.getPort() + CLUSTERS);
            assertThat(server.getRequestCount()).isZero();
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void explainsAnAddressThatIsNoUrl() throws IOException {
        edit("http://127.0.0.1", "http://127.0.0.1 ");

        assertFails(fairlead("clusters"), 1, "has an unusable address");
    }

    private void edit(String from, String to) throws IOException {
        Files.writeString(kubeconfig, Files.readString(kubeconfig).replace(from, to));
    }
}
