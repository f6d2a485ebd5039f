package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartialAdmissionTest extends Simulation {
    private static final Ask ELASTIC = in("a").pods(20).gpus(1).atLeast(5);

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
    void orAsManyAsOneClusterHasRoomForAndIsChargedForThose() {
        queue("a", gpus(31));
        run(in("a").gpus(18));
        worker("second").nodes(1, 9);

        assertThat(podsOf(submit(ELASTIC))).isEqualTo(9);
        assertThat(startedOf(6, in("a").gpus(1))).isEqualTo(31 - 18 - 9);
    }

    @Test
    void itWaitsIfEvenItsMinimumDoesNotFit() {
        run(in("a").gpus(20));

        assertThat(submit(ELASTIC).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void itIsHopelessOnlyIfItsMinimumIs() {
        assertThat(submit(ELASTIC.pods(30).atLeast(25)).outcome()).isEqualTo("FitsNoCluster");
        assertThat(podsOf(submit(ELASTIC.pods(30)))).isEqualTo(24);
    }

    @Test
    void havingEvictedForASizeItDoesNotStartSmallerWhenTheFirstVictimLeaves() {
        run(in("a").gpus(8).priority(9));
        List<SimulatedJob> low = run(2, in("a").gpus(8));
        SimulatedJob job = submit(ELASTIC.priority(1));
        assertThat(victims()).isEqualTo(low);

        low.get(0).leave();
        assertThat(job.state()).isEqualTo(State.WAITING);
        letVictimsLeave();

        assertThat(podsOf(job)).isEqualTo(16);
    }

    private static int podsOf(SimulatedJob job) {
        return job.admission().charges().get(0).count();
    }
}
