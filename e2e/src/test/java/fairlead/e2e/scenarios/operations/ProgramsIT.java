package fairlead.e2e.scenarios.operations;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.Launchers;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.Heavy;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The programs on a cluster: their refusals and their health endpoints. */
class ProgramsIT extends Scenario {
    @Test
    @Heavy
    @Tag("slow")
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
    @Exclusive
    void bothProgramsServeHealthAndMetrics(Sandbox sandbox) throws Exception {
        URI manager = sandbox.manager().healthUrl();
        URI agent = sandbox.worker("worker1").agent().healthUrl();

        assertThat(get(manager.resolve("/healthz"))).isEqualTo("ok\n");
        assertThat(get(agent.resolve("/healthz"))).isEqualTo("ok\n");
        eventually(() -> assertThat(get(manager.resolve("/metrics"))).contains("fairlead_workers_ready 2.0"));
        assertThat(get(manager.resolve("/metrics"))).containsPattern("fairlead_core_turn_duration_seconds_count [1-9]");
        eventually(() -> assertThat(get(agent.resolve("/metrics"))).contains("fairlead_agent_ready 1.0"));
    }

    private CommandResult runManagerOn(Fleet.Cluster cluster) {
        String webhooks = Ports.freeAddress();
        String agents = Ports.freeAddress();
        CommandResult outcome = Launchers.run(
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
