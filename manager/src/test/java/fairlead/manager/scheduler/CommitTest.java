package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Something changes between the plan to admit a job and the commit of that plan. */
class CommitTest extends SchedulerHarness {
    private static final JobRequest NODE = in("q").gpus(8);

    private FakeJob job;

    @BeforeEach
    void oneJobIsAboutToBeAdmitted() {
        queue("q", gpus(16), IN_COHORT);
        queue("relative", gpus(0), IN_COHORT);
        worker("w").nodes(2, 8);
        job = submit(NODE);
    }

    @Test
    void aChangeOfNoConcernLeavesThePlanAsItIs() {
        Race race = betweenPlanAndCommit(() -> worker("w").leaveFree("n1", GPU, 0));

        assertThat(race.committed()).hasSize(1).isEqualTo(race.planned());
    }

    @Test
    void noSecondCycleStartsUntilTheFirstIsCommitted() {
        betweenPlanAndCommit(() -> {
            submit(NODE);
            assertThat(plan()).isEmpty();
        });

        assertThat(started(jobs)).isEqualTo(2);
    }

    @Test
    void aDeletedJobIsNotAdmittedButTheJobsPlannedAfterItAre() {
        FakeJob second = submit(NODE);
        FakeJob third = submit(NODE);

        Race race = betweenPlanAndCommit(job::end);

        assertThat(race.planned()).extracting(Scheduler.Decision::workload).containsExactly(job.key, second.key);
        assertThat(race.committed()).extracting(Scheduler.Decision::workload).containsExactly(second.key);
        assertThat(third.outcome()).isEqualTo("w");
    }

    @Test
    void anEditedJobIsChargedWhatItAsksForNow() {
        betweenPlanAndCommit(() -> job.edit(NODE.pods(2))).assertDropped();

        assertThat(job.admission().counts()).containsExactly(entry("set0", 2));
    }

    @Test
    void aJobWhoseFlavorHasChangedGetsTheNewNodeLabels() {
        worker("w").nodes(1, 8, "model: x");

        betweenPlanAndCommit(() -> flavor("default", "nodeLabels: {model: x}")).assertDropped();

        assertThat(job.nodes()).containsExactly("n2");
    }

    @Test
    void aQueueThatWasStoppedAdmitsNothingUntilItGoesOn() {
        betweenPlanAndCommit(() -> queue("q", "stopPolicy: Hold")).assertDropped();
        assertThat(job.state()).isEqualTo(State.WAITING);

        queue("q", "stopPolicy: None");

        assertThat(job.outcome()).isEqualTo("w");
    }

    @Test
    void loweredQuotaAdmitsOnlyTheJobsThatStillFit() {
        FakeJob second = submit(NODE);

        Race race = betweenPlanAndCommit(() -> queue("q", gpus(8)));

        assertThat(race.planned()).hasSize(2);
        assertThat(race.committed()).extracting(Scheduler.Decision::workload).containsExactly(job.key);
        assertThat(second.outcome()).isEqualTo("WaitingForQuota");
        job.end();
        assertThat(second.outcome()).isEqualTo("w");
    }

    @Test
    void quotaThatAnotherQueueHasBorrowedIsNotGivenOutTwice() {
        betweenPlanAndCommit(() -> admitElsewhere(in("relative").gpus(9))).assertDropped();
        assertThat(job.outcome()).isEqualTo("WaitingForQuota");

        jobs.get(1).end();

        assertThat(job.outcome()).isEqualTo("w");
    }

    @Test
    void ifThePlannedNodeIsTakenTheCommitFindsAnotherOfTheSameCluster() {
        worker("w").bindsPods = false;

        Race race = betweenPlanAndCommit(() -> worker("w").leaveFree("n0", GPU, 0));

        assertThat(race.committed()).hasSize(1).isEqualTo(race.planned());
        assertThat(snapshot().expectedNodesOf(job.key).hosts()).containsExactly(entry("set0", List.of("n1")));
    }

    @Test
    void twoJobsDoNotBothGetTheOneNodeThatIsLeft() {
        FakeJob second = submit(NODE);

        betweenPlanAndCommit(() -> worker("w").leaveFree("n0", GPU, 0));

        assertThat(jobsThatAre(State.DISPATCHED)).containsExactly(job);
        assertThat(second.outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void ifEveryNodeIsTakenOrGoneTheNextCycleFindsAnotherCluster() {
        worker("dear", "cost: 9").nodes(1, 8);

        betweenPlanAndCommit(() -> worker("w").leaveFree("n0", GPU, 7).removeNode("n1"))
                .assertDropped();

        assertThat(job.outcome()).isEqualTo("dear");
    }

    @Test
    void nothingIsSentToAClusterThatWasCordoned() {
        worker("dear", "cost: 9").nodes(1, 8);

        betweenPlanAndCommit(() -> worker("w", "cordon: true")).assertDropped();

        assertThat(job.outcome()).isEqualTo("dear");
    }

    @Test
    void nothingIsSentToAClusterThatIsOutOfReachUntilItIsBack() {
        betweenPlanAndCommit(() -> worker("w").contact = ClusterInfo.Contact.EXPECTED)
                .assertDropped();

        worker("w").contact = ClusterInfo.Contact.IN_REACH;

        assertThat(job.outcome()).isEqualTo("w");
    }

    @Test
    void aNewcomerAtTheHeadOfAStrictQueueIsNotOvertaken() {
        queue("q", STRICT);

        betweenPlanAndCommit(() -> submit(NODE.pods(2).priority(1))).assertDropped();
        assertThat(jobs).extracting(FakeJob::outcome).containsExactly("WaitingForQuota", "w");

        jobs.get(1).end();

        assertThat(job.outcome()).isEqualTo("w");
    }

    @Test
    void aNewcomerFurtherBackInAStrictQueueChangesNothing() {
        queue("q", STRICT);

        Race race = betweenPlanAndCommit(() -> submit(NODE.pods(2)));

        assertThat(race.committed()).extracting(Scheduler.Decision::workload).containsExactly(job.key);
    }

    @Test
    void underBlockAdmissionNothingStartsOnceAnotherJobIsNoLongerReady() {
        configure(new SchedulerConfig(List.of(), Pricing.PLAIN, true));
        settle();
        FakeJob second = submit(NODE);

        betweenPlanAndCommit(() -> job.ready(false)).assertDropped();
        assertThat(second.outcome()).isEqualTo("WaitingForPodsReady");

        job.ready(true);

        assertThat(second.outcome()).isEqualTo("w");
    }

    @Test
    void nothingIsHeldForAStarvingJobThatWasDeleted() {
        FakeJob starving = submit(NODE.pods(2));
        pass(Duration.ofHours(1));
        SchedulingCycle.Result cycle = plan().orElseThrow();
        assertThat(cycle.outcome().snapshot().nominations().of(starving.key)).isPresent();

        starving.end();
        commit(cycle);

        assertThat(nominations()).isEmpty();
        assertThat(submit(NODE).outcome()).isEqualTo("w");
    }

    @Test
    void aPreemptorWhoseAdmissionIsDroppedKeepsWhatItHasFreed() {
        queue("q", EVICTS_LOWER);
        settle();
        FakeJob urgent = submit(NODE.pods(2).priority(1));
        assertThat(victims()).containsExactly(job);
        job.leave();

        betweenPlanAndCommit(() -> worker("w").contact = ClusterInfo.Contact.EXPECTED)
                .assertDropped();
        FakeJob rival = submit(in("relative").gpus(8).priority(2));
        settle();
        worker("w").contact = ClusterInfo.Contact.IN_REACH;

        assertThat(List.of(urgent, rival)).extracting(FakeJob::outcome).containsExactly("w", "WaitingForQuota");
        assertThat(rival.evictions()).isZero();
    }
}
