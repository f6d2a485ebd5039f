package fairlead.cli.client;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Yaml;
import fairlead.cli.MockHub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoginTest extends MockHub {
    private static final String CREDENTIAL = """
            echo '{"kind": "ExecCredential", "status": {"token": "'"$token"'"%s}}'
            """;

    @Test
    void readsAKubeconfigHoweverItWasSaved() throws Exception {
        serve(CLUSTERS);
        String yaml = Files.readString(kubeconfig);
        String json = Yaml.readAll(yaml.getBytes(UTF_8), "it").get(0).toPrettyString();
        Map<String, byte[]> forms = Map.of(
                "CRLF", yaml.replace("\n", "\r\n").getBytes(UTF_8),
                "a BOM", ("\uFEFF" + yaml).getBytes(UTF_8),
                "UTF-16", yaml.getBytes(UTF_16),
                "comments", ("# mine\n---\n" + yaml.replace("\n", " # note\n")).getBytes(UTF_8),
                "more documents", ("---\n---\n" + yaml + "---\ncurrent-context: other\n").getBytes(UTF_8),
                "JSON", json.getBytes(UTF_8),
                "JSON from Windows", ("\uFEFF" + json.replace("  ", "\t").replace("\n", "\r\n")).getBytes(UTF_8));

        for (var form : forms.entrySet()) {
            Files.write(kubeconfig, form.getValue());

            assertThat(fairlead("clusters").err()).as(form.getKey()).startsWith("No worker clusters found.");
            assertThat(server.getLastRequest().getHeader("Authorization")).isEqualTo("Bearer hunter2");
        }
    }

    @Test
    void actsAsAnotherUser() throws Exception {
        serve(CLUSTERS);

        fairlead("clusters", "--as", "ada", "--as-group", "ml");

        var request = server.getLastRequest();
        assertThat(request.getHeader("Impersonate-User")).isEqualTo("ada");
        assertThat(request.getHeader("Impersonate-Group")).isEqualTo("ml");
    }

    @Test
    void runsAPluginWithItsArgumentsUntouchedAndItsPromptsKeptApart() throws Exception {
        serve(CLUSTERS);
        plugin("""
                echo 'Logging in' >&2
                case $KUBERNETES_EXEC_INFO in *ExecCredential*) token="$1-$REALM" ;; esac
                """ + CREDENTIAL.formatted(""));

        assertThat(fairlead("clusters").exitCode()).isZero();
        assertThat(server.getLastRequest().getHeader("Authorization")).isEqualTo("Bearer $HOME;x-corp");
    }

    @Test
    void runsThePluginAgainOnceItsTokenHasExpired() throws Exception {
        serve(CLUSTERS);
        plugin("if [ -e \"$0.ran\" ]; then token=fresh; else token=stale; : > \"$0.ran\"; fi\n"
                + CREDENTIAL.formatted(", \"expirationTimestamp\": \"2001-01-01T00:00:00Z\""));

        fairlead("clusters");

        assertThat(server.getLastRequest().getHeader("Authorization")).isEqualTo("Bearer fresh");
    }

    @Test
    void saysThatThePluginFailedAndCallsNobody() throws IOException {
        Path plugin = plugin("exit 7");
        assertThat(fairlead("clusters").err()).contains("the login plugin ./login", "ended with code 7");

        Files.writeString(plugin, "#!/bin/sh\necho token=s3cret");
        assertThat(fairlead("clusters").err())
                .contains("printed no ExecCredential")
                .doesNotContain("s3cret");

        Files.delete(plugin);
        assertThat(fairlead("clusters").err()).contains("cannot be run", "Ask IT.");
        assertThat(server.getRequestCount()).isZero();
    }

    private Path plugin(String script) throws IOException {
        Path plugin = Files.writeString(kubeconfig.resolveSibling("login"), "#!/bin/sh\n" + script);
        assertThat(plugin.toFile().setExecutable(true)).isTrue();
        String exec = "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, args: ['$HOME;x'],"
                + " env: [{name: REALM, value: corp}], installHint: Ask IT.}";
        Files.writeString(kubeconfig, Files.readString(kubeconfig).replace("token: hunter2", exec));
        return plugin;
    }
}
