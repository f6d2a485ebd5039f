package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.GPU;
import static fairlead.manager.scheduler.Specs.IN_COHORT;
import static fairlead.manager.scheduler.Specs.RECLAIMS;
import static fairlead.manager.scheduler.Specs.gpus;
import static fairlead.manager.scheduler.Specs.quota;
import static fairlead.manager.scheduler.Specs.resource;
import static fairlead.manager.scheduler.Specs.weight;
import static fairlead.manager.scheduler.queue.SchedulerConfig.Strategy.LESS_THAN_INITIAL_SHARE;
import static fairlead.manager.scheduler.queue.SchedulerConfig.Strategy.LESS_THAN_OR_EQUAL_TO_FINAL_SHARE;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Unless a test says otherwise, the queues a and b have no quota of their own and share 12 GPUs. */
class FairSharingTest extends Simulation {
    @BeforeEach
    void twoTenants() {
        strategies(LESS_THAN_OR_EQUAL_TO_FINAL_SHARE, LESS_THAN_INITIAL_SHARE);
        worker("w").nodes(1, 100);
        cohort("all", gpus(12));
        queue("a", IN_COHORT, gpus(0), RECLAIMS);
        queue("b", IN_COHORT, gpus(0), RECLAIMS);
    }

    @Test
    void aShareIsTheBorrowedPartOfTheDominantResourceForTheWeight() {
        cohort("all", quota(resource(GPU, 10), resource("cpu", 40)));
        queue("a", quota(resource(GPU, 2), resource("cpu", 0)), weight("2"));

        run(in("a").gpus(2));
        assertThat(shareOf("a")).isZero();
        run(in("a").requesting("{nvidia.com/gpu: 3, cpu: 4}"));
        assertThat(shareOf("a")).isEqualTo(1000 * 3 / 12 / 2);
        run(in("a").cpus(16));
        assertThat(shareOf("a")).isEqualTo(1000 * 20 / 40 / 2);
    }

    @Test
    void theQueueWithTheLowerShareIsAdmittedFirstWhateverThePriority() {
        List<SimulatedJob> ofA = submit(12, in("a").gpus(1).priority(9));
        List<SimulatedJob> ofB = submit(12, in("b").gpus(1));

        assertThat(List.of(started(ofA), started(ofB))).containsExactly(6L, 6L);
        assertThat(victims()).isEmpty();
    }

    /** The weights are those of the tree on Kueue's page about Cohorts. */
    @Test
    void organisationsEndUpWithThreeQuartersAndOneQuarter() {
        cohort("important", "parentName: all", weight("0.75"));
        cohort("regular", "parentName: all", weight("0.25"));
        queue("a", "cohortName: important");
        queue("b", "cohortName: regular");
        List<SimulatedJob> ofB = run(12, in("b").gpus(1));

        List<SimulatedJob> ofA = submit(12, in("a").gpus(1));
        letVictimsLeave();

        assertThat(List.of(started(ofA), started(ofB))).containsExactly(9L, 3L);
    }

    @Test
    void aLatecomerEvictsUntilTheSharesAreEqualAndNoFurther() {
        run(12, in("b").gpus(1));

        List<SimulatedJob> ofA = submit(12, in("a").gpus(1));

        assertThat(victims()).hasSize(6).allMatch(job -> job.outcome().equals("InCohortFairSharing"));
        letVictimsLeave();
        assertThat(started(ofA)).isEqualTo(6);
        assertThat(evictions()).isEqualTo(6);
    }

    @Test
    void roomIsSharedFairlyWhereQuotaIsPlentiful() {
        cohort("all", gpus(1000));
        run(10, in("b").gpus(10));

        List<SimulatedJob> ofA = submit(10, in("a").gpus(10));
        letVictimsLeave();

        assertThat(started(ofA)).isEqualTo(5);
        assertThat(evictions()).isEqualTo(5);
    }

    @Test
    void theVictimIsFromTheQueueWithTheHighestShare() {
        queue("c", IN_COHORT, gpus(0));
        List<SimulatedJob> ofB = run(4, in("b").gpus(2).priority(5));
        run(2, in("c").gpus(2));

        submit(in("a").gpus(2));

        assertThat(victims()).containsExactly(ofB.get(3));
    }

    @Test
    void onlyTheSecondStrategyEvictsAJobThatIsItsQueuesWholeShare() {
        strategies(LESS_THAN_OR_EQUAL_TO_FINAL_SHARE);
        SimulatedJob large = run(in("b").gpus(12));
        submit(in("a").gpus(4));
        assertThat(victims()).isEmpty();

        strategies(LESS_THAN_INITIAL_SHARE);

        assertThat(victims()).containsExactly(large);
    }

    @Test
    void aQueueWithinItsNominalQuotaReclaimsWhateverTheWeights() {
        cohort("all", gpus(0));
        queue("a", gpus(12), weight("0"));
        SimulatedJob borrower = run(in("b").gpus(12));

        submit(in("a").gpus(12));

        assertThat(borrower.outcome()).isEqualTo("InCohortReclamation");
    }

    @Test
    void aQueueOfWeightZeroBorrowsOnlyWhatNobodyWants() {
        queue("b", weight("0"));
        run(12, in("b").gpus(1));

        List<SimulatedJob> ofA = submit(12, in("a").gpus(1));
        letVictimsLeave();

        assertThat(started(ofA)).isEqualTo(12);
    }

    @Test
    void equalJobsDoNotEvictEachOther() {
        run(in("b").gpus(12));

        assertThat(submit(in("a").gpus(12).priority(9)).outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void norDoJobsThatLeaveEqualSharesAsTheyAre() {
        cohort("all", quota(resource(GPU, 12), resource("cpu", 10)));
        Stream.of("a", "b").forEach(name -> queue(name, quota(resource(GPU, 0), resource("cpu", 0))));
        queue("c", IN_COHORT, quota(resource(GPU, 0), resource("cpu", 0)), weight("100"));
        run(in("a").gpus(6));
        run(in("b").gpus(6));
        run(in("c").cpus(8));
        run(in("b").cpus(2));

        submit(in("a").cpus(2));

        assertThat(victims()).isEmpty();
    }

    @Test
    void nobodyIsEvictedWhoWouldThenHaveTheRightToEvictThePreemptor() {
        queue("b", weight("0.5"));
        run(in("b").gpus(11));
        run(in("b").gpus(1));

        submit(in("a").gpus(12));

        assertThat(victims()).isEmpty();
    }

    private int evictions() {
        return jobs.stream().mapToInt(job -> job.evictions).sum();
    }

    private void strategies(SchedulerConfig.Strategy... inOrder) {
        configure(new SchedulerConfig(List.of(inOrder), Pricing.PLAIN, false));
    }
}
