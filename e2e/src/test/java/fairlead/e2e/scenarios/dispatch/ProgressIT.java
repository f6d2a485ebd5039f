package fairlead.e2e.scenarios.dispatch;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Heavy;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.kubelet.SimulatedNode;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import java.util.Comparator;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Job that is stopped goes on from the work that it has done, under the real Job controller. */
class ProgressIT extends Scenario {
    private static final String SUSPEND = "{\"spec\":{\"suspend\":%s}}";

    enum Stop {
        PREEMPTED,
        SUSPENDED,
        DEACTIVATED,
        WORKLOAD_DELETED,
        COPY_DELETED,
        COPY_SUSPENDED
    }

    @ParameterizedTest
    @EnumSource
    void onlyUnfinishedIndexesRunOnTheNextCluster(Stop stop) {
        tenant.open(6, "worker1", "worker2");
        tenant.allowPreemption();
        SubmittedJob job = tenant.submit(sweep());
        finishThreeAndFailOne(job, worker1, worker1::endPod);
        redirectTo("worker2");

        stop(job, stop);

        List<Pod> rest = awaitIndexes(job, worker2, "3", "5");
        assertThat(admittedPods(job)).isEqualTo(2);
        assertThat(progress(job.onHub().getStatus())).isEqualTo("succeeded 3 (0,1,4), failed 1 (2)");
        rest.forEach(pod -> worker2.endPod(pod, 0));
        job.awaitEnd("Failed");
        assertThat(progress(job.onHub().getStatus())).isEqualTo("succeeded 5 (0,1,3-5), failed 1 (2)");
        assertThat(job.podsOn(worker2)).hasSize(2);
    }

    @Test
    @Heavy
    @Tag("slow")
    void progressMovesToAWorkerOfAnOlderReleaseAndBack(Sandbox sandbox) {
        Fleet.Worker old = addWorker(
                sandbox,
                WorkerSpec.of("elder", SimulatedNode.named("node-1"))
                        .running(Release.OLDER_KUBERNETES)
                        .withoutAgent());
        eventually(() -> assertThat(Json.text(workerStatus("elder").path("kubernetesVersion")))
                .startsWith("v1.30"));
        tenant.open(6, "worker1", "elder");
        SubmittedJob job = tenant.submit(sweep());
        finishThreeAndFailOne(job, worker1, worker1::endPod);
        redirectTo("elder");
        stop(job, Stop.DEACTIVATED);

        old.endPod(awaitIndexes(job, old, "3", "5").get(0), 0);
        eventually(() -> assertThat(job.on(old).getStatus().getSucceeded()).isEqualTo(4));
        redirectTo("worker1");
        stop(job, Stop.DEACTIVATED);

        worker1.endPod(awaitIndexes(job, worker1, "5").get(0), 0);
        job.awaitEnd("Failed");
        assertThat(progress(job.onHub().getStatus())).isEqualTo("succeeded 5 (0,1,3-5), failed 1 (2)");
        assertThat(podsEverCreated()).isEqualTo(6 + 2 + 1);
    }

    @Test
    void aPlainJobKeepsItsCompletionsAndItsBackoffCountWhichAStopDoesNotSpend() {
        tenant.open();
        SubmittedJob job =
                tenant.submit(job("plain").pods(5).with(it -> it.getSpec().setBackoffLimit(1)));
        List<Pod> pods = job.awaitPods(5);
        worker1.endPod(pods.get(0), 0);
        worker1.endPod(pods.get(1), 0);
        worker1.endPod(pods.get(2), 1);
        eventually(() -> assertThat(job.on(worker1).getStatus())
                .extracting(JobStatus::getSucceeded, JobStatus::getFailed)
                .containsExactly(2, 1));
        redirectTo("worker2");

        stop(job, Stop.DEACTIVATED);

        pods = job.awaitPods(3);
        assertThat(job.on(worker2).getStatus())
                .extracting(JobStatus::getSucceeded, JobStatus::getFailed)
                .containsExactly(2, 1);
        worker2.endPod(pods.get(0), 1);
        job.awaitEnd("Failed");
        assertThat(job.onHub().getStatus().getSucceeded()).isEqualTo(2);
    }

    @Test
    void aWorkQueueThatIsStoppedAfterItsFirstSuccessIsCompleteAsInKubernetes() {
        tenant.open();
        SubmittedJob job = tenant.submit(job("queue").with(it -> it.getSpec().setParallelism(2)));
        worker1.endPod(job.awaitPods(2).get(0), 0);
        eventually(() -> assertThat(job.on(worker1).getStatus().getSucceeded()).isEqualTo(1));

        tenant.tryKubectl(worker1, "delete", "job", "queue", "--wait=false").orThrow();

        job.awaitEnd("Complete");
        assertThat(podsEverCreated()).isEqualTo(2);
    }

    @Test
    void anIndexThatHasFailedForGoodGivesItsQuotaBackAndTheOthersStayReady() {
        tenant.open(6, "worker1");
        SubmittedJob job = tenant.submit(sweep());
        List<Pod> pods = awaitIndexes(job, worker1, "0", "1", "2", "3", "4", "5");
        SubmittedJob next = tenant.submit(job("next"));

        worker1.endPod(pods.get(2), 1);

        next.awaitRunning();
        job.awaitCondition("PodsReady");
        assertThat(job.runningPods()).hasSize(5);
    }

    @Test
    void aJobOnTheHubGoesOnWithQuotaForWhatIsLeft(Sandbox sandbox) {
        tenant.createQueue(6, "{}");
        SubmittedJob job = tenant.submit(sweep());
        afterwards(() -> {
            tenant.kubectl("delete", "job", "sweep");
            eventually(() -> assertThat(job.podsOn(fleet.hub())).isEmpty());
        });
        finishThreeAndFailOne(job, fleet.hub(), sandbox.hubKubelet()::endPod);
        eventually(() -> assertThat(
                        job.workload().at("/status/reclaimablePods/0/count").asInt(0))
                .isEqualTo(4));

        stop(job, Stop.DEACTIVATED);

        awaitIndexes(job, fleet.hub(), "3", "5");
        assertThat(admittedPods(job)).isEqualTo(2);
        assertThat(job.onHub().getSpec().getParallelism()).isEqualTo(6);
        job.awaitCondition("PodsReady");
    }

    private static TestJob sweep() {
        return job("sweep").pods(6).with(it -> {
            it.getSpec().setCompletionMode("Indexed");
            it.getSpec().setBackoffLimitPerIndex(0);
        });
    }

    /** Does not wait for the hub, which shows the status of a running job only after a few seconds. */
    private static void finishThreeAndFailOne(SubmittedJob job, Fleet.Cluster cluster, ObjIntConsumer<Pod> end) {
        List<Pod> pods = awaitIndexes(job, cluster, "0", "1", "2", "3", "4", "5");
        List.of(0, 1, 4).forEach(index -> end.accept(pods.get(index), 0));
        end.accept(pods.get(2), 1);
        eventually(
                () -> assertThat(progress(job.on(cluster).getStatus())).isEqualTo("succeeded 3 (0,1,4), failed 1 (2)"));
    }

    /**
     * Stops the current attempt and lets the job run again. To stop it through its copy, the attempt must run on
     * worker1.
     */
    private void stop(SubmittedJob job, Stop how) {
        switch (how) {
            case PREEMPTED ->
                tenant.submit(job("urgent").pods(5).brief().labelled(Names.PRIORITY_CLASS_LABEL, tenant.name))
                        .awaitEnd("Complete");
            case SUSPENDED -> {
                tenant.kubectl("patch", "job", job.name(), "-p", SUSPEND.formatted(true));
                job.awaitWaiting("JobSuspended", "Resume it");
                tenant.kubectl("patch", "job", job.name(), "-p", SUSPEND.formatted(false));
            }
            case DEACTIVATED -> {
                job.setActive(false);
                job.awaitWaiting("Deactivated", "spec.active");
                job.setActive(true);
            }
            case WORKLOAD_DELETED -> tenant.kubectl("delete", "workload", job.workloadName(), "--timeout=60s");
            case COPY_DELETED ->
                tenant.tryKubectl(worker1, "delete", "job", job.name(), "--cascade=foreground", "--wait=false")
                        .orThrow();
            case COPY_SUSPENDED ->
                tenant.tryKubectl(worker1, "patch", "job", job.name(), "-p", SUSPEND.formatted(true))
                        .orThrow();
        }
    }

    private void redirectTo(String cluster) {
        String patch = "{\"spec\":{\"clusters\":[\"%s\"]}}".formatted(cluster);
        tenant.kubectl("patch", "multikueueconfig", tenant.name, "--type=merge", "-p", patch);
    }

    /** Waits until exactly these indexes run there, and returns their pods in that order. */
    private static List<Pod> awaitIndexes(SubmittedJob job, Fleet.Cluster cluster, String... indexes) {
        eventually(() -> assertThat(running(job, cluster))
                .as(
                        "indexes that run on %s; Workload: %s",
                        cluster.name(), job.workload().path("status"))
                .extracting(ProgressIT::index)
                .containsExactly(indexes));
        return running(job, cluster);
    }

    private static List<Pod> running(SubmittedJob job, Fleet.Cluster cluster) {
        return job.podsOn(cluster).stream()
                .filter(pod -> "Running".equals(pod.getStatus().getPhase()))
                .sorted(Comparator.comparing(ProgressIT::index))
                .toList();
    }

    private static String index(Pod pod) {
        return pod.getMetadata().getAnnotations().get("batch.kubernetes.io/job-completion-index");
    }

    private static int admittedPods(SubmittedJob job) {
        return job.workload().at("/status/admission/podSetAssignments/0/count").asInt(0);
    }

    private static String progress(JobStatus status) {
        return "succeeded %s (%s), failed %s (%s)"
                .formatted(
                        status.getSucceeded(),
                        status.getCompletedIndexes(),
                        status.getFailed(),
                        status.getFailedIndexes());
    }
}
