package fairlead.manager.scheduler.queue;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueueOrderTest extends SchedulerHarness {
    private static final JobRequest SMALL = in("fleet").gpus(1);
    private static final JobRequest TOO_LARGE = in("fleet").pods(2).gpus(8);

    @BeforeEach
    void roomForOneLargeJob() {
        queue("fleet", PLENTY_OF_QUOTA);
        worker("a").nodes(1, 8);
    }

    @Test
    void higherPriorityGoesBeforeAge() {
        var three = List.of(large(Integer.MIN_VALUE, 0), large(0, 1), large(Integer.MAX_VALUE, 2));

        assertThat(three).extracting(FakeJob::outcome).containsExactly("WaitingForCapacity", "WaitingForCapacity", "a");
    }

    @Test
    void withinAPriorityTheOlderJobGoesFirstHoweverLateItIsSeen() {
        assertThat(List.of(large(0, 9), large(0, 1)))
                .extracting(FakeJob::outcome)
                .containsExactly("WaitingForCapacity", "a");
    }

    @Test
    void jobsOfTheSameSecondKeepTheirOrderOfArrival() {
        assertThat(List.of(large(0, 1), large(0, 1)))
                .extracting(FakeJob::outcome)
                .containsExactly("a", "WaitingForCapacity");
    }

    @Test
    void freedRoomGoesToTheJobThatWaitedAndNotToANewcomer() {
        FakeJob running = large(0, 0);
        FakeJob waiting = large(0, 1);
        assertThat(waiting.outcome()).isEqualTo("WaitingForCapacity");

        running.end();
        FakeJob newcomer = large(0, 2);

        assertThat(List.of(waiting, newcomer)).extracting(FakeJob::outcome).containsExactly("a", "WaitingForCapacity");
    }

    @Test
    void bestEffortFifoLetsASmallJobPassOneThatDoesNotFit() {
        assertThat(List.of(submit(TOO_LARGE), submit(SMALL)))
                .extracting(FakeJob::outcome)
                .containsExactly("FitsNoCluster", "a");
    }

    @Test
    void strictFifoHoldsUpALaterArrivalUntilTheHeadLeaves() {
        queue("fleet", STRICT);
        FakeJob head = submit(TOO_LARGE);
        assertThat(head.outcome()).isEqualTo("FitsNoCluster");

        FakeJob small = submit(SMALL);
        assertThat(small.outcome()).isEqualTo("PendingEvaluation");

        head.end();
        assertThat(small.outcome()).isEqualTo("a");
    }

    @Test
    void strictFifoLetsAHigherPriorityBecomeTheHead() {
        queue("fleet", STRICT);
        assertThat(submit(TOO_LARGE).outcome()).isEqualTo("FitsNoCluster");

        assertThat(large(1, 9).outcome()).isEqualTo("a");
    }

    @Test
    void whenNothingHasChangedNothingIsDecidedAgain() {
        assertThat(submit(TOO_LARGE).outcome()).isEqualTo("FitsNoCluster");

        assertThat(schedule()).isEmpty();
    }

    private FakeJob large(int priority, int createdAtSecond) {
        return submit(in("fleet").gpus(8).priority(priority), Instant.ofEpochSecond(createdAtSecond));
    }
}
