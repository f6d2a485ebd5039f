package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.Fleet;
import fairlead.e2e.host.Outcome;
import fairlead.e2e.host.Ports;
import fairlead.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launchers: their flags, their refusals and their health endpoints. */
class ProgramsIT extends Scenario {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fairlead-manager | --webhok-url https://127.0.0.1:1  | Possible solutions: --webhook-listen, --webhook-url
            fairlead-manager | --agent-listen nowhere            | "nowhere" is not an address. Use HOST:PORT
            fairlead-manager | --agent-url http://127.0.0.1:1    | --agent-url "http://127.0.0.1:1" is not usable. Give wss://HOST
            fairlead-manager | --kubeconfig no-such-file         | --kubeconfig no-such-file is not a readable file
            fairlead-agent   | --health-listen 127.0.0.1:99999   | a port from 1 to 65535
            fairlead-agent   | --lease-duration 1s               | Use 3s or more
            """)
    void aBadFlagIsRefusedWithARemedy(String launcher, String flags, String message) {
        Outcome outcome = Programs.run(launcher, flags.split(" ", -1));

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains(message).doesNotContain("Exception");
    }

    @Test
    void aBadConfigurationKeyIsNamed(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("config.yaml"), """
                apiVersion: config.kueue.x-k8s.io/v1beta2
                kind: Configuration
                multiKueue: {orign: hub}
                """);

        Outcome outcome = Programs.run("fairlead-manager", "--config", file.toString());

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains(file.toString(), "multiKueue.orign", "origin");
    }

    @Test
    void aKubeconfigThatSelectsNoClusterIsRefused(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("empty"), "apiVersion: v1\nkind: Config\n");

        Outcome outcome =
                Programs.run("fairlead-agent", "--kubeconfig", file.toString(), "--health-listen", Ports.freeAddress());

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains("selects no cluster");
    }

    @Test
    void theManagerRefusesAHubWithoutItsCrdsAndOneWithKueue() {
        assertThat(runManagerOn(worker1).err())
                .contains("is not installed on the hub. Run: kubectl apply --server-side -f deploy/crds");

        worker1.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: kueue-mutating-webhook-configuration}
                webhooks:
                - name: mworkload.kb.io
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  clientConfig: {url: "https://127.0.0.1:1/unused"}
                """);
        afterwards(() ->
                worker1.kubectl("delete", "mutatingwebhookconfiguration", "kueue-mutating-webhook-configuration"));

        assertThat(runManagerOn(worker1).err()).contains("Kueue is installed on this hub");
    }

    @Test
    void bothProgramsServeHealthAndMetrics(Sandbox sandbox) throws Exception {
        URI manager = sandbox.manager().healthUrl();
        URI agent = sandbox.worker("worker1").agent().healthUrl();

        assertThat(get(manager.resolve("/healthz"))).isEqualTo("ok\n");
        assertThat(get(agent.resolve("/healthz"))).isEqualTo("ok\n");
        eventually(() -> assertThat(get(manager.resolve("/metrics"))).contains("fairlead_workers_ready 2.0"));
        eventually(() -> assertThat(get(agent.resolve("/metrics"))).contains("fairlead_agent_ready 1.0"));
    }

    private Outcome runManagerOn(Fleet.Cluster cluster) {
        String webhooks = Ports.freeAddress();
        String agents = Ports.freeAddress();
        Outcome outcome = Programs.run(
                "fairlead-manager",
                "--kubeconfig=" + cluster.kubeconfig(),
                "--namespace=default",
                "--health-listen=" + Ports.freeAddress(),
                "--webhook-listen=" + webhooks,
                "--webhook-url=https://" + webhooks,
                "--agent-listen=" + agents,
                "--agent-url=wss://" + agents);
        assertThat(outcome.exitCode()).isEqualTo(1);
        return outcome;
    }

    private static String get(URI url) throws IOException, InterruptedException {
        return HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
