package fairlead.manager.login;

import static fairlead.manager.login.Credential.base64;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.Yaml;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SafeKubeconfigTest {
    private static final String SECRET = "hunter2";
    private static final String SERVER = "server: https://127.0.0.1:6443";
    private static final String TOKEN = "token: " + SECRET;
    private static final String PLAIN = kubeconfig(List.of(SERVER), List.of(TOKEN));

    static String kubeconfig(List<String> cluster, List<String> user) {
        return """
                apiVersion: v1
                kind: Config
                preferences: {}
                current-context: main
                contexts:
                - name: main
                  context: {cluster: worker, user: manager, namespace: team}
                clusters:
                - name: worker
                  cluster:
                    %s
                users:
                - name: manager
                  user:
                    %s
                """.formatted(String.join("\n    ", cluster), String.join("\n    ", user));
    }

    @Test
    void readsYamlFromWindowsAndJson() {
        String json = Yaml.read(PLAIN.getBytes(UTF_8), "it").toPrettyString();

        for (String text : List.of(PLAIN, "\uFEFF" + PLAIN.replace("\n", "\r\n"), json)) {
            assertThat(read(text))
                    .returns("https://127.0.0.1:6443/", Config::getMasterUrl)
                    .returns(SECRET, Config::getOauthToken);
        }
    }

    @Test
    void letsHarmlessAndUnsetKeysPass() {
        Config config = read(kubeconfig(
                List.of(SERVER, "disable-compression: true", "insecure-skip-tls-verify: false", "proxy-url: ''"),
                List.of(TOKEN, "extensions: [{name: tool}]", "as-user-extra: {}", "exec: null")));

        assertThat(config.getOauthToken()).isEqualTo(SECRET);
        assertThat(config.isTrustCerts()).isFalse();
    }

    @Test
    void takesNothingFromTheManagersOwnSettings() {
        System.setProperty(Config.KUBERNETES_TRUST_CERT_SYSTEM_PROPERTY, "true");
        System.setProperty(Config.KUBERNETES_IMPERSONATE_USERNAME, "admin");
        try {
            assertThat(read(PLAIN).refresh())
                    .returns(false, Config::isTrustCerts)
                    .returns(null, Config::getImpersonateUsername)
                    .returns(false, Config::getAutoConfigure);
        } finally {
            System.clearProperty(Config.KUBERNETES_TRUST_CERT_SYSTEM_PROPERTY);
            System.clearProperty(Config.KUBERNETES_IMPERSONATE_USERNAME);
        }
    }

    @Test
    void neitherRunsNorMindsThePluginOfAnotherUser(@TempDir Path directory) {
        Path trace = directory.resolve("ran");
        String other = "- {name: other, user: {exec: {command: touch, args: ['%s']}}}".formatted(trace);

        assertThat(read(PLAIN + other).getOauthToken()).isEqualTo(SECRET);
        assertRefused((PLAIN + other).replace("user: manager", "user: other"), "sets exec");
        assertThat(trace).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "auth-provider: {name: hunter2}",
                "tokenFile: hunter2",
                "client-certificate: hunter2",
                "client-key: hunter2",
                "as: hunter2",
                "as-uid: hunter2",
                "as-groups: [hunter2]",
                "as-user-extra: {a: [hunter2]}",
                "username: hunter2",
                "password: hunter2"
            })
    void refusesUnsafeUsers(String line) {
        assertRefused(kubeconfig(List.of(SERVER), List.of(TOKEN, line)), "sets " + keyOf(line) + ", which");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "certificate-authority: hunter2",
                "proxy-url: http://me:hunter2@127.0.0.1",
                "insecure-skip-tls-verify: true",
                "insecure-skip-tls-verify: yes"
            })
    void refusesUnsafeClusters(String line) {
        assertRefused(kubeconfig(List.of(SERVER, line), List.of(TOKEN)), "sets " + keyOf(line) + ", which");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "127.0.0.1:6443",
                "http://127.0.0.1",
                "https://",
                "https://127.0.0.1:99999",
                "https://me:hunter2@127.0.0.1",
                "https://127.0.0.1?token=hunter2",
                "https://127.0.0.1 hunter2"
            })
    void refusesAnyServerButAPlainHttpsUrl(String server) {
        assertRefused(kubeconfig(List.of("server: " + server), List.of(TOKEN)), "has no usable server");
    }

    @Test
    void usesTheOnlyContextButNeverGuessesAmongSeveral() {
        String unchosen = PLAIN.replace("current-context: main\n", "");

        assertThat(read(unchosen).getOauthToken()).isEqualTo(SECRET);
        assertRefused(unchosen.replace("contexts:", "contexts:\n- name: other"), "2 contexts and no current-context");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            current-context: main | current-context: hunter2   | lacks the context that current-context names
            cluster: worker       | cluster: hunter2           | lacks the cluster
            user: manager         | user: hunter2              | lacks the user
            contexts:             | others:                    | has no contexts
            token: hunter2        | token:                     | has no credentials
            token: hunter2        | hunter2: token             | has an unknown key in its user
            token: hunter2        | token: [hunter2]           | has a token that is not a string
            token: hunter2        | token: Bearer hunter2      | has a token with spaces
            token: hunter2        | token: "hunter2            | is not valid YAML at line 16
            token: hunter2        | token: *hunter2            | is not valid YAML at line 15
            token: hunter2        | {hunter2: 1, hunter2: 2}   | sets a key a second time at line 15
            token: hunter2        | client-key-data: hunter2   | has only one of
            """)
    void namesAMistakeWithoutQuotingIt(String good, String bad, String cause) {
        assertRefused(PLAIN.replace(good, bad), cause);
    }

    @Test
    void refusesTwoUsersOfOneName() {
        assertRefused(PLAIN + "- name: manager", "has 2 users with the name");
    }

    @Test
    void refusesDamagedCertificatesAndKeys() {
        Credential mine = Credential.generate("EC", 256);
        String certificate = base64(mine.certificate());
        String key = base64(mine.traditionalKey());

        assertRefused(withClient("hunter2!", key), "invalid base64 in client-certificate-data");
        assertRefused(withClient(certificate.substring(0, 200), key), "no usable certificate in client-cert");
        assertRefused(withClient(certificate, base64(SECRET)), "no usable key in client-key-data");
        assertRefused(
                withClient(certificate, base64(Credential.generate("EC", 256).pkcs8Key())), "does not match");
        assertRefused(
                kubeconfig(List.of(SERVER, "certificate-authority-data: " + key), List.of(TOKEN)),
                "no usable certificate in certificate-authority-data");
    }

    private static String withClient(String certificate, String key) {
        return kubeconfig(
                List.of(SERVER), List.of("client-certificate-data: " + certificate, "client-key-data: " + key));
    }

    private static String keyOf(String line) {
        return line.substring(0, line.indexOf(':'));
    }

    private static void assertRefused(String kubeconfig, String cause) {
        assertThatThrownBy(() -> read(kubeconfig))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("the kubeconfig ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining(SECRET)
                .hasNoCause();
    }

    private static Config read(String kubeconfig) {
        return SafeKubeconfig.read(kubeconfig.getBytes(UTF_8));
    }
}
