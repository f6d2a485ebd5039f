package fairlead.manager.core;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.scheduler.Proposal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A scheduling cycle, or a computation of reasons, returns after its job was deleted or edited. */
class LateComputationsTest extends CoreFixture {
    private static final ObjectKey TRAIN = new ObjectKey("ml", "train");

    private FakeAgent agent;

    @BeforeEach
    void oneFreeNode() {
        agent = connect("worker1");
        holdComputations();
    }

    @Test
    void aDeletedJobIsNotDispatchedAndLeavesItsRoomToTheNext() {
        submit();
        Attempt next = submit(gang("next", 1, 8));

        delete(JOB.type(), TRAIN);

        assertThat(releaseComputations()).anyMatch(LateComputationsTest::admits);
        assertThat(agent.assigned()).containsExactly(next);
    }

    @Test
    void aJobThatHasGrownIsNotDispatchedOnItsOldPlan() {
        submit();

        editJob("spec: {parallelism: 2}");

        assertThat(releaseComputations()).anyMatch(LateComputationsTest::admits);
        assertThat(agent.assigned()).isEmpty();
        assertThat(whyWaits("train").message()).contains("all 2 pods");
        agent.has(List.of(node("n1", 8, ""), node("n2", 8, "")));
        assertThat(agent.copy().at("/spec/parallelism").asInt()).isEqualTo(2);
    }

    @Test
    void theReasonOfADeletedJobIsNotWritten() {
        ObjectKey workload = submitAndStartComputingItsReason();
        inOneBatch(() -> {
            delete(JOB.type(), TRAIN);
            delete(HubTypes.WORKLOAD, workload);
        });
        writes().clear();

        assertThat(releaseComputations()).anyMatch(result -> explains(result, workload));

        pass(Duration.ofSeconds(6));
        assertThat(writes()).noneMatch(write -> write.type().equals(HubTypes.WORKLOAD));
    }

    @Test
    void anEditedJobIsNeverToldTheReasonOfItsOldSize() {
        ObjectKey workload = submitAndStartComputingItsReason();
        editJob("spec: {parallelism: 3}");

        assertThat(releaseComputations()).anyMatch(result -> explains(result, workload));

        assertThat(whyWaits("train").message()).contains("all 3 pods");
        assertThat(writes()).noneMatch(write -> String.valueOf(write.body()).contains("all 2 pods"));
    }

    private ObjectKey submitAndStartComputingItsReason() {
        submit(gang("train", 2, 8));
        finishComputations();
        return ObjectKey.of(workload());
    }

    private static boolean admits(Computation result) {
        return result instanceof Computation.Cycle cycle
                && cycle.result().proposals().stream().anyMatch(Proposal.Admit.class::isInstance);
    }

    private static boolean explains(Computation result, ObjectKey workload) {
        return result instanceof Computation.Reasons reasons
                && reasons.byWorkload().containsKey(workload);
    }
}
