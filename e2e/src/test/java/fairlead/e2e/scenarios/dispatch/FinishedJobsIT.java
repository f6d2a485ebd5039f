package fairlead.e2e.scenarios.dispatch;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.LongWait;
import fairlead.sandbox.fleet.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What remains of a finished job: the cause of its failure, and its copy if that is kept. */
class FinishedJobsIT extends Scenario {
    private static final String KEEP = Names.KEEP_FINISHED_ANNOTATION;

    @Test
    void theFirstFailedPodIsNamedAfterItsCopyHasGone(Sandbox unused) {
        tenant.open();
        SubmittedJob job = tenant.submit(
                job("train").notKept().pods(2).with(it -> it.getSpec().setBackoffLimit(0)));
        Pod pod = job.awaitPods(2).get(1);

        worker1.endPod(pod, 42);

        job.awaitEnd("Failed");
        eventually(job::assertNowhere);
        String cause =
                "In attempt 1 on cluster worker1, container main of pod %s on node %s exited with code 42 (Error)."
                        .formatted(pod.getMetadata().getName(), pod.getSpec().getNodeName());
        job.awaitEvent("PodFailed", cause);
        assertThat(job.conditions().message("PodFailed")).isEqualTo(cause);
    }

    @Test
    @LongWait
    void anImageThatCannotBePulledIsNamedWhileTheJobIsStuckAndAfterItIsStopped(Sandbox unused) {
        tenant.open();
        SubmittedJob job = tenant.submit(
                job("typo").withPod(pod -> pod.getContainers().get(0).setImage("registry.invalid/train")));

        job.awaitEvent(
                "PodFailed", "cannot start (ErrImagePull): failed to pull and unpack image \"registry.invalid/train\"");
        tenant.kubectl("patch", "job", "typo", "--type=merge", "-p", "{\"spec\": {\"suspend\": true}}");

        eventually(() -> assertThat(job.evictions()).containsExactly("JobSuspended"));
        assertThat(job.conditions().isTrue("PodFailed")).isTrue();
        assertThat(job.conditions().reason("PodFailed")).isEqualTo("ErrImagePull");
    }

    @Test
    void aCopyIsKeptByDefaultHoldsNoQuotaAndMakesWayForAJobOfItsName() {
        tenant.open(1, "worker1");
        assertThat(tenant.tryKubectl(fleet.hub(), "annotate", "clusterqueue", tenant.name, KEEP + "=forever")
                        .err())
                .contains(KEEP, "is not a duration");
        SubmittedJob first = tenant.submit(job("train").brief()).awaitEnd("Complete");
        tenant.submit(job("next").brief()).awaitEnd("Complete");
        assertThat(first.podsOn(worker1)).hasSize(1);
        String kept = first.on(worker1).getMetadata().getUid();

        tenant.kubectl("delete", "job", "train", "--wait=false");
        SubmittedJob again = tenant.submit(job("train").brief()).awaitEnd("Complete");

        assertThat(again.evictions()).isEmpty();
        assertThat(again.on(worker1).getMetadata().getUid()).isNotEqualTo(kept);
    }

    @Test
    @Exclusive
    @Tag("slow")
    void aKeptCopyOutlivesRestartsAndGoesOnTime() {
        tenant.open(10, "worker1");
        SubmittedJob job = tenant.submit(job("train").brief()).awaitEnd("Complete");
        eventually(() -> assertThat(job.conditions().isTrue("Finished")).isTrue());

        fleet.manager().kill();
        worker1.agent().kill();
        fleet.manager().start();
        worker1.agent().start();
        fleet.manager().awaitReady();
        worker1.agent().awaitReady();
        tenant.submit(job("probe").brief()).awaitEnd("Complete");
        assertThat(job.podsOn(worker1)).hasSize(1);

        Instant finished = job.conditions().since("Finished");
        long seconds = Instant.now().getEpochSecond() - finished.getEpochSecond() + 3;
        tenant.kubectl("annotate", "--overwrite", "job", "train", KEEP + "=" + seconds + "s");

        eventually(job::assertNowhere);
        assertThat(Instant.now()).isAfter(finished.plusSeconds(seconds));
        eventually(() -> assertThat(Meta.of(job.workload()).finalizers()).isEmpty());
    }
}
