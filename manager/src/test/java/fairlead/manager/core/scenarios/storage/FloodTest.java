package fairlead.manager.core.scenarios.storage;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Bulk;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Urgency;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.limits.Thresholds;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What the core does so that many jobs, or large ones, hold up no others. */
class FloodTest extends CoreFixture {
    private static final String ARGS = "/spec/template/spec/containers/0/args";

    @Test
    void eachWriteIsRankedByWhatDependsOnIt() {
        setQuota(8);
        submit(gang("train", 1, 8));
        assertThat(takeUrgencies()).containsExactly(Urgency.ARRIVAL);

        pass(Duration.ofSeconds(10));
        assertThat(takeUrgencies()).containsOnly(Urgency.WAITING);

        connect("worker1");
        assertThat(takeUrgencies()).containsExactly(Urgency.QUOTA);

        submit(gang("cancelled", 1, 8));
        takeUrgencies();
        delete(JOB.type(), new ObjectKey("ml", "cancelled"));
        assertThat(takeUrgencies()).containsOnly(Urgency.TIDYING);
    }

    @Test
    void anotherNamespacesJobGetsItsWorkloadInTheFirstTurnOfAFlood() {
        effects().clear();

        inOneBatch(() -> {
            IntStream.range(0, 3 * Thresholds.MAX_WORKLOADS_PER_TURN)
                    .forEach(i -> add(JOB.type(), gang("job-" + i, 1, 8).toString()));
            add(JOB.type(), gang("urgent", 1, 8, "metadata: {namespace: other}").toString());
        });

        assertThat(workloadWrites().subList(0, 2))
                .extracting(write -> write.request().key().namespace())
                .containsExactly("ml", "other");
    }

    @Test
    void aLargeJobReachesItsWorkerWholeAndItsWorkloadStaysSmall() {
        var worker = connect("worker1");
        ObjectNode job = gang("train", 1, 8);
        job.withArray(ARGS).add("x".repeat(500 << 10));

        var attempt = submit(job);
        worker.say(running(attempt, "{active: 1}"));
        pass(Duration.ofSeconds(10));

        assertThat(worker.assigned()).containsExactly(attempt);
        assertThat(worker.copy().at(ARGS).equals(job.at(ARGS))).isTrue();
        assertThat(Bulk.sizeOf(workload())).isLessThan(Bulk.MIN_BYTES);
        assertThat(workloadWrites())
                .isNotEmpty()
                .allMatch(write -> (write.objectBytes() > Bulk.MIN_BYTES)
                        == write.request().type().equals(JOB.type()));
    }

    private List<Urgency> takeUrgencies() {
        List<Urgency> urgencies =
                workloadWrites().stream().map(Effect.Write::urgency).toList();
        effects().clear();
        return urgencies;
    }

    private List<Effect.Write> workloadWrites() {
        return effects().stream()
                .filter(Effect.Write.class::isInstance)
                .map(Effect.Write.class::cast)
                .filter(write -> write.workload() != null)
                .toList();
    }
}
