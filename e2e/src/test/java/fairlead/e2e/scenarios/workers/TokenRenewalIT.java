package fairlead.e2e.scenarios.workers;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.HubToken;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SpareCluster;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The token that join gives the hub. The shortest one that an API server grants is renewed every 43 s. */
@OwnSandbox
@Tag("slow")
class TokenRenewalIT extends LinkScenario {
    private static final String SECRETS = "/api/v1/namespaces/fairlead-system/secrets/";

    private String name;
    private ControlPlane worker;

    @Test
    void theTokenIsRenewedUnderARunningJobAndBesideAnAgent(Sandbox sandbox) {
        try (SpareCluster spare = start(sandbox, "renewed")) {
            fairlead("join", "--no-agent", "--token-lifetime", "10m").orThrow();
            HubToken joined = HubToken.parse(token()).orElseThrow();
            assertThat(joined.lifetime()).hasMinutes(10);
            assertThat(worker.kubectl("get", "secrets", SYSTEM)).doesNotContain("service-account-token");
            assertThat(asHub(token(), "create", "token", "fairlead-agent", SYSTEM)
                            .err())
                    .contains("forbidden");
            tenant.createNamespace(worker);
            tenant.createQueue(10, "{}", name);
            SubmittedJob steady = tenant.submit(job("steady"));
            eventually(() -> assertThat(steady.podsOn(worker)).hasSize(1));
            String pod = steady.podsOn(worker).get(0).getMetadata().getUid();
            String holder = leaseHolder(worker);

            awaitRenewal();
            String id = Json.text(claims(token()).path("jti"));
            eventually(() -> assertThat(tokensInUse(worker)).last().asString().endsWith(id));
            assertThat(leaseHolder(worker)).isEqualTo(holder).isNotEmpty();

            fairlead("join").orThrow();
            awaitReady(name, "Agent");
            awaitRenewal();
            assertThat(link(name)).isEqualTo("Agent");
            assertThat(HubToken.parse(token()).orElseThrow().lifetime()).hasMinutes(10);
            assertThat(steady.podsOn(worker))
                    .singleElement()
                    .matches(it -> it.getMetadata().getUid().equals(pod));
            assertThat(sandbox.manager().log()).content().doesNotContain("eyJhbGciOi");
            fairlead("leave", name, "--drain", "--grace-period", "0").orThrow();
        }
    }

    @Test
    void aNewLeaderGoesOnFromTheSecretAndWhatStopsItHasARemedy(Sandbox sandbox) {
        try (SpareCluster spare = start(sandbox, "troubled")) {
            // As with the agent's chart, the account is not join's, so it outlasts leave.
            worker.kubectl(
                    "apply",
                    "-f",
                    Build.current().file("deploy/agent-rbac.yaml").toString());
            fairlead("join", "--no-agent").orThrow();
            assertThat(HubToken.parse(token()).orElseThrow().lifetime()).hasDays(14);

            String rules = fleet.hub().kubectl("get", "role/fairlead-manager", SYSTEM, "--output=jsonpath={.rules}");
            setManagersRules(rules.replace("\"create\",\"patch\",\"delete\"", "\"create\",\"delete\""));
            restartManager(() -> {});
            awaitKubeconfig(name, false, "TokenNotRenewed", "Apply deploy/manager-rbac.yaml");
            awaitReady(name, "Kubeconfig");
            assertThat(Cli.on(fleet.hub()).tryRun("doctor").out()).contains("the new one cannot be stored");
            setManagersRules(rules);
            awaitRenewal();
            awaitKubeconfig(name, true, "TokenRenewed", "lasts until");

            restartManager(() -> storeToken(backdated(token())));
            awaitNotReady(
                    name,
                    "CredentialsRejected",
                    "expired at 2001-09-09T01:56:40Z, before a manager could renew it. Run \"fairlead join\"");
            fairlead("join", "--no-agent").orThrow();
            awaitReady(name, "Kubeconfig");

            String last = token();
            assertThat(asHub(last, "get", "nodes").exitCode()).isZero();
            fairlead("leave", name).orThrow();
            assertThat(worker.kubectl("get", "serviceaccounts", SYSTEM)).contains("fairlead-hub");
            awaitRevoked(last);
        }
    }

    @Test
    void aWorkerWithAPermanentTokenWorksOnUntilJoinMovesItOver(Sandbox sandbox) {
        try (SpareCluster spare = start(sandbox, "older")) {
            fairlead("join", "--no-agent").orThrow();
            restartManager(this::rewindToTheLastRelease);
            String permanent = token();
            List<String> versions = secretVersions();
            awaitKubeconfig(name, true, "Valid", "accepts the kubeconfig");
            eventually(() -> assertThat(tokensInUse(worker)).last().isEqualTo(""));
            awaitReady(name, "Kubeconfig");
            assertThat(secretVersions()).isEqualTo(versions);

            restartManager(() -> {
                CommandResult unproven = fairlead("join", "--no-agent", "--timeout=1s");
                assertThat(unproven.exitCode()).isNotZero();
                assertThat(unproven.out()).contains("role/fairlead-hub configured");
                assertThat(token()).isEqualTo(permanent);
            });

            assertThat(fairlead("join", "--no-agent").orThrow()).contains("secret/fairlead-hub-token deleted");
            assertThat(HubToken.parse(token())).isPresent();
            awaitRevoked(permanent);
            awaitReady(name, "Kubeconfig");
            eventually(() -> assertThat(tokensInUse(worker)).last().isNotEqualTo(""));
            fairlead("leave", name).orThrow();
        }
    }

    /** Leaves both clusters as the last release's join did. */
    private void rewindToTheLastRelease() {
        JsonNode labels = Tenant.read(worker, SECRETS + "fairlead-hub-binding").at("/metadata/labels");
        worker.kubectl("delete", "secret/fairlead-hub-binding", SYSTEM);
        worker.kubectl(
                "patch",
                "role/fairlead-hub",
                SYSTEM,
                "--type=json",
                "--patch=[{\"op\":\"remove\",\"path\":\"/rules/2\"}]");
        worker.apply("""
                apiVersion: v1
                kind: Secret
                type: kubernetes.io/service-account-token
                metadata:
                  name: fairlead-hub-token
                  namespace: fairlead-system
                  labels: %s
                  annotations: {kubernetes.io/service-account.name: fairlead-hub}
                """.formatted(labels));
        eventually(() -> assertThat(Secrets.text(Tenant.read(worker, SECRETS + "fairlead-hub-token"), "token"))
                .isNotEmpty());
        storeToken(Secrets.text(Tenant.read(worker, SECRETS + "fairlead-hub-token"), "token"));
        fleet.hub().kubectl("annotate", "secret", name + "-kubeconfig", SYSTEM, Names.TOKEN_SECONDS_ANNOTATION + "-");
    }

    private SpareCluster start(Sandbox sandbox, String cluster) {
        SpareCluster spare = sandbox.startSpare(WorkerSpec.of(cluster, SimulatedNode.named("node-1")));
        name = cluster;
        worker = spare.controlPlane();
        return spare;
    }

    private CommandResult fairlead(String... arguments) {
        Stream<String> file =
                Stream.of("--worker-kubeconfig", worker.kubeconfig().toString());
        return Cli.on(fleet.hub())
                .tryRun(Stream.concat(Stream.of(arguments), file).toArray(String[]::new));
    }

    private void restartManager(Runnable meanwhile) {
        fleet.manager().kill();
        meanwhile.run();
        fleet.manager().start();
        fleet.manager().awaitReady();
    }

    private void setManagersRules(String rules) {
        fleet.hub()
                .kubectl("patch", "role/fairlead-manager", SYSTEM, "--type=merge", "--patch={\"rules\":" + rules + "}");
    }

    private void awaitRenewal() {
        String before = token();
        eventually(() ->
                assertThat(token().equals(before)).as("the token is unchanged").isFalse());
    }

    private void awaitRevoked(String token) {
        eventually(() -> assertThat(asHub(token, "get", "nodes").err()).contains("logged in"));
    }

    private CommandResult asHub(String token, String... arguments) {
        return worker.tryKubectl(Stream.concat(Stream.of("--token=" + token), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private List<String> secretVersions() {
        return Stream.of(name + "-kubeconfig", "worker1-secret")
                .map(secret ->
                        Meta.of(Tenant.read(fleet.hub(), SECRETS + secret)).resourceVersion())
                .toList();
    }

    private String kubeconfig() {
        return Secrets.text(Tenant.read(fleet.hub(), SECRETS + name + "-kubeconfig"), "kubeconfig");
    }

    private String token() {
        return Json.text(Manifest.parse(kubeconfig()).at("/users/0/user/token"));
    }

    private void storeToken(String token) {
        String data = Secrets.encode(kubeconfig().replace(token(), token));
        fleet.hub()
                .kubectl(
                        "patch",
                        "secret",
                        name + "-kubeconfig",
                        SYSTEM,
                        "--patch={\"data\":{\"kubeconfig\":\"%s\"}}".formatted(data));
    }

    /** Stands in for a token that has run out, which takes ten minutes. The worker answers both with a 401. */
    private static String backdated(String token) {
        ObjectNode claims = claims(token).put("iat", 1_000_000_000).put("exp", 1_000_000_600);
        String encoded = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(claims.toString().getBytes(UTF_8));
        return token.replace(token.split("\\.", -1)[1], encoded);
    }

    private static ObjectNode claims(String token) {
        return (ObjectNode) Json.MAPPER.readTree(Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]));
    }
}
