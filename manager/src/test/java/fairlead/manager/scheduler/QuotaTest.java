package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.workload.Claim;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaTest extends Scene {
    @BeforeEach
    void roomForEverything() {
        worker("a", nodes(20).gpusEach(8));
    }

    @Test
    void admitsUpToTheNominalQuotaAndNoFurther() {
        gpuQuota(10);

        var jobs = List.of(submit(pods(2).gpusEach(4)), submit(pods(1).gpusEach(2)), submit(pods(1).gpusEach(1)));

        assertThat(jobs).extracting(Job::cluster).containsExactly("a", "a", "waits");
    }

    @Test
    void quotaIsSharedByAllClusters() {
        gpuQuota(8);
        worker("b", nodes(1).gpusEach(8));
        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("a");

        cordon("a");

        assertThat(submit(pods(1).gpusEach(8)).why().reason()).isEqualTo("WaitingForQuota");
    }

    @Test
    void quotaIsHeldAfterThePodsAreBoundAndReturnsWhenTheJobEnds() {
        gpuQuota(8);
        var first = submit(pods(1).gpusEach(8));
        var second = submit(pods(1).gpusEach(8));

        first.stillUnbound(0);
        assertThat(second.cluster()).isEqualTo("waits");

        first.end();
        assertThat(second.cluster()).isEqualTo("a");
    }

    @Test
    void raisingTheQuotaStartsAWaitingJob() {
        gpuQuota(4);
        var job = submit(pods(1).gpusEach(8));
        assertThat(job.cluster()).isEqualTo("waits");

        gpuQuota(8);

        assertThat(job.cluster()).isEqualTo("a");
    }

    @Test
    void aJobThatFitsNoClusterHoldsNoQuota() {
        gpuQuota(9);

        var jobs = List.of(submit(pods(1).gpusEach(9)), submit(pods(1).gpusEach(8)));

        assertThat(jobs).extracting(Job::cluster).containsExactly("waits", "a");
    }

    @Test
    void podsAreChargedWhereTheQueueCoversThem() {
        quota(group(flavor("any").quota("{pods: 3}")));

        assertThat(List.of(submit(pods(2)), submit(pods(2))))
                .extracting(Job::cluster)
                .containsExactly("a", "waits");
    }

    @Test
    void thePodSetsOfAJobAreChargedTogether() {
        gpuQuota(9);

        var job = submit(
                pods(1).named("leader").gpusEach(1), pods(2).named("workers").gpusEach(4));

        assertThat(job.holding().admission().usage()).isEqualTo(Usage.of("any", resources("{nvidia.com/gpu: 9}")));
        assertThat(submit(pods(1).gpusEach(1)).cluster()).isEqualTo("waits");
    }

    @ParameterizedTest
    @CsvSource({"4, 4Ei", "2, 9223372036854775807", "2147483647, 8Gi", "2147483647, 1e30"})
    void aTotalPastTheLargestLongWaitsAndHarmsNobody(int count, String memory) {
        var huge = submit(pods(count).each("{memory: %s}".formatted(memory)));

        assertThat(huge.why().reason()).isEqualTo("ExceedsMaxQuota");
        assertThat(submit(pods(1).each("{memory: 1Gi}")).cluster()).isEqualTo("a");
    }

    @Test
    void twoBillionPodsThatAskForNothingWaitForRoom() {
        assertThat(submit(pods(Integer.MAX_VALUE)).why().reason()).isEqualTo("FitsNoCluster");
    }

    @Test
    void anAbsurdAdmissionThatComesAndGoesDoesNotWipeOutTheUsageOfOthers() {
        gpuQuota(8);
        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("a");
        var absurd = new ObjectKey("ml", "admitted-elsewhere");

        scheduler.setClaim(absurd, held("", "8Ei"));
        scheduler.setClaim(absurd, new Claim.None());

        assertThat(submit(pods(1).gpusEach(1)).cluster()).isEqualTo("waits");
    }
}
