package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The work that a change costs is counted in plans, and must not grow with the jobs that it does nothing for. */
class LongQueueTest extends Simulation {
    @Test
    void aFreedNodeIsPlannedForTheJobThatTakesItAndNotForThoseThatAreAlike() {
        queue("q", gpus(10_000));
        worker("a").nodes(2, 8);
        List<Job> running = run(2, in("q").gpus(8));
        List<Job> waiting = submit(900, in("q").gpus(8));
        settle();

        running.get(0).end();

        assertThat(plansForOneRound()).isEqualTo(1);
        assertThat(started(waiting)).isEqualTo(1);
        assertThat(waiting.get(0).outcome()).isEqualTo("a");
    }

    @Test
    void norForJobsThatAllDifferAndDoNotFitIt() {
        queue("q", gpus(100_000));
        worker("a").nodes(200, 8);
        List<Job> running = run(200, in("q").gpus(8));
        IntStream.rangeClosed(2, 200).forEach(pods -> submit(in("q").gpus(8).pods(pods)));
        Job last = submit(in("q").gpus(8));
        settle();

        running.get(0).end();

        assertThat(plansForOneRound()).isEqualTo(1);
        assertThat(last.outcome()).isEqualTo("a");
    }

    @Test
    void roomThatIsHeldIsPlannedOnlyForTheJobThatHoldsIt() {
        queue("q", gpus(10_000));
        worker("a").nodes(1, 100);
        List<Job> running = run(2, in("q").gpus(50));
        Job large = submit(in("q").gpus(100));
        IntStream.rangeClosed(1, 50).forEach(each -> submit(in("q").gpus(each)));
        pass(Duration.ofHours(1));
        assertThat(large.why().message()).contains("is held for it");

        running.get(0).end();

        assertThat(plansForOneRound()).isEqualTo(1);
        assertThat(started(jobs)).isEqualTo(1);
    }

    @Test
    void aLongSearchThatFoundNoVictimsIsRepeatedAfterARest() {
        queue("q", gpus(10_000), EVICTS_LOWER);
        worker("a").nodes(6, 100);
        Job peer = run(in("q").gpus(1).priority(5));
        run(599, in("q").gpus(1));
        Job urgent = submit(in("q").gpus(100).pods(6).priority(5));
        assertThat(urgent.outcome()).isEqualTo("WaitingForCapacity");

        peer.end();

        assertThat(plansForOneRound()).isZero();
        pass(Duration.ofSeconds(2));
        assertThat(urgent.outcome()).isEqualTo("WaitingForPreemptedWorkloads");
    }
}
