package fairlead.e2e.scenarios.inspection;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.inspect.Explanation;
import fairlead.api.inspect.Explanation.State;
import fairlead.api.inspect.PendingWorkloadsSummary;
import fairlead.api.inspect.Route;
import fairlead.api.kube.ObjectKey;
import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.fixtures.TestJob;
import fairlead.runtime.kube.ApiPath;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ExplainIT extends Scenario {
    private Cli cli;

    @TempDir
    private Path directory;

    @BeforeEach
    void awaitTheApi() {
        cli = Cli.on(fleet.hub()).in(tenant.name);
        AggregatedApi.await(fleet.hub());
    }

    @Test
    void saysWhyJobsWaitInWhatOrderAndWhyOneFailed() {
        tenant.open(1, "worker1", "worker2");
        SubmittedJob first = tenant.submit(
                job("first").needing("cpu", "1").with(it -> it.getSpec().setBackoffLimit(0)));
        var pod = first.awaitRunning();
        tenant.submit(job("second").needing("cpu", "1")).awaitWaiting("WaitingForQuota", "cpu");
        tenant.submit(job("third").needing("cpu", "1").selecting("kubernetes.io/arch", "arm64"))
                .awaitWaiting("WaitingForQuota", "cpu");

        assertThat(cli.run("explain", "third"))
                .containsPattern("State: +Waiting")
                .contains("place 2 of 2")
                .containsPattern("quota " + tenant.name + " +not now +the job needs 1 cpu")
                .containsPattern("cluster worker1 +no +No node that matches kubernetes.io/arch=arm64")
                .containsPattern("cluster worker2 +yes +Has room");
        assertThat(pending("v1beta2/clusterqueues/" + tenant.name, "")).containsExactly("second 0", "third 1");
        assertThat(pending("v1beta1/namespaces/%s/localqueues/batch".formatted(tenant.name), "?offset=1&limit=1"))
                .containsExactly("third 1");

        first.awaitAssigned().endPod(pod, 42);

        eventually(() -> assertThat(explanation(first).attempts().podFailure()).contains("42"));
        assertThat(explanation(first).state()).isEqualTo(State.FAILED);
    }

    @Test
    void answersForJobsOfAnyKindBeforeTheyAreSubmittedAndCreatesNothing() {
        tenant.open();
        String examples = Stream.of("job", "jobset", "pytorchjob", "rayjob", "volcano-job", "appwrapper")
                .map(name -> Disk.read(Build.current().file("examples/" + name + ".yaml")))
                .collect(Collectors.joining("---\n"))
                .replace("namespace: default", "namespace: " + tenant.name);
        String refused = Json.tree(job("refused")
                        .annotated(Names.PLACEMENT_ANNOTATION, "Whimsical")
                        .build())
                .toString();
        Path file = Disk.write(
                directory.resolve("jobs.yaml"), "\uFEFF" + (examples + "---\n" + refused).replace("\n", "\r\n"));
        eventually(() -> assertThat(tenant.preview(job("probe")).state()).isEqualTo(State.STARTABLE));

        CommandResult outcome = cli.tryRun("explain", "-f", file.toString(), "-o", "json");

        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.err()).contains("The hub would refuse the job", "Whimsical");
        assertThat(Json.readList(Json.MAPPER.readTree(outcome.out()).path("items"), Explanation.class))
                .hasSize(6)
                .allSatisfy(answer -> {
                    assertThat(answer.quota().reason()).isEqualTo("Available");
                    assertThat(answer.clusters()).hasSize(2);
                });
        assertThat(tenant.workloads()).isEmpty();
        assertThat(tenant.jobsOn(fleet.hub())).isEmpty();
    }

    @Test
    void anUnlabelledJobIsQueuedOnlyWhereThereIsADefaultQueue() {
        tenant.open();
        TestJob unlabelled =
                job("plain").with(job -> job.getMetadata().getLabels().remove(Names.QUEUE_LABEL));
        assertThat(tenant.preview(unlabelled).state()).isEqualTo(State.NOT_QUEUED);

        tenant.createAll("""
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: LocalQueue
                metadata: {name: default, namespace: NAME}
                spec: {clusterQueue: NAME}
                """);

        eventually(() -> assertThat(tenant.preview(unlabelled).state()).isEqualTo(State.STARTABLE));
    }

    @Test
    @Tag("slow")
    void theCallersOwnRightsDecide() {
        tenant.open();
        SubmittedJob job = tenant.submit(job("huge").gpus(64));
        job.awaitWaiting("FitsNoCluster", "64");
        String user = "--as=" + tenant.name;
        tenant.kubectl("create", "role", "read", "--verb=get,list", "--resource=workloads.kueue.x-k8s.io");
        tenant.kubectl("create", "rolebinding", "read", "--role=read", "--user=" + tenant.name);

        CommandResult denied = cli.tryRun("explain", "huge", user);

        assertThat(denied.exitCode()).isEqualTo(1);
        assertThat(denied.err()).contains("workloads/explanation");

        tenant.kubectl("create", "role", "ask", "--verb=get", "--resource=workloads.inspect.fairlead.dev/explanation");
        tenant.kubectl("create", "rolebinding", "ask", "--role=ask", "--user=" + tenant.name);
        CommandResult allowed = cli.tryRun("explain", "huge", user);

        assertThat(allowed.out()).containsPattern("State: +Blocked");
        assertThat(allowed.exitCode()).isEqualTo(5);
    }

    private Explanation explanation(SubmittedJob job) {
        return Json.read(
                Tenant.read(
                        fleet.hub(),
                        ApiPath.of(Route.EXPLANATION, new ObjectKey(tenant.name, job.workloadName()))
                                .toString()),
                Explanation.class);
    }

    /** Each job's name and its position in the ClusterQueue. */
    private List<String> pending(String queue, String query) {
        JsonNode summary =
                Tenant.read(fleet.hub(), "/apis/visibility.kueue.x-k8s.io/" + queue + "/pendingworkloads" + query);
        assertThat(Json.text(summary.path("apiVersion"))).endsWith(queue.substring(0, queue.indexOf('/')));
        return Json.read(summary, PendingWorkloadsSummary.class).items().stream()
                .map(item -> item.metadata().ownerReferences().get(0).name() + " " + item.positionInClusterQueue())
                .toList();
    }
}
