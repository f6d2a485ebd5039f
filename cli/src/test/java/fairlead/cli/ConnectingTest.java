package fairlead.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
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
    void explainsAWrongCommandLine() {
        assertFails(fairlead(), 2, "See \"fairlead --help\".");
        assertFails(fairlead("job"), 2, "Did you mean");
        assertFails(fairlead("jobs", "--wide"), 2, "See \"fairlead jobs --help\".");
        assertFails(fairlead("jobs", "--request-timeout", "soon"), 2, "\"soon\" is not a duration");
        assertFails(fairlead("jobs", "-n", "../x"), 1, "\"../x\" cannot be a namespace");
    }

    @Test
    void helpsWithoutAKubeconfig() throws IOException {
        Files.delete(kubeconfig);

        assertThat(fairlead("--help").out()).contains("clusters", "jobs", "Exit codes:");
        assertThat(fairlead("jobs", "-h").out()).contains("--all-namespaces", "--context");
        assertThat(fairlead("--version").out()).startsWith("fairlead ");
    }

    private void edit(String from, String to) throws IOException {
        Files.writeString(kubeconfig, Files.readString(kubeconfig).replace(from, to));
    }

    private static void assertFails(Result result, int exitCode, String cause) {
        assertThat(result.err())
                .startsWith("error: ")
                .contains(cause)
                .hasLineCount(1)
                .doesNotContain("hunter2");
        assertThat(result.out()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }
}
