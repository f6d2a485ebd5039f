package fairlead.manager.apiserver;

import static fairlead.manager.Manifests.yaml;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.Reply;
import fairlead.manager.tls.Pem;
import fairlead.manager.tls.TlsIdentity;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("medium")
class AggregatedApiServerTest extends TwoManagers {
    @Test
    void asksTheHubAboutExactlyTheUserAndTheObject() {
        Answer answer = get(
                hub,
                leader,
                EXPLANATION,
                Map.of(
                        "X-Remote-User", new String("zoë".getBytes(UTF_8), ISO_8859_1),
                        "X-Remote-Uid", "42",
                        "X-Remote-Group", "vision, and friends",
                        "X-Remote-Extra-Example.com%2fScope", "read"));

        assertThat(answer.code()).isEqualTo(200);
        assertThat(Json.text(answer.body().path("apiVersion"))).isEqualTo("inspect.fairlead.dev/v1alpha1");
        assertThat(reviews).containsExactly(yaml("""
                user: zoë
                uid: "42"
                groups: ["vision, and friends"]
                extra: {example.com/scope: [read]}
                resourceAttributes:
                  {verb: get, group: inspect.fairlead.dev, version: v1alpha1, resource: workloads,
                   subresource: explanation, namespace: ml, name: job-train-1a2b3}
                """));
    }

    @Test
    void answersNothingUnlessTheHubAllowsIt() {
        verdict = verdict(false);
        Answer denied = get(hub, leader, EXPLANATION, AS_ADA);
        verdict = new Reply.Unknown("timed out");
        Answer unchecked = get(hub, leader, EXPLANATION, AS_ADA);

        assertThat(denied.code()).isEqualTo(403);
        assertThat(denied.message()).contains("\"ada\" cannot get resource \"workloads/explanation\"", "\"ml\"");
        assertThat(unchecked.code()).isEqualTo(503);
        assertThat(calls).isEmpty();
    }

    @Test
    void believesHeadersOnlyFromTheFrontProxy() {
        List<Optional<TlsIdentity>> others = List.of(
                Optional.empty(),
                Optional.of(selfSigned(256)),
                Optional.of(standby.serving().identity()));

        for (Optional<TlsIdentity> other : others) {
            assertThat(get(client(other), leader, EXPLANATION, AS_ADA).code()).isEqualTo(401);
        }
        assertThat(get(hub, leader, EXPLANATION, Map.of()).code()).isEqualTo(401);
        assertThat(reviews).isEmpty();
    }

    @Test
    void holdsTheProxyToTheAllowedNames() {
        configure(new Reply.Ok(configMap(PROXY, "[\"front-proxy-client\"]")));
        assertThat(codeFor(hub)).isEqualTo(401);

        configure(new Reply.Ok(configMap(PROXY, "[\"front-proxy-client\", \"EC256\"]")));
        assertThat(codeFor(hub)).isEqualTo(200);
    }

    @Test
    void refusesACertificateThatHasExpiredOrIsOnlyForServers() {
        var headers = MultiMap.caseInsensitiveMultiMap().addAll(AS_ADA);
        FrontProxy proxy = FrontProxy.read(configMap(PROXY, ""));
        var chain = Pem.certificates(PROXY.certificatePem());
        FrontProxy sharingTheCa = FrontProxy.read(configMap(new TlsIdentity(ca.certificatePem(), ""), "null"));
        var server = Pem.certificates(leader.serving().identity().certificatePem());

        assertThat(proxy.authenticate(chain, headers, Instant.now())).isPresent();
        assertThat(proxy.authenticate(chain, headers, Instant.now().plus(Duration.ofDays(1))))
                .isEmpty();
        assertThat(sharingTheCa.authenticate(server, headers, Instant.now())).isEmpty();
    }

    @Test
    void followsANewCaEvenOnAnOpenConnection() {
        TlsIdentity successor = selfSigned(384);
        assertThat(codeFor(hub)).isEqualTo(200);

        configure(new Reply.Ok(configMap(successor, "[]")));

        assertThat(codeFor(hub)).isEqualTo(401);
        assertThat(codeFor(client(Optional.of(successor)))).isEqualTo(200);
    }

    @Test
    void keepsItsSettingsThroughAnOutageButNotOnceItMayNotReadThem() {
        configure(new Reply.Unknown("connection refused"));
        assertThat(codeFor(hub)).isEqualTo(200);

        configure(new Reply.Refused(403, "forbidden"));
        assertThat(codeFor(hub)).isEqualTo(401);
    }

    @Test
    void stillKnowsTheProxyAfterItsOwnCertificateIsRenewed() {
        leader.listener().present(ca.issue(List.of("127.0.0.1"), Instant.now())).await();

        assertThat(codeFor(client(Optional.of(PROXY)))).isEqualTo(200);
    }

    @Test
    void answersWithAStatusWhatItDoesNotServe() {
        String group = "/apis/inspect.fairlead.dev/";
        for (String path : List.of(
                "/",
                group + "v1/namespaces/ml/workloads/a/explanation",
                group + "v1alpha1/workloads/a/explanation",
                group + "v1alpha1/namespaces/ml/workloads",
                group + "v1alpha1/namespaces/ml/workloads/a%2Fb/explanation",
                "/apis/visibility.kueue.x-k8s.io/v1beta2/namespaces/ml/clusterqueues/a/pendingworkloads")) {
            Answer answer = get(hub, leader, path, AS_ADA);
            assertThat(answer.code()).as(path).isEqualTo(404);
            assertThat(Json.text(answer.body().path("kind"))).isEqualTo("Status");
        }
        assertThat(get(hub, leader, PREVIEW, AS_ADA).code()).isEqualTo(405);
        assertThat(post(leader, EXPLANATION, "{}").code()).isEqualTo(405);
        assertThat(reviews).isEmpty();
    }

    @Test
    void boundsWhatIsPosted() {
        assertThat(post(leader, PREVIEW, "kind: Job").code()).isEqualTo(400);
        assertThat(post(leader, PREVIEW, "[" + "0,".repeat(100_000) + "0]").code())
                .isEqualTo(413);
        assertThat(post(leader, PREVIEW, " ".repeat(2 << 20)).code()).isEqualTo(413);
        assertThat(calls).isEmpty();
    }

    @Test
    void keepsTheCauseOfABugToItselfAndAsksForPatienceWhenTheCoreIsBusy() {
        handler = call -> Future.failedFuture(new IllegalStateException("job vision/secret-project"));
        Answer bug = get(hub, leader, EXPLANATION, AS_ADA);
        handler = call -> Future.failedFuture(new RejectedExecutionException());

        assertThat(bug.code()).isEqualTo(500);
        assertThat(bug.message()).doesNotContain("secret");
        assertThat(codeFor(hub)).isEqualTo(429);
    }

    @Test
    void aStandbyAnswersDiscoveryItselfWithNothingToListOrDelete() {
        leaderAddress = standby.address();

        Answer answer = get(hub, standby, "/apis/visibility.kueue.x-k8s.io/v1beta1", AS_ADA);

        assertThat(answer.body().path("resources").valueStream())
                .extracting(resource -> Json.text(resource.path("name")) + resource.path("verbs"))
                .containsExactly(
                        "clusterqueues[]",
                        "clusterqueues/pendingworkloads[\"get\"]",
                        "localqueues[]",
                        "localqueues/pendingworkloads[\"get\"]");
    }

    @Test
    void aGroupListsItsVersionsAndPrefersTheFirst() {
        Answer group = get(hub, leader, "/apis/visibility.kueue.x-k8s.io", AS_ADA);

        assertThat(group.body()).isEqualTo(yaml("""
                kind: APIGroup
                apiVersion: v1
                name: visibility.kueue.x-k8s.io
                versions:
                - {groupVersion: visibility.kueue.x-k8s.io/v1beta2, version: v1beta2}
                - {groupVersion: visibility.kueue.x-k8s.io/v1beta1, version: v1beta1}
                preferredVersion: {groupVersion: visibility.kueue.x-k8s.io/v1beta2, version: v1beta2}
                """));
        assertThat(get(hub, leader, "/apis", AS_ADA).body().path("groups").findValuesAsString("name"))
                .containsExactly("inspect.fairlead.dev", "visibility.kueue.x-k8s.io");
    }

    private void configure(Reply stored) {
        configMap = stored;
        leader.auth().refresh().await();
    }

    private int codeFor(HttpClient client) {
        return get(client, leader, EXPLANATION, AS_ADA).code();
    }
}
