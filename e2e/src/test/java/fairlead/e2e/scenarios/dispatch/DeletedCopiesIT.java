package fairlead.e2e.scenarios.dispatch;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.e2e.fixtures.CustomJob;
import fairlead.e2e.fixtures.KindExample;
import fairlead.e2e.fixtures.KindScenario;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Exclusive;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Someone other than Fairlead deletes copies on the worker. */
@Tag("slow")
class DeletedCopiesIT extends KindScenario {
    @Test
    @Exclusive
    void aCopyOfAnyKindThatEndsAndIsDeletedWhileFairleadIsDownKeepsItsResult() {
        openQueueTo("worker1");
        Map<KindExample, CustomJob> jobs = submitAll(
                Stream.of(KindExample.values()).filter(example -> !example.success.isEmpty()),
                Manifest::runningForever);
        SubmittedJob failing =
                tenant.submit(job("failing").with(it -> it.getSpec().setBackoffLimit(0)));
        jobs.forEach((example, job) -> job.awaitRunning(worker1, 1, example.podSets));
        var doomed = failing.awaitRunning();
        long pods = podsEverCreated(sandbox);

        stopFairlead();
        worker1.endPod(doomed, 1);
        eventually(() -> assertThat(hasEnded(Json.tree(failing.on(worker1)))).isTrue());
        deleteOnWorker("failing");
        eventually(() -> assertThat(failing.podsOn(worker1)).isEmpty());
        endPodsOn(worker1, 0);
        for (CustomJob job : jobs.values()) {
            eventually(
                    () -> assertThat(hasEnded(job.on(worker1))).as(job.name()).isTrue());
            deleteOnWorker(job);
        }
        sandbox.restore();

        failing.awaitEnd("Failed");
        eventually(failing::assertNowhere);
        for (CustomJob job : jobs.values()) {
            job.awaitFinished("Succeeded");
            eventually(() -> assertThat(job.on(worker1)).as(job.name()).isEmpty());
        }
        assertThat(podsEverCreated(sandbox)).isEqualTo(pods);
    }

    @Test
    @Exclusive
    void aKeptCopyCanBeDeletedWithoutFairleadAndAnEndAfterADeletionIsNoResult() {
        openQueueTo("worker1");
        SubmittedJob kept = tenant.submit(job("kept").brief()).awaitEnd("Complete");
        CustomJob cutShort = submit(KindExample.PYTORCH.manifest().runningForever());
        cutShort.awaitRunning(worker1, 1, KindExample.PYTORCH.podSets);
        eventually(
                () -> assertThat(kept.on(worker1).getMetadata().getFinalizers()).isEmpty());

        stopFairlead();
        deleteOnWorker("kept");
        eventually(kept::assertNowhere);
        deleteOnWorker(cutShort);
        Instant deleted = Instant.parse(Json.text(cutShort.on(worker1).at("/metadata/deletionTimestamp")));
        eventually(() -> assertThat(Instant.now()).isAfter(deleted.plusSeconds(1)));
        // Simulates pods that exit with code 0 on SIGTERM.
        endPodsOn(worker1, 0);
        eventually(() -> assertThat(hasEnded(cutShort.on(worker1))).isTrue());
        sandbox.restore();

        cutShort.awaitRunning(worker1, 2, KindExample.PYTORCH.podSets);
        assertThat(cutShort.evictions()).containsExactly("CopyLost");
        eventually(() -> assertThat(Meta.of(kept.workload()).finalizers()).isEmpty());
        assertThat(kept.evictions()).isEmpty();
    }

    private void stopFairlead() {
        fleet.manager().kill();
        worker1.agent().kill();
    }

    private void deleteOnWorker(CustomJob job) {
        worker1.client().raw(job.path() + "?propagationPolicy=Background", "DELETE", null);
    }

    /** In the foreground, as Kubernetes's own TTL controller does. */
    private void deleteOnWorker(String job) {
        tenant.tryKubectl(worker1, "delete", "job.batch", job, "--cascade=foreground", "--wait=false")
                .orThrow();
    }

    private static boolean hasEnded(JsonNode copy) {
        return JobKinds.BUILT_IN
                .ofObject((ObjectNode) copy)
                .flatMap(kind -> kind.outcome(copy))
                .isPresent();
    }
}
