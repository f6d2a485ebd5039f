package fairlead.e2e.scenarios.dispatch;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.backend.Backend;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Portable;
import fairlead.sandbox.host.CommandResult;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A Job is sent from the hub to a worker, and its status comes back. */
@Portable
class DispatchIT extends Scenario {
    @Test
    void aJobRunsOnAWorkerAndCompletesOnTheHub() {
        tenant.open();
        SubmittedJob job = tenant.submit(job("train").pods(2));
        assertThat(job.onHub().getSpec().getManagedBy()).isEqualTo("kueue.x-k8s.io/multikueue");

        eventually(() -> assertThat(job.onHub().getStatus().getReady()).isEqualTo(2));
        assertThat(job.onHub().getSpec().getSuspend()).isFalse();
        eventually(() -> assertThat(job.events()).contains("Dispatched: Dispatched to cluster worker1 (attempt 1)"));
        assertThat(job.on(worker2)).isNull();
        eventually(() -> assertThat(cpuInUse()).isEqualTo(Backend.current().cpu(2)));

        job.podsOn(worker1).forEach(pod -> worker1.endPod(pod, 0));
        tenant.kubectl("wait", "--for=condition=complete", "--timeout=60s", "job/train");

        assertThat(job.onHub().getStatus().getSucceeded()).isEqualTo(2);
        eventually(() -> {
            assertThat(job.conditions().reason("Finished")).isEqualTo("Succeeded");
            assertThat(cpuInUse()).isEqualTo("0");
        });
        assertThat(job.podsOn(worker1)).as("the pods that are kept").hasSize(2);

        tenant.kubectl("delete", "job", "train");
        eventually(job::assertNowhere);
    }

    @Test
    void aJobThatIsAppliedBeforeItsQueuesWaitsWithAReasonAndThenRuns() {
        SubmittedJob job = tenant.submit(job("early").brief());
        job.awaitWaiting("Misconfigured", "LocalQueue %s/batch does not exist. Create it".formatted(tenant.name));
        assertThat(tenant.kubectl("get", "job", "early")).contains("Suspended");

        tenant.open();

        job.awaitEnd("Complete");
    }

    @Test
    void aManualSelectorIsKeptAndGeneratedLabelsAreDropped() {
        tenant.open(1000, "worker1");
        SubmittedJob manual = tenant.submit(job("manual").with(it -> {
            it.getSpec().setManualSelector(true);
            it.getSpec()
                    .setSelector(new LabelSelectorBuilder()
                            .addToMatchLabels("controller-uid", "mine")
                            .build());
            it.getSpec().getTemplate().getMetadata().setLabels(Map.of("controller-uid", "mine"));
        }));
        SubmittedJob generated = tenant.submit(job("generated"));

        assertThat(manual.awaitRunning().getMetadata().getLabels()).containsEntry("controller-uid", "mine");
        assertThat(manual.on(worker1).getSpec().getSelector().getMatchLabels())
                .isEqualTo(Map.of("controller-uid", "mine"));
        Map<String, String> labels = generated.awaitRunning().getMetadata().getLabels();
        String copyUid = generated.on(worker1).getMetadata().getUid();
        assertThat(labels)
                .containsEntry("controller-uid", copyUid)
                .containsEntry("batch.kubernetes.io/controller-uid", copyUid)
                .doesNotContainValue(generated.uid());
    }

    @Test
    void aCronJobsJobIsCopiedOnceWithoutOwnerFinalizerOrGitOpsLabels() {
        tenant.open(1000, "worker1");
        tenant.kubectl("create", "cronjob", "nightly", "--image=busybox", "--schedule=0 0 29 2 *");
        String owner = tenant.kubectl("get", "cronjob", "nightly", "--output=jsonpath={.metadata.uid}");
        SubmittedJob job = tenant.submit(job("nightly-1")
                .labelled("app.kubernetes.io/instance", "ml")
                .labelled("kustomize.toolkit.fluxcd.io/name", "ml")
                .labelled("team", "vision")
                .with(it -> it.setMetadata(it.getMetadata()
                        .edit()
                        .addToFinalizers("example.com/audit")
                        .addToAnnotations("argocd.argoproj.io/tracking-id", "ml:batch/Job:x/y")
                        .addNewOwnerReference()
                        .withApiVersion("batch/v1")
                        .withKind("CronJob")
                        .withName("nightly")
                        .withUid(owner)
                        .withController(true)
                        .endOwnerReference()
                        .build())));
        afterwards(() -> tenant.kubectl(
                "patch", "job", "nightly-1", "--type=merge", "-p", "{\"metadata\":{\"finalizers\":null}}"));
        job.awaitRunning();

        var copy = job.on(worker1).getMetadata();
        assertThat(copy.getOwnerReferences()).isEmpty();
        assertThat(copy.getFinalizers()).containsExactly(Names.RESULT_FINALIZER);
        assertThat(copy.getAnnotations())
                .containsOnlyKeys(Names.COPY_ANNOTATION, Names.POD_SETS_ANNOTATION, Names.PROVENANCE_ANNOTATION);
        assertThat(copy.getLabels())
                .containsOnlyKeys("team", Names.ORIGIN_LABEL, Names.WORKLOAD_UID_LABEL, Names.ATTEMPT_LABEL);
        job.complete(1);
        assertThat(podsEverCreated()).isEqualTo(1);
    }

    @Test
    void twoLongNamesThatDifferInTheLastCharacterBothRun() {
        tenant.open();
        SubmittedJob first = tenant.submit(job("x".repeat(62) + "a").brief());
        SubmittedJob second = tenant.submit(job("x".repeat(62) + "b").brief());

        first.awaitEnd("Complete");
        second.awaitEnd("Complete");

        assertThat(first.workloadName()).isNotEqualTo(second.workloadName());
        assertThat(podsEverCreated()).isEqualTo(2);
    }

    @Test
    void editsOfARunningJobAreRefusedAndThoseOfAWaitingOneApplied() {
        tenant.open(2, "worker1");
        SubmittedJob running = tenant.submit(job("running"));
        SubmittedJob waiting = tenant.submit(job("waiting").pods(3).brief());
        Pod pod = running.awaitRunning();
        waiting.awaitWaiting(
                "ExceedsMaxQuota",
                "the job needs %s cpu".formatted(Backend.current().cpu(3)));

        assertThat(refusal("label", "job", "running", Names.QUEUE_LABEL + "-"))
                .contains("Job running cannot leave its queue");
        assertThat(refusal("label", "job", "running", Names.PRIORITY_CLASS_LABEL + "=high"))
                .contains("a change of the label kueue.x-k8s.io/priority-class cannot be applied");
        assertThat(refusal("patch", "job", "running", "-p", "{\"spec\":{\"parallelism\":2}}"))
                .contains("a change of spec.parallelism cannot be applied");
        assertThat(refusal(
                        "patch",
                        "workload",
                        running.workloadName(),
                        "--type=merge",
                        "-p",
                        "{\"spec\":{\"queueName\":\"other\"}}"))
                .contains("spec.queueName cannot be changed here");
        tenant.kubectl("patch", "job", "waiting", "-p", "{\"spec\":{\"parallelism\":1}}");

        waiting.awaitEnd("Complete");
        assertThat(running.awaitRunning().getMetadata().getUid())
                .isEqualTo(pod.getMetadata().getUid());
    }

    @Test
    void resumingAWaitingJobByHandDoesNotSkipTheQueue() {
        tenant.open(1, "worker1");
        SubmittedJob job = tenant.submit(job("eager").pods(2));

        CommandResult resume =
                tenant.tryKubectl(fleet.hub(), "patch", "job", "eager", "-p", "{\"spec\":{\"suspend\":false}}");

        assertThat(resume.err()).contains("stays suspended until Fairlead admits it");
        assertThat(job.onHub().getSpec().getSuspend()).isTrue();
    }

    private String refusal(String... arguments) {
        CommandResult outcome = tenant.tryKubectl(fleet.hub(), arguments);
        assertThat(outcome.exitCode()).as(outcome.command()).isNotZero();
        return outcome.err();
    }

    private String cpuInUse() {
        return Json.text(tenant.clusterQueueStatus().at("/flavorsUsage/0/resources/0/total"));
    }
}
