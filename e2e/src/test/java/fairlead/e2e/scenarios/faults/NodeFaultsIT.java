package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.CustomJob;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.PodScenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.sandbox.kubelet.Kubelet;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicy;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Nodes fail under jobs, with the real Job controller and Eviction API. The tests write what a kubelet or the node
 * controller would, since the sandbox runs neither. Each node takes one pod.
 */
class NodeFaultsIT extends PodScenario {
    @Test
    void aDrainedGangRestartsWholeOnOtherNodesUntilItsLimitAndThenSaysWhyItFailed() {
        openNodes(3);
        SubmittedJob job = tenant.submit(ranks("train").annotated(Names.MAX_NODE_RESTARTS_ANNOTATION, "1"));
        Pod lost = job.awaitPods(2).get(0);

        evict(lost);

        List<Pod> second = awaitAttempt(job, 2, 2);
        assertThat(second).noneMatch(pod -> nodeOf(pod).equals(nodeOf(lost)));
        assertThat(job.evictions()).containsExactly("NodeFailures");
        assertThat(job.onHub().getStatus().getFailed()).isNull();
        AggregatedApi.await(fleet.hub());
        Cli cli = user("ada").cli();
        assertThat(cli.run("explain", "train")).contains("node " + nodeOf(lost) + " was drained", "(1 of 1)");

        evict(second.get(0));

        job.awaitEnd("Failed");
        eventually(() -> assertThat(cli.run("history")).contains("Failed (node)", "2 (1 lost to nodes)"));
    }

    @Test
    @Tag("slow")
    void aGangThatFailsBeforeItsDeadNodeIsNoticedRestartsOnceTheNodeIsGoneWithAllItsRetries() {
        openNodes(3);
        SubmittedJob job = tenant.submit(ranks("train"));
        List<Pod> pods = job.awaitPods(2);
        Pod dead = pods.get(0);
        Kubelet kubelet = sandbox.worker("worker1").kubelet();
        kubelet.hold(dead);
        afterwards(() -> kubelet.release(dead));
        worker1.endPod(pods.get(1), 1);
        eventually(() -> assertThat(job.onHub().getStatus().getFailed()).isEqualTo(2));

        String silent =
                "{\"status\":{\"conditions\":[{\"type\":\"Ready\",\"status\":\"Unknown\",\"lastTransitionTime\":\"%s\"}]}}";
        worker1.kubectl("patch", "node", nodeOf(dead), "--subresource=status", "-p", silent.formatted(now()));

        job.awaitEvent("NodeFailures", "node " + nodeOf(dead) + " failed");
        assertThat(job.evictions()).as("restarts while the pod may still run").isEmpty();
        worker1.kubectl(
                "delete",
                "pod",
                "--force",
                "-n",
                tenant.name,
                dead.getMetadata().getName());
        awaitAttempt(job, 2, 2).forEach(pod -> worker1.endPod(pod, 0));
        job.awaitEnd("Complete");
    }

    @Test
    @Tag("slow")
    void aSweepRunsOnAndRunsOnlyItsLostIndexAgain() {
        openNodes(3);
        SubmittedJob job = tenant.submit(ranks("sweep")
                .pods(3)
                .with(it -> it.getSpec().setBackoffLimit(null))
                .with(it -> it.getSpec().setBackoffLimitPerIndex(0)));
        List<Pod> pods = job.awaitPods(3);

        shutDown(pods.get(0));
        eventually(
                () -> assertThat(job.on(worker1).getStatus().getFailedIndexes()).isEqualTo(indexOf(pods.get(0))));
        worker1.endPod(pods.get(1), 0);
        worker1.endPod(pods.get(2), 1);

        Pod again = awaitAttempt(job, 2, 1).get(0);
        assertThat(indexOf(again)).isEqualTo(indexOf(pods.get(0)));
        worker1.endPod(again, 0);
        job.awaitEnd("Failed");
        assertThat(job.onHub().getStatus().getSucceeded()).isEqualTo(2);
        assertThat(job.onHub().getStatus().getFailed()).isOne();
        assertThat(job.onHub().getStatus().getFailedIndexes()).isEqualTo(indexOf(pods.get(2)));
    }

    @Test
    @Tag("slow")
    void aJobsOwnFailureAndItsPolicyStand() {
        openNodes(2);
        String policy = "{rules: [{action: FailJob, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}";
        SubmittedJob strict = tenant.submit(job("strict")
                .with(it ->
                        it.getSpec().setPodFailurePolicy(Json.read(Manifest.parse(policy), PodFailurePolicy.class))));
        SubmittedJob buggy = tenant.submit(job("buggy").with(it -> it.getSpec().setBackoffLimit(0)));
        Pod crashing = buggy.awaitRunning();

        evict(strict.awaitRunning());
        worker1.kubectl("cordon", nodeOf(crashing));
        worker1.endPod(crashing, 1);

        for (SubmittedJob job : List.of(strict, buggy)) {
            assertThat(job.awaitEnd("Failed").evictions()).isEmpty();
        }
        eventually(() -> assertThat(buggy.conditions().message("PodFailed")).contains("exited with code 1"));
    }

    @Test
    @Tag("slow")
    void aDrainedPodIsReplacedOnlyOnceItHasGone() {
        openNodes(3);
        SubmittedJob job = tenant.submit(job("pair")
                .pods(2)
                .with(it -> it.getSpec().setBackoffLimit(6))
                .with(it -> it.getSpec().getTemplate().getSpec().setTerminationGracePeriodSeconds(600L)));
        List<Pod> pods = job.awaitPods(2);
        Kubelet kubelet = sandbox.worker("worker1").kubelet();
        kubelet.hold(pods.get(0));
        afterwards(() -> kubelet.release(pods.get(0)));

        evict(pods.get(0));

        eventually(() -> assertThat(job.on(worker1).getSpec().getParallelism()).isOne());
        eventually(() -> assertThat(job.on(worker1).getStatus().getFailed()).isOne());
        // The Job controller would replace the pod after its backoff of 10 s.
        Awaitility.await()
                .during(Duration.ofSeconds(13))
                .atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(namesOf(job.podsOn(worker1))).isEqualTo(namesOf(pods)));

        kubelet.release(pods.get(0));
        eventually(() -> assertThat(namesOf(job.runningPods()))
                .hasSize(2)
                .contains(pods.get(1).getMetadata().getName())
                .isNotEqualTo(namesOf(pods)));
        job.runningPods().forEach(pod -> worker1.endPod(pod, 0));
        assertThat(job.awaitEnd("Complete").evictions()).isEmpty();
    }

    /** The Job has a retry to spare, so it does not matter whether the manager or the Job controller acts first. */
    @Test
    @Tag("slow")
    void aHubLocalJobRestartsAfterEachDrainWithAllItsRetries() {
        runOnTheHub();
        SubmittedJob job = tenant.submit(job("local").with(it -> it.getSpec().setBackoffLimit(1)));
        Pod first = awaitPodOnHub(job, 1);

        evictOnHub(first);
        Pod second = awaitPodOnHub(job, 2);
        assertThat(Json.tree(second.getSpec().getAffinity()).toString()).contains("NotIn", nodeOf(first));
        evictOnHub(second);
        awaitPodOnHub(job, 3);

        assertThat(job.evictions()).containsOnly("NodeFailures");
        assertThat(job.onHub().getSpec().getBackoffLimit()).isEqualTo(3);
        fleet.hub().kubectl("patch", "job", "local", "-n", tenant.name, "-p", "{\"spec\":{\"backoffLimit\":1}}");
        assertThat(job.onHub().getSpec().getBackoffLimit()).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    void aHubLocalJobThatADrainFailsSaysSo() {
        runOnTheHub();
        SubmittedJob job = tenant.submit(job("local")
                .annotated(Names.MAX_NODE_RESTARTS_ANNOTATION, "0")
                .with(it -> it.getSpec().setBackoffLimit(0)));
        Pod pod = awaitPodOnHub(job, 1);
        AggregatedApi.await(fleet.hub());

        evictOnHub(pod);

        Cli cli = user("ada").cli();
        eventually(() ->
                assertThat(cli.tryRun("explain", "local").out()).contains("node " + nodeOf(pod) + " was drained"));
        eventually(() -> assertThat(cli.run("history")).contains("Failed (node)"));
    }

    @Test
    @Tag("slow")
    void otherGangsRestartWhole() {
        dispatchTo("worker1");
        CustomJob torch = submit(Manifest.example("pytorchjob").runningForever());
        Pod rank = torch.awaitRunning(worker1, 1, "master=1 worker=2").get(0);

        shutDown(rank);

        eventually(() -> assertThat(torch.evictions()).containsExactly("NodeFailures"));
        assertThat(torch.awaitRunning(worker1, 2, "master=1 worker=2"))
                .noneMatch(pod -> nodeOf(pod).equals(nodeOf(rank)));
    }

    @Test
    @Tag("slow")
    void aGroupRunsItsUnfinishedMembersAgainAndTheHubShowsNoneAsFailed() {
        dispatchTo("worker1");
        Stream.of("a", "b", "c").forEach(name -> create(member(name, "trio", 3)));
        awaitPods(fleet.hub(), "a=Running", "b=Running", "c=Running");
        end(worker1, "a", 0);

        shutDown(worker1.client().pods().inNamespace(tenant.name).withName("b").require());

        eventually(() -> assertThat(group("trio").evictions()).containsExactly("NodeFailures"));
        awaitPods(worker1, "b=Running", "c=Running");
        awaitPods(fleet.hub(), "a=Succeeded", "b=Running", "c=Running");
    }

    @Test
    @Exclusive
    @Tag("slow")
    void jobsThatFailAndLoseTheirPodsWhileFairleadIsDownRestart() {
        openNodes(4);
        SubmittedJob noted = tenant.submit(job("noted").with(it -> it.getSpec().setBackoffLimit(0)));
        SubmittedJob unseen =
                tenant.submit(job("unseen").with(it -> it.getSpec().setBackoffLimit(0)));
        Pod first = noted.awaitRunning();
        Pod second = unseen.awaitRunning();
        eventually(() -> assertThat(worker1.kubectl("get", "events", "-n", tenant.name))
                .contains("assigned " + tenant.name + "/" + second.getMetadata().getName()));

        fleet.manager().pause();
        evict(first);
        eventually(() ->
                assertThat(noted.on(worker1).getMetadata().getAnnotations()).containsKey(Names.LOST_PODS_ANNOTATION));
        worker1.agent().kill();
        fleet.manager().kill();
        worker1.kubectl("cordon", nodeOf(second));
        evict(second);
        for (SubmittedJob job : List.of(noted, unseen)) {
            eventually(() -> assertThat(Conditions.of(Json.tree(job.on(worker1).getStatus()))
                            .isTrue("Failed"))
                    .isTrue());
            eventually(() -> assertThat(job.podsOn(worker1)).isEmpty());
        }
        sandbox.restore();

        for (SubmittedJob job : List.of(noted, unseen)) {
            job.complete(2);
            assertThat(job.evictions()).containsExactly("NodeFailures");
        }
    }

    private void openNodes(int count) {
        nodes.add(
                "worker1",
                IntStream.range(0, count)
                        .mapToObj(i -> SimulatedNode.named("n" + i).cpu("1"))
                        .toArray(SimulatedNode[]::new));
        nodes.openQueue(count, "worker1");
    }

    private static TestJob ranks(String name) {
        return job(name).pods(2).with(it -> {
            it.getSpec().setCompletionMode("Indexed");
            it.getSpec().setBackoffLimit(0);
        });
    }

    private static List<Pod> awaitAttempt(SubmittedJob job, int attempt, int pods) {
        job.awaitRunning(attempt);
        return job.awaitPods(pods);
    }

    private void evict(Pod pod) {
        assertThat(worker1.client().pods().resource(pod).evict()).isTrue();
    }

    private Pod awaitPodOnHub(SubmittedJob job, int attempt) {
        eventually(() -> assertThat(job.podsOn(fleet.hub())).singleElement().satisfies(pod -> {
            assertThat(pod.getMetadata().getLabels()).containsEntry(Names.ATTEMPT_LABEL, "" + attempt);
            assertThat(pod.getStatus().getPhase()).isEqualTo("Running");
        }));
        return job.podsOn(fleet.hub()).get(0);
    }

    private void evictOnHub(Pod pod) {
        assertThat(fleet.hub().client().pods().resource(pod).evict()).isTrue();
    }

    private static List<String> namesOf(List<Pod> pods) {
        return pods.stream().map(pod -> pod.getMetadata().getName()).sorted().toList();
    }

    private void shutDown(Pod pod) {
        String status = """
                {"status": {"phase": "Failed", "reason": "Terminated", "conditions": [
                  {"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet", "lastTransitionTime": "%s"}]}}
                """.formatted(now());
        worker1.client()
                .pods()
                .inNamespace(tenant.name)
                .withName(pod.getMetadata().getName())
                .subresource("status")
                .patch(PatchContext.of(PatchType.JSON_MERGE), status);
    }

    private static String now() {
        return Conditions.timestamp(Instant.now());
    }

    private static String nodeOf(Pod pod) {
        return pod.getSpec().getNodeName();
    }

    private static String indexOf(Pod pod) {
        return pod.getMetadata().getAnnotations().get("batch.kubernetes.io/job-completion-index");
    }
}
