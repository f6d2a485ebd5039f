package fairlead.manager.scheduler.nodes;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeCluster;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scheduler assumes that dispatched pods take their room, though no report shows them until they are bound. */
class AssumedPodsTest extends SchedulerHarness {
    private static final JobRequest POD = in("fleet");

    private FakeCluster cluster;

    @BeforeEach
    void oneNodeThatBindsNoPods() {
        queue("fleet", PLENTY_OF_QUOTA);
        cluster = worker("a").nodes(1, 8);
        cluster.bindsPods = false;
    }

    @Test
    void twoJobsBeforeTheNextReportDoNotGetTheSameGpus() {
        assertThat(submit(2, POD.gpus(8))).extracting(FakeJob::outcome).containsExactly("a", "WaitingForCapacity");
    }

    @Test
    void aReportThatDoesNotShowThePodsYetFreesNothing() {
        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("a");

        reconnectAgents();

        assertThat(submit(POD.gpus(1)).outcome()).isEqualTo("WaitingForCapacity");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aPodIsCountedOnceWhetherItIsBoundOrNot(int bound) {
        run(POD.pods(2).gpus(2)).bindPods(bound);

        assertThat(submit(POD.gpus(5)).outcome()).isEqualTo("WaitingForCapacity");
        assertThat(submit(POD.gpus(4)).outcome()).isEqualTo("a");
    }

    @Test
    void aPodThatIsCrowdedOutForAMomentKeepsWhatIsLeftOfItsNode() {
        cluster.leaveFree("n0", GPU, 4);
        assertThat(submit(POD.gpus(4)).outcome()).isEqualTo("a");

        cluster.leaveFree("n0", GPU, 3);

        assertThat(submit(POD.gpus(2)).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aJobThatEndsBeforeItIsBoundGivesItsRoomBack() {
        FakeJob first = submit(POD.gpus(8));
        FakeJob second = submit(POD.gpus(8));
        assertThat(second.outcome()).isEqualTo("WaitingForCapacity");

        first.end();

        assertThat(second.outcome()).isEqualTo("a");
    }

    @Test
    void aNewLeaderCountsAnAdmissionThatItReadsBeforeTheClustersReport() {
        run(POD.gpus(8));

        restart();

        assertThat(submit(POD.gpus(1)).outcome()).isEqualTo("WaitingForCapacity");
    }
}
