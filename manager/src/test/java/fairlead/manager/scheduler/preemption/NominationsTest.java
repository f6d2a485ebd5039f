package fairlead.manager.scheduler.preemption;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What victims free is kept for the preemptor. The preemptor needs a node that two victims ran on, and the first victim has left. */
class NominationsTest extends SchedulerHarness {
    private List<FakeJob> low;
    private FakeJob urgent;

    @BeforeEach
    void firstVictimHasLeft() {
        queue("a", gpus(8), EVICTS_LOWER);
        queue("other", gpus(100));
        worker("w").nodes(1, 8);
        low = run(2, in("a").gpus(4));
        urgent = submit(in("a").gpus(8).priority(5).antiAffinity("urgent", "noisy"));
        assertThat(victims()).isEqualTo(low);
        low.get(0).leave();
    }

    @Test
    void noArrivalTakesTheRoomWhateverItsPriority() {
        for (int priority = 0; priority < 10; priority++) {
            FakeJob arrival = submit(in("other").gpus(1).priority(priority));
            assertThat(arrival.why().message()).contains("set aside for Workload " + urgent.key);
        }
        low.get(1).leave();

        assertThat(urgent.outcome()).isEqualTo("w");
    }

    @Test
    void noArrivalTakesTheQuotaOnAnotherCluster() {
        worker("small").nodes(1, 4);

        assertThat(submit(in("a").gpus(4)).outcome()).isEqualTo("WaitingForQuota");
        assertThat(low.get(0).outcome()).isEqualTo("WaitingForQuota");
        assertThat(submit(in("other").gpus(4)).outcome()).isEqualTo("small");
    }

    @Test
    void noPodThatThePreemptorsAntiAffinityExcludesMovesIn() {
        assertThat(submit(in("other").antiAffinity("noisy", "nobody")).state()).isEqualTo(State.WAITING);
        assertThat(submit(in("other").antiAffinity("quiet", "nobody")).outcome())
                .isEqualTo("w");
    }

    @Test
    void aNewLeaderMakesTheSameNominationAndEvictsNobodyElse() {
        worker("small").nodes(1, 2);
        queue("a", gpus(100));
        FakeJob bystander = run(in("a").gpus(2));
        queue("a", gpus(10));
        FakeJob arrival = submit(in("other").gpus(4));

        restart();

        assertThat(victims()).containsExactly(low.get(1));
        assertThat(arrival.state()).isEqualTo(State.WAITING);
        letVictimsLeave();
        assertThat(urgent.outcome()).isEqualTo("w");
        assertThat(bystander.evictions()).isZero();
    }

    @Test
    void theNominationIsKeptWhileTheClustersLinkDropsForAMoment() {
        worker("small").nodes(1, 4);
        settle();

        worker("w").contact = ClusterInfo.Contact.EXPECTED;

        assertThat(low.get(0).state()).isEqualTo(State.WAITING);
    }

    @Test
    void nobodyElseIsEvictedForQuotaWhileTheVictimsClusterIsAboutToReport() {
        queue("a", gpus(100));
        worker("spare").nodes(1, 4);
        FakeJob bystander = low.get(0);
        assertThat(bystander.outcome()).isEqualTo("spare");
        queue("a", gpus(12));
        worker("spare").nodes(1, 8);
        worker("w").contact = ClusterInfo.Contact.EXPECTED;

        restart();

        assertThat(bystander.outcome()).isEqualTo("spare");
    }

    @Test
    void aStarvingJobDoesNotTakeTheRoom() {
        FakeJob starving = submit(in("other").gpus(8).priority(9).annotated(Names.HOLD_ROOM_ANNOTATION, "0s"));

        letVictimsLeave();

        assertThat(List.of(urgent, starving)).extracting(FakeJob::outcome).containsExactly("w", "WaitingForCapacity");
    }

    @Test
    void theNominationEndsWhenTheClusterIsLost() {
        worker("small").nodes(1, 4);
        settle();

        worker("w").contact = ClusterInfo.Contact.LOST;

        assertThat(low.get(0).outcome()).isEqualTo("small");
    }

    @Test
    void theNominationEndsWhenThePreemptorIsDeleted() {
        assertThat(low.get(0).state()).isEqualTo(State.WAITING);

        urgent.end();

        assertThat(low.get(0).outcome()).isEqualTo("w");
    }

    @Test
    void thePreemptorTakesRoomThatComesFreeElsewhereFirst() {
        queue("a", gpus(12));
        worker("new").nodes(1, 8);

        assertThat(urgent.outcome()).isEqualTo("new");
    }

    @Test
    void aSecondPreemptorDoesNotCountOnTheSameVictims() {
        queue("a", gpus(100));
        worker("second").nodes(2, 4);
        FakeJob next = run(in("a").gpus(4));
        assertThat(low.get(0).outcome()).isEqualTo("second");

        FakeJob alsoUrgent = submit(in("a").pods(2).gpus(4).priority(5));

        assertThat(victims()).containsExactly(low.get(0), low.get(1), next);
        letVictimsLeave();
        assertThat(List.of(urgent, alsoUrgent)).extracting(FakeJob::outcome).containsExactly("w", "second");
    }
}
