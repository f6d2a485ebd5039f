package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.inQueue;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.scenarios.eviction.PreemptionTest.filling;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A team's job that the only worker refuses, and a borrower of that team's quota. */
class FailedStartsTest extends CoreFixture {
    private FakeAgent worker;

    @BeforeEach
    void theOwnerLendsAllTheQuota() {
        editWorker("worker2", "spec: {givenUp: true}");
        worker = connect("worker1");
        editQueue("spec: {cohortName: lab}");
        setQuota(0);
        addQueue("owner", 8, "spec: {cohortName: lab, preemption: {reclaimWithinCohort: Any}}");
    }

    @Test
    void aJobThatOnlyEverFailedOnFreeQuotaReclaimsAsSoonAsItIsTriedAgain() {
        submit(gang("owned", 1, 8, inQueue("owner")));
        for (int failures = 1; failures < 10; failures++) {
            refuse();
            pass(Duration.ofMinutes(1));
        }
        refuse();
        submit(gang("train", 1, 8));

        assertThat(secondsUntilTheBorrowerIsEvicted()).isEqualTo(60);
        assertThat(conditionsOf("owned").isTrue("Admitted")).isTrue();
    }

    @Test
    void aJobThatEvictsOthersInVainDoesSoEverLessOftenButNeverGivesUp() {
        submit(gang("train", 1, 8));
        submit(gang("owned", 1, 8, inQueue("owner")));
        List<Long> pauses = new ArrayList<>();

        for (int tries = 0; tries < 8; tries++) {
            pauses.add(secondsUntilTheBorrowerIsEvicted());
            refuse();
        }

        assertThat(pauses).containsExactly(0L, 10L, 20L, 40L, 60L, 120L, 240L, 480L);
    }

    @Test
    void aNewLeaderKeepsThePause() {
        submit(gang("train", 1, 8));
        submit(gang("owned", 1, 8, inQueue("owner")));
        for (int tries = 0; tries < 5; tries++) {
            secondsUntilTheBorrowerIsEvicted();
            refuse();
        }
        Attempt borrower = latest();

        restartManager();
        worker = connect("worker1", filling(borrower));
        worker.say(node("n1", 0, ""), filling(borrower));

        pass(Duration.ofSeconds(119));
        assertThat(worker.removals()).isEmpty();
        pass(Duration.ofSeconds(1));
        assertThat(worker.removals()).hasSize(1);
    }

    private void refuse() {
        Attempt attempt = latest();
        assertThat(conditionsOf("owned").isTrue("Admitted")).isTrue();
        worker.say(report(attempt, Phase.REJECTED));
        worker.say(report(attempt, Phase.GONE));
    }

    /** The borrower runs until it is evicted, and then stops at once. */
    private long secondsUntilTheBorrowerIsEvicted() {
        Attempt borrower = latest();
        worker.say(node("n1", 0, ""), filling(borrower));
        Instant start = now();
        while (!workloadConditions().isTrue("Evicted")) {
            assertThat(now()).isBefore(start.plus(Duration.ofHours(1)));
            pass(Duration.ofSeconds(1));
        }
        assertThat(workloadConditions().reason("Preempted")).isEqualTo("InCohortReclamation");
        worker.say(node("n1", 8, ""), report(borrower, Phase.GONE));
        return Duration.between(start, now()).toSeconds();
    }

    private Attempt latest() {
        return worker.assigned().get(worker.assigned().size() - 1);
    }
}
