package fairlead.e2e.scenarios.inspection;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.inspect.Route;
import fairlead.api.kube.ObjectKey;
import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.Heavy;
import fairlead.runtime.kube.ApiPath;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.kubelet.PodOutput;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the CLI through the hub's API server, the manager, an agent and a worker's API server to its kubelet. */
class LogsIT extends Scenario {
    @TempDir
    Path scratch;

    @BeforeEach
    void awaitTheApi() {
        AggregatedApi.await(fleet.hub());
    }

    @Test
    @Tag("harness")
    void aSimulatedPodStepsOnForAsLongAsItRuns() {
        tenant.open();
        SubmittedJob job = tenant.submit(job("steps").runningFor("2s"));
        Fleet.Worker worker = job.awaitAssigned();

        eventually(() -> assertThat(
                        tenant.tryKubectl(worker, "logs", "-f", "job/steps").out())
                .startsWith("simulated container main has started")
                .contains("\nstep 1\nstep 2\n"));
    }

    @Test
    @Tag("slow")
    void aRunningJobIsReadByItsLeadingPodOrByAll() {
        tenant.open();
        SubmittedJob job = tenant.submit(printing(job("wide"), "grüße", 3)
                .pods(2)
                .with(it -> it.getSpec().setCompletionMode("Indexed")));
        List<String> pods = job.awaitPods(2).stream().map(LogsIT::name).sorted().toList();

        CommandResult leading = cli().tryRun("logs", "job/wide");
        assertThat(leading.orThrow()).isEqualTo("grüße\n" + numbered(1, 3));
        assertThat(leading.err()).contains("Showing pod/" + pods.get(0) + "/main", "2 pods");

        assertThat(cli().run("logs", "wide", "--all-pods", "--tail=1").lines())
                .containsExactly(
                        "[pod/%s/main] line 3".formatted(pods.get(0)), "[pod/%s/main] line 3".formatted(pods.get(1)));
        assertThat(raw(job, "pod=" + pods.get(1) + "&timestamps=true&tailLines=1")
                        .orThrow())
                .matches("\\d{4}-\\S+Z line 3\n");
        assertThat(raw(job, "container=other").err()).contains("BadRequest", "has no container other", "main");
        assertThat(raw(job, "tail=1").err()).contains("BadRequest", "no parameter \"tail\"");
    }

    @Test
    @Tag("slow")
    void followingAWaitingJobGivesAllThatItPrintsThoughItEndsAtOnce() {
        tenant.open(0, "worker1");
        SubmittedJob job = tenant.submit(printing(job("quick").brief().notKept(), "first", 200_000));
        eventually(() -> assertThat(tenant.workloads()).hasSize(1));
        assertThat(raw(job, "").err()).contains("BadRequest", "waits in its queue");

        ServerProcess logs = follow("quick", "--tail=1");
        awaitOutput(logs, "The job waits in its queue");
        raiseQuota();

        assertThat(awaitExit(logs)).isZero();
        assertThat(Disk.read(logs.log()))
                .contains("Attempt 1 is on cluster worker1.")
                .endsWith("\nfirst\n" + numbered(1, 200_000));
        eventually(job::assertNowhere);
        CommandResult afterwards = cli().tryRun("logs", "quick");
        assertThat(afterwards.exitCode()).isEqualTo(3);
        assertThat(afterwards.err()).contains("its pods on cluster worker1 are gone");
        assertThat(lastLines()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aFollowerIsToldWhenTheJobMovesAndGoesWithIt() {
        tenant.open();
        SubmittedJob job = tenant.submit(printing(job("mover"), "hello from a pod", 0));
        job.awaitRunning();
        ServerProcess logs = follow("mover");
        awaitOutput(logs, "hello from a pod");

        setActive(job, false);
        awaitOutput(logs, "Attempt 1 on cluster worker");
        setActive(job, true);
        job.complete(2);

        assertThat(awaitExit(logs)).isZero();
        assertThat(Disk.read(logs.log()))
                .containsSubsequence("hello from a pod", "is over", "Attempt 2 is on cluster", "hello from a pod");
    }

    @Test
    void theLastLinesOfAFailedJobOutliveItsCopyAndGoWithItsWorkload(Sandbox sandbox) {
        tenant.open();
        SubmittedJob job = tenant.submit(printing(job("doomed").failing().notKept(), "password=hunter2", 2))
                .awaitEnd("Failed");
        eventually(job::assertNowhere);

        assertThat(lastLines()).hasSize(1);
        CommandResult logs = cli().tryRun("logs", "doomed");
        assertThat(logs.orThrow()).isEqualTo("password=hunter2\n" + numbered(1, 2));
        assertThat(logs.err()).contains("last lines of pod/doomed-");
        assertThat(raw(job, "tailLines=1").orThrow()).startsWith("[fairlead] ").endsWith(".\nline 2\n");
        assertThat(List.of(
                        job.workload().path("status").toString(),
                        Json.tree(job.onHub().getStatus()).toString(),
                        tenant.kubectl("get", "events", "--output=json"),
                        Disk.read(sandbox.manager().log())))
                .noneMatch(text -> text.contains("hunter2"));

        tenant.kubectl("delete", "job", "doomed");
        eventually(() -> assertThat(lastLines()).isEmpty());
    }

    @Test
    @Exclusive
    @Tag("slow")
    void theLastLinesOutliveTheManagerAndAFollowerIsToldOfItsDeath() {
        tenant.open();
        SubmittedJob failed = tenant.submit(printing(job("doomed").failing().notKept(), "first", 150))
                .awaitEnd("Failed");
        tenant.submit(printing(job("steady"), "hello from a pod", 0)).awaitRunning();
        ServerProcess logs = follow("steady");
        awaitOutput(logs, "hello from a pod");
        eventually(failed::assertNowhere);

        fleet.manager().kill();
        assertThat(awaitExit(logs)).isEqualTo(1);
        assertThat(Disk.read(logs.log())).contains("the log is cut short");
        fleet.manager().start();

        eventually(() -> assertThat(raw(failed, "").out()).endsWith(".\n" + numbered(51, 150)));
    }

    @Test
    void aKeptCopyIsReadInFull() {
        tenant.open();
        SubmittedJob job =
                tenant.submit(printing(job("kept").brief(), "first", 500)).awaitEnd("Complete");

        assertThat(raw(job, "follow=true").orThrow()).endsWith("first\n" + numbered(1, 500));
    }

    @Test
    void theCallersOwnRightsOnTheHubDecide(Sandbox sandbox) {
        tenant.open();
        tenant.submit(printing(job("private"), "for readers only", 0)).awaitRunning();
        tenant.kubectl("create", "serviceaccount", "researcher");
        grant("see", "kueue.x-k8s.io", "workloads");
        Path kubeconfig = Disk.write(
                scratch.resolve("kubeconfig"),
                sandbox.hub().serviceAccount(tenant.name, "researcher").kubeconfig());
        Cli researcher = new Cli(kubeconfig, tenant.name);
        String[] mayList = {"--kubeconfig=" + kubeconfig, "auth", "can-i", "list", "workloads.kueue.x-k8s.io"};
        eventually(() -> {
            CommandResult answer = tenant.tryKubectl(fleet.hub(), mayList);
            assertThat(answer.exitCode()).as(answer.err()).isZero();
        });

        CommandResult denied = researcher.tryRun("logs", "private");
        assertThat(denied.exitCode()).isEqualTo(1);
        assertThat(denied.out()).isEmpty();
        assertThat(denied.err()).contains("cannot get", "workloads/log");

        grant("read", "inspect.fairlead.dev", "workloads/log");
        eventually(() -> assertThat(researcher.tryRun("logs", "private").out()).isEqualTo("for readers only\n"));
    }

    @Test
    void aWorkloadDressedUpAsAnotherGetsNoneOfItsLog() {
        tenant.open();
        SubmittedJob victim = tenant.submit(printing(job("victim"), "for its owner only", 0));
        String pod = name(victim.awaitRunning());
        SubmittedJob own = tenant.submit(printing(job("own"), "harmless", 0));
        own.awaitRunning();
        tenant.kubectl(
                "label",
                "--overwrite",
                "workload/" + ObjectKey.of(own.workload()).name(),
                Names.WORKLOAD_UID_LABEL + "=" + Json.text(victim.workload().at("/metadata/uid")));

        assertThat(raw(own, "allPods=true").orThrow()).contains("harmless").doesNotContain("owner");
        assertThat(raw(own, "pod=" + pod).err()).contains("NotFound", "has no pod " + pod);
    }

    @Test
    @Tag("slow")
    void aJobOnTheHubIsFollowedThroughItsOwnPods() {
        tenant.open(0);
        afterwards(() -> tenant.kubectl("delete", "job", "local", "--cascade=foreground", "--timeout=1m"));
        tenant.submit(printing(job("local").runningFor("1s"), "first", 5_000));
        eventually(() -> assertThat(tenant.workloads()).hasSize(1));
        ServerProcess logs = follow("local");
        awaitOutput(logs, "The job waits in its queue");
        raiseQuota();

        assertThat(awaitExit(logs)).isZero();
        assertThat(Disk.read(logs.log())).endsWith("\nfirst\n" + numbered(1, 5_000));
        assertThat(cli().run("logs", "local", "--tail=2")).isEqualTo(numbered(4_999, 5_000));
    }

    @Test
    @Heavy
    @Tag("slow")
    void aKubeconfigAloneCarriesLogsIfTheWorkerAllowsIt(Sandbox sandbox) {
        SandboxWorker worker = addWorker(
                sandbox,
                WorkerSpec.of("logs-only", SimulatedNode.named("node-1")).withoutAgent());
        tenant.open(10, worker.name());
        SubmittedJob job = tenant.submit(printing(job("far"), "first", 50_000));
        job.awaitRunning();
        assertThat(raw(job, "").orThrow()).isEqualTo("first\n" + numbered(1, 50_000));

        worker.client().rbac().clusterRoles().withName("fairlead-agent").edit(role -> {
            role.getRules().removeIf(rule -> rule.getResources().contains("pods/log"));
            return role;
        });
        eventually(() -> assertThat(raw(job, "tailLines=1").err()).contains("logs-only", "may not get pods/log"));
        job.complete(1);
    }

    private static TestJob printing(TestJob job, String text, int lines) {
        return job.with(it -> it.getSpec()
                .getTemplate()
                .getMetadata()
                .getAnnotations()
                .putAll(Map.of(
                        PodOutput.PRINTS,
                        text,
                        PodOutput.PRINT_LINES,
                        Integer.toString(lines),
                        PodOutput.PRINT_EVERY,
                        PodOutput.NEVER)));
    }

    private static String numbered(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> "line " + n + "\n")
                .collect(joining());
    }

    private static String name(Pod pod) {
        return pod.getMetadata().getName();
    }

    private Cli cli() {
        return Cli.on(fleet.hub()).in(tenant.name);
    }

    private CommandResult raw(SubmittedJob job, String query) {
        return fleet.hub()
                .tryKubectl("get", "--raw", ApiPath.of(Route.LOG, ObjectKey.of(job.workload())) + "?" + query);
    }

    /** Its standard output and error go to one file. */
    private ServerProcess follow(String... arguments) {
        Processes processes = new Processes(Host.current());
        afterwards(processes::close);
        List<String> command = new ArrayList<>(cli().command("logs", "-f"));
        command.addAll(List.of(arguments));
        return processes.start("logs", scratch, command, Map.of());
    }

    private static void awaitOutput(ServerProcess logs, String text) {
        eventually(() -> assertThat(Disk.read(logs.log())).contains(text));
    }

    private static int awaitExit(ServerProcess logs) {
        eventually(() -> assertThat(logs.process().isAlive())
                .as("the command still runs")
                .isFalse());
        return logs.process().exitValue();
    }

    private void raiseQuota() {
        tenant.kubectl(
                "patch",
                "clusterqueue",
                tenant.name,
                "--type=json",
                "--patch=[{op: replace, path: /spec/resourceGroups/0/flavors/0/resources/0/nominalQuota, value: 10}]");
    }

    private void setActive(SubmittedJob job, boolean active) {
        tenant.kubectl(
                "patch",
                "workload",
                ObjectKey.of(job.workload()).name(),
                "--type=merge",
                "--patch={\"spec\":{\"active\":%s}}".formatted(active));
    }

    private void grant(String role, String group, String resource) {
        tenant.apply("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: Role
                metadata: {name: %1$s, namespace: NAME}
                rules: [{apiGroups: [%2$s], resources: [%3$s], verbs: [get, list]}]
                ---
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {name: %1$s, namespace: NAME}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %1$s}
                subjects: [{kind: ServiceAccount, name: researcher, namespace: NAME}]
                """.formatted(role, group, resource));
    }

    private List<Secret> lastLines() {
        return fleet.hub()
                .client()
                .secrets()
                .inNamespace(Sandbox.NAMESPACE)
                .withLabel("fairlead.dev/last-lines", tenant.name)
                .list()
                .getItems();
    }
}
