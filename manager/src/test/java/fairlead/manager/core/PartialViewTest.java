package fairlead.manager.core;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.patched;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.hello;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.limits.Thresholds;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** More workloads are due than one turn takes, so for a while the scheduler knows only some of their claims. */
class PartialViewTest extends CoreFixture {
    private static final int JOBS = Thresholds.MAX_WORKLOADS_PER_TURN + 10;

    @BeforeEach
    void manyJobsWaitForACluster() {
        setQuota(8);
        IntStream.range(0, JOBS).forEach(i -> submit(gang("job-" + i, 1, 8)));
    }

    @Test
    void aNewLeaderPlansNothingAndWritesNoCountsUntilItHasSeenEveryWorkload() {
        writes().clear();

        inOneBatch(() -> {
            editQueue("status: null");
            restartManager();
        });

        assertThat(turnsBehind()).isPositive();
        assertThat(decidedWhileBehind()).noneMatch(Effect.Compute.class::isInstance);
        assertThat(writes())
                .filteredOn(write -> write.type().equals(HubTypes.CLUSTER_QUEUE))
                .extracting(write -> write.body().at("/status/pendingWorkloads").asInt())
                .containsExactly(JOBS);
    }

    @Test
    void aPlanIsNotCommittedWhileTheDeletionOfItsJobIsStillDue() {
        FakeAgent agent = dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid"));
        holdComputations();
        agent.inventory();
        ObjectKey deleted = ObjectKey.of(workload("job-0"));
        int behindBefore = turnsBehind();

        inOneBatch(() -> {
            IntStream.range(1, JOBS)
                    .forEach(i ->
                            edit(JOB.type(), new ObjectKey("ml", "job-" + i), "metadata: {labels: {seen: again}}"));
            delete(JOB.type(), new ObjectKey("ml", "job-0"));
            assertThat(releaseComputations())
                    .anyMatch(result -> result instanceof Computation.Cycle cycle
                            && cycle.result()
                                    .outcome()
                                    .snapshot()
                                    .admitted()
                                    .get(deleted)
                                    .isPresent());
        });

        assertThat(turnsBehind()).isGreaterThan(behindBefore);
        assertThat(decidedWhileBehind()).noneMatch(Effect.Scheduled.class::isInstance);
        assertThat(agent.assigned()).hasSize(1);
        assertThat(clusterOf("job-1")).isEqualTo("worker1");
    }

    @Test
    void anEditOfAQueueDoesNotStopSchedulingWhileItsWaitingJobsAreRevisited() {
        int behindBefore = turnsBehind();

        editQueue("spec: {namespaceSelector: {matchLabels: {team: other}}}");

        assertThat(turnsBehind()).isEqualTo(behindBefore);
        pass(Duration.ofSeconds(10));
        assertThat(whyWaits("job-" + (JOBS - 1)).message()).contains("namespaceSelector");
    }

    @Test
    void aPlanIsNotCommittedOnAClaimThatSuchAnEditHasOutdated() {
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: high}, value: 10}");
        submit(patched(gang("last", 1, 8), "metadata: {labels: {kueue.x-k8s.io/priority-class: high}}"));
        FakeAgent agent = dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid"));
        holdComputations();
        agent.inventory();

        inOneBatch(() -> {
            editQueue("spec: {namespaceSelector: {matchLabels: {team: other}}}");
            assertThat(releaseComputations())
                    .anyMatch(result -> result instanceof Computation.Cycle cycle
                            && !cycle.result().proposals().isEmpty());
        });

        assertThat(agent.assigned()).isEmpty();
    }
}
