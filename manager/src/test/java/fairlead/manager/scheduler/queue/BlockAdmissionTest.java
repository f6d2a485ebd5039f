package fairlead.manager.scheduler.queue;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.quota.Pricing;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BlockAdmissionTest extends SchedulerHarness {
    @BeforeEach
    void oneAtATime() {
        configure(new SchedulerConfig(List.of(), Pricing.PLAIN, true));
        queue("a", gpus(100), EVICTS_LOWER);
        queue("b", gpus(100));
        worker("w").nodes(1, 8).nodes(1, 2);
    }

    @Test
    void nothingStartsInAnyQueueUntilTheLastJobIsReady() {
        FakeJob first = submit(in("a").gpus(1)).ready(false);
        FakeJob second = submit(in("b").gpus(1)).ready(false);
        FakeJob third = submit(in("a").gpus(1));
        assertThat(second.outcome()).isEqualTo("WaitingForPodsReady");
        assertThat(second.why().message()).contains(first.key.toString());

        first.ready(true);

        assertThat(List.of(second, third)).extracting(FakeJob::outcome).containsExactly("w", "WaitingForPodsReady");
    }

    @Test
    void aJobThatEndsWithoutEverBeingReadyLetsTheNextStart() {
        FakeJob first = submit(in("a").gpus(1)).ready(false);
        FakeJob second = submit(in("a").gpus(1));
        settle();

        first.end();

        assertThat(second.outcome()).isEqualTo("w");
    }

    @Test
    void aPreemptorKeepsWhatItFreedWhileItWaitsItsTurn() {
        run(in("a").gpus(8));
        FakeJob slow = submit(in("b").gpus(2)).ready(false);
        settle();
        FakeJob urgent = submit(in("a").gpus(8).priority(1));
        letVictimsLeave();
        submit(in("b").gpus(8).priority(2));
        assertThat(urgent.outcome()).isEqualTo("WaitingForPodsReady");

        slow.ready(true);

        assertThat(urgent.outcome()).isEqualTo("w");
    }
}
