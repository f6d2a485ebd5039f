package fairlead.manager.login;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.config.AccessProvider;
import fairlead.manager.core.workers.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class PluginLoginTest extends LoginFixture {
    private static final String SERVER = "server: 'https://127.0.0.1:1'";

    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server: 'http://127.0.0.1:1'                | has no usable server
            SERVER, insecure-skip-tls-verify: true      | sets insecure-skip-tls-verify
            SERVER, certificate-authority: ca.crt       | sets certificate-authority
            SERVER, proxy-url: 'http://127.0.0.1:2'     | sets proxy-url
            SERVER, exec: {command: 'true'}             | sets exec
            """)
    void runsNoPluginForAServerThatAKubeconfigCouldNotName(String cluster, String cause) {
        Login login = login(cluster.replace("SERVER", SERVER), "touch ran");

        assertThatThrownBy(() -> await(login::open)).hasMessageContainingAll("access provider corp", cause);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "token": "hunter2", "expirationTimestamp": "2001-01-01T00:00:00Z" | expired at 2001-01-01
            "token": "hunter2 and more"                                       | has a token with spaces
            "clientKeyData": "hunter2"                                        | has only one of
            """)
    void saysWhatIsWrongWithAnAnswerWithoutQuotingIt(String status, String cause) throws InterruptedException {
        call(login(SERVER, "echo '{\"status\": {%s}}'".formatted(status))::open);

        Probe.Result result = nextResult();
        assertThat(result.passed()).isFalse();
        assertThat(result.detail().message())
                .contains("access provider corp", cause)
                .doesNotContain("hunter2");
    }

    @Test
    void aPluginThatHangsHoldsUpNoOtherLogin() throws IOException {
        var hanging = call(login(
                SERVER,
                "touch ran; for i in $(seq 250); do [ -e go ] && break; sleep 0.1; done;"
                        + " echo '{\"status\": {\"token\": \"late\"}}'")::open);
        Awaitility.await().until(() -> Files.exists(directory.resolve("ran")));

        Login other = login(SERVER, "echo '{\"status\": {\"token\": \"prompt\"}}'");
        assertThat(await(other::open).getOauthToken()).isEqualTo("prompt");

        assertThat(hanging.isComplete()).isFalse();
        Files.createFile(directory.resolve("go"));
        assertThat(await(() -> hanging).getOauthToken()).isEqualTo("late");
    }

    @Test
    @Tag("medium")
    void onlyAnotherClientCertificateNeedsANewLink() throws Exception {
        Credential second = Credential.generate("EC", 256);
        answerWith(Credential.generate("EC", 256), 5);
        Login login = login(SERVER, "cat answer");
        assertThat(await(login::open).getClientKeyAlgo()).startsWith("EC");
        assertThat(nextResult().passed()).isTrue();
        assertThat(nextResult().passed()).isTrue();
        assertThat(call(newLink::isDone)).isFalse();

        answerWith(second, 3600);
        assertThat(newLink).succeedsWithin(Duration.ofSeconds(20));
    }

    private void answerWith(Credential credential, int seconds) throws IOException {
        ObjectNode answer = Json.object();
        answer.putObject("status")
                .put("clientCertificateData", credential.certificate())
                .put("clientKeyData", credential.traditionalKey())
                .put("expirationTimestamp", Instant.now().plusSeconds(seconds).toString());
        Path written = Files.writeString(directory.resolve("next"), answer.toString());
        Files.move(written, directory.resolve("answer"), StandardCopyOption.ATOMIC_MOVE);
    }

    private Login login(String cluster, String script) {
        ObjectNode exec = Json.object().put("command", "/bin/sh");
        exec.putArray("args").add("-c").add("cd '%s' || exit; %s".formatted(directory, script));
        var source = new KubeconfigSource.Profile(
                new ObjectKey("fairlead-system", "west"), yaml("{" + cluster + "}"), new AccessProvider("corp", exec));
        return call(() -> Login.of(vertx, source, null, this));
    }
}
