package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AntiAffinityTest extends Simulation {
    private static final Ask LONER = in("a").gpus(1).shunning("train", "train");

    @BeforeEach
    void twoNodes() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(2, 8);
    }

    @Test
    void podsThatShunEachOtherNeedANodeEach() {
        SimulatedJob job = submit(LONER.pods(3));
        assertThat(job.why().message()).contains("with their anti-affinity; nearest: w, 2");

        worker("wide").nodes(3, 1);

        assertThat(job.outcome()).isEqualTo("wide");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void thePodsOfOtherJobsCountWhetherReportedOrOnlyPromised(boolean lag) {
        settle();
        reportsLag = lag;
        run(2, LONER);

        assertThat(submit(LONER).outcome()).isEqualTo("WaitingForCapacity");
        assertThat(submit(in("a").gpus(1)).outcome()).isEqualTo("w");
    }

    @Test
    void aResidentKeepsOutThoseItShuns() {
        run(in("a").pods(2).gpus(5).shunning("serve", "train"));

        assertThat(submit(LONER).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void preemptionEvictsThePodThatIsShunnedAndNotItsNeighbours() {
        SimulatedJob shunned = run(LONER.pods(2));
        run(2, in("a").gpus(1));

        submit(LONER.priority(1));

        assertThat(victims()).containsExactly(shunned);
    }
}
