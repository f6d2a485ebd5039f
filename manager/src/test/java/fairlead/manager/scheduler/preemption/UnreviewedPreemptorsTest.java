package fairlead.manager.scheduler.preemption;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.SchedulingCycle;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.snapshot.ReviewBook;
import fairlead.manager.scheduler.workload.Placement;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Twenty unlike jobs could preempt on either of two full workers, and neither has reviewed their pods. */
class UnreviewedPreemptorsTest extends SchedulerHarness {
    private static final ReviewBook UNASKED = ReviewBook.EMPTY.withReviewers(Set.of("v", "w"));

    @BeforeEach
    void fillTheWorkers() {
        queue("a", gpus(1000), EVICTS_LOWER);
        worker("v").nodes(1, 20);
        worker("w").nodes(1, 20);
        run(2, in("a").gpus(20));
        IntStream.rangeClosed(1, 20).forEach(size -> submit(in("a").gpus(size).priority(9)));
        maxChangesPerCycle = 3;
    }

    @Test
    void aCycleEndsToAskEveryCandidateInsteadOfSeekingVictimsForTheWholeQueue() {
        setReviews(UNASKED);

        SchedulingCycle.Result cycle = plan().orElseThrow();

        assertThat(cycle.plans()).isLessThanOrEqualTo(4);
        assertThat(cycle.outcome().decisions())
                .hasSize(3)
                .allSatisfy(decision -> assertThat(((Placement.AwaitReview) decision.placement()).clusters())
                        .containsExactlyInAnyOrder("v", "w"));
    }

    @Test
    void jobsThatAwaitAnAnswerDoNotUseUpTheCycle() {
        setReviews(UNASKED.withAsked("review", List.of("v", "w")));

        assertThat(plan().orElseThrow().isComplete()).isTrue();
    }
}
