package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartialAdmissionTest extends SchedulerHarness {
    private static final JobRequest ELASTIC = in("a").pods(20).gpus(1).atLeast(5);

    @BeforeEach
    void oneNode() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(1, 24);
    }

    @ParameterizedTest
    @CsvSource({"100, 20", "19, 19", "11, 11", "5, 5"})
    void aJobGetsAsManyPodsAsTheQuotaAllows(int quota, int pods) {
        queue("a", gpus(quota));

        assertThat(podsOf(submit(ELASTIC))).isEqualTo(pods);
    }

    @Test
    void aJobGetsAsManyPodsAsOneClusterHasRoomForAndIsChargedOnlyForThose() {
        queue("a", gpus(31));
        run(in("a").gpus(18));
        worker("second").nodes(1, 9);

        assertThat(podsOf(submit(ELASTIC))).isEqualTo(9);
        assertThat(startedOf(6, in("a").gpus(1))).isEqualTo(31 - 18 - 9);
    }

    @Test
    void aJobWaitsIfEvenItsMinimumDoesNotFit() {
        run(in("a").gpus(20));

        assertThat(submit(ELASTIC).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aJobFitsNoClusterOnlyIfItsMinimumFitsNone() {
        assertThat(submit(ELASTIC.pods(30).atLeast(25)).outcome()).isEqualTo("FitsNoCluster");
        assertThat(podsOf(submit(ELASTIC.pods(30)))).isEqualTo(24);
    }

    @Test
    void aPreemptorDoesNotStartSmallerWhenItsFirstVictimLeaves() {
        run(in("a").gpus(8).priority(9));
        List<FakeJob> low = run(2, in("a").gpus(8));
        FakeJob job = submit(ELASTIC.priority(1));
        assertThat(victims()).isEqualTo(low);

        low.get(0).leave();
        assertThat(job.state()).isEqualTo(State.WAITING);
        letVictimsLeave();

        assertThat(podsOf(job)).isEqualTo(16);
    }

    private static int podsOf(FakeJob job) {
        return job.admission().charges().get(0).count();
    }
}
