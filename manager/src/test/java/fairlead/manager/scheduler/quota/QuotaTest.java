package fairlead.manager.scheduler.quota;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.quota;
import static fairlead.manager.scheduler.harness.QueueSpecs.resource;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaTest extends SchedulerHarness {
    private static final JobRequest POD = in("fleet");

    @BeforeEach
    void roomForEverything() {
        worker("a").nodes(20, 8);
    }

    @Test
    void admitsUpToTheNominalQuotaAndNoFurther() {
        queue("fleet", gpus(10));

        var three = List.of(submit(POD.pods(2).gpus(4)), submit(POD.gpus(2)), submit(POD.gpus(1)));

        assertThat(three).extracting(FakeJob::outcome).containsExactly("a", "a", "WaitingForQuota");
    }

    @Test
    void quotaIsSharedByAllClusters() {
        queue("fleet", gpus(8));
        worker("b").nodes(1, 8);
        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("a");

        worker("a", "cordon: true");

        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void quotaIsHeldAfterThePodsAreBoundAndReturnsWhenTheJobEnds() {
        queue("fleet", gpus(8));
        FakeJob first = submit(POD.gpus(8));
        FakeJob second = submit(POD.gpus(8));

        assertThat(first.nodes()).hasSize(1);
        assertThat(second.outcome()).isEqualTo("WaitingForQuota");

        first.end();
        assertThat(second.outcome()).isEqualTo("a");
    }

    @Test
    void raisingTheQuotaStartsAWaitingJob() {
        queue("fleet", gpus(4));
        FakeJob job = submit(POD.gpus(8));
        assertThat(job.outcome()).isEqualTo("ExceedsMaxQuota");

        queue("fleet", gpus(8));

        assertThat(job.outcome()).isEqualTo("a");
    }

    @Test
    void aJobThatFitsNoClusterHoldsNoQuota() {
        queue("fleet", gpus(9));

        var both = List.of(submit(POD.gpus(9)), submit(POD.gpus(8)));

        assertThat(both).extracting(FakeJob::outcome).containsExactly("FitsNoCluster", "a");
    }

    @Test
    void podsAreChargedWhereTheQueueCoversThem() {
        queue("fleet", quota(resource("pods", 3)));

        assertThat(submit(2, POD.pods(2))).extracting(FakeJob::outcome).containsExactly("a", "WaitingForQuota");
    }

    @Test
    void thePodSetsOfAJobAreChargedTogether() {
        queue("fleet", gpus(9));

        FakeJob job = submit(POD.gpus(1).andPods(2).gpus(4));

        assertThat(job.admission().usage().amounts()).isEqualTo(Map.of(new FlavorResource("default", GPU), 9L));
        assertThat(submit(POD.gpus(1)).outcome()).isEqualTo("WaitingForQuota");
    }

    @ParameterizedTest
    @CsvSource({"4, 4Ei", "2, 9223372036854775807", "2147483647, 8Gi", "2147483647, 1e30"})
    void aTotalPastTheLargestLongWaitsAndHarmsNobody(int count, String memory) {
        queue("fleet", PLENTY_OF_QUOTA);

        FakeJob huge = submit(POD.pods(count).requesting("{memory: %s}".formatted(memory)));

        assertThat(huge.outcome()).isEqualTo("ExceedsMaxQuota");
        assertThat(submit(POD.requesting("{memory: 1Gi}")).outcome()).isEqualTo("a");
    }

    @Test
    void twoBillionPodsThatAskForNothingWaitForRoom() {
        queue("fleet", PLENTY_OF_QUOTA);

        assertThat(submit(POD.pods(Integer.MAX_VALUE)).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void anAbsurdAdmissionThatComesAndGoesDoesNotWipeOutTheUsageOfOthers() {
        queue("fleet", gpus(8));
        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("a");

        admitElsewhere(POD.requesting("{nvidia.com/gpu: 8Ei}")).end();

        assertThat(submit(POD.gpus(1)).outcome()).isEqualTo("WaitingForQuota");
    }
}
