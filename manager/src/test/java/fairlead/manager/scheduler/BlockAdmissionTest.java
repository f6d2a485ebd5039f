package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BlockAdmissionTest extends Simulation {
    @BeforeEach
    void oneAtATime() {
        configure(new SchedulerConfig(List.of(), Pricing.PLAIN, true));
        queue("a", gpus(100), EVICTS_LOWER);
        queue("b", gpus(100));
        worker("w").nodes(1, 8).nodes(1, 2);
    }

    @Test
    void nothingStartsInAnyQueueUntilTheLastJobIsReady() {
        SimulatedJob first = submit(in("a").gpus(1)).ready(false);
        SimulatedJob second = submit(in("b").gpus(1)).ready(false);
        SimulatedJob third = submit(in("a").gpus(1));
        assertThat(second.outcome()).isEqualTo("WaitingForPodsReady");
        assertThat(second.why().message()).contains(first.key.toString());

        first.ready(true);

        assertThat(List.of(second, third))
                .extracting(SimulatedJob::outcome)
                .containsExactly("w", "WaitingForPodsReady");
    }

    @Test
    void aJobThatEndsWithoutEverBeingReadyLetsTheNextStart() {
        SimulatedJob first = submit(in("a").gpus(1)).ready(false);
        SimulatedJob second = submit(in("a").gpus(1));
        settle();

        first.end();

        assertThat(second.outcome()).isEqualTo("w");
    }

    @Test
    void aPreemptorKeepsWhatItFreedWhileItWaitsItsTurn() {
        run(in("a").gpus(8));
        SimulatedJob slow = submit(in("b").gpus(2)).ready(false);
        settle();
        SimulatedJob urgent = submit(in("a").gpus(8).priority(1));
        letVictimsLeave();
        submit(in("b").gpus(8).priority(2));
        assertThat(urgent.outcome()).isEqualTo("WaitingForPodsReady");

        slow.ready(true);

        assertThat(urgent.outcome()).isEqualTo("w");
    }
}
