package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueueOrderTest extends Scene {
    @BeforeEach
    void roomForOneLargeJob() {
        worker("a", nodes(1).gpusEach(8));
    }

    @Test
    void higherPriorityGoesBeforeAge() {
        var jobs = List.of(large(Integer.MIN_VALUE, 0), large(0, 1), large(Integer.MAX_VALUE, 2));

        assertThat(jobs).extracting(Job::cluster).containsExactly("waits", "waits", "a");
    }

    @Test
    void withinAPriorityTheOlderJobGoesFirstHoweverLateItIsSeen() {
        assertThat(List.of(large(0, 9), large(0, 1))).extracting(Job::cluster).containsExactly("waits", "a");
    }

    @Test
    void jobsOfTheSameSecondKeepTheirOrderOfArrival() {
        assertThat(List.of(large(0, 1), large(0, 1))).extracting(Job::cluster).containsExactly("a", "waits");
    }

    @Test
    void freedRoomGoesToTheJobThatWaitedAndNotToANewcomer() {
        var running = large(0, 0);
        var waiting = large(0, 1);
        assertThat(waiting.cluster()).isEqualTo("waits");

        running.end();
        var newcomer = large(0, 2);

        assertThat(List.of(waiting, newcomer)).extracting(Job::cluster).containsExactly("a", "waits");
    }

    @Test
    void bestEffortFifoLetsASmallJobPassOneThatDoesNotFit() {
        var jobs = List.of(submit(pods(2).gpusEach(8)), submit(pods(1).gpusEach(1)));

        assertThat(jobs).extracting(Job::cluster).containsExactly("waits", "a");
    }

    @Test
    void strictFifoHoldsUpALaterArrivalUntilTheHeadLeaves() {
        strictFifo();
        var head = submit(pods(2).gpusEach(8));
        assertThat(head.cluster()).isEqualTo("waits");

        var small = submit(pods(1).gpusEach(1));
        assertThat(small.cluster()).isEqualTo("waits");

        head.end();
        assertThat(small.cluster()).isEqualTo("a");
    }

    @Test
    void strictFifoLetsAHigherPriorityBecomeTheHead() {
        strictFifo();
        assertThat(submit(pods(2).gpusEach(8)).cluster()).isEqualTo("waits");

        assertThat(large(1, 9).cluster()).isEqualTo("a");
    }

    @Test
    void whenNothingHasChangedNothingIsDecidedAgain() {
        assertThat(submit(pods(2).gpusEach(8)).cluster()).isEqualTo("waits");

        assertThat(scheduler.schedule(Instant.EPOCH)).isEmpty();
    }

    private Job large(int priority, int createdAtSecond) {
        return submit(priority, Instant.ofEpochSecond(createdAtSecond), Map.of(), pods(1).gpusEach(8));
    }
}
