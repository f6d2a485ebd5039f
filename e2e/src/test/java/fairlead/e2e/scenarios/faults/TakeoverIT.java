package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.chaos.ManagerWrites;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.manager.limits.TakeoverLimits;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A standby takes over a queue that is too long to be listed again. */
@OwnSandbox(replicated = true)
@Tag("slow")
class TakeoverIT extends Scenario {

    @Test
    void aStandbyThatMissedAnAdmissionCatchesUpWithoutAListBeforeItDecides(Sandbox sandbox) throws IOException {
        tenant.open(1, "worker1", "worker2");
        SubmittedJob first = tenant.submit(job("first"));
        first.awaitRunning();
        SubmittedJob second = tenant.submit(job("second"));
        second.awaitWaiting("WaitingForQuota", "has 0 unused");
        List<SubmittedJob> queue = IntStream.range(0, TakeoverLimits.MAX_OBJECTS_TO_RELIST)
                .mapToObj(i -> tenant.submit(job("queued-%03d".formatted(i))))
                .toList();
        queue.get(queue.size() - 1).awaitWaiting("WaitingForQuota", "has 0 unused");
        FairleadProcess leader = manager(sandbox, true);
        FairleadProcess standby = manager(sandbox, false);
        standby.awaitReady();
        Proxy link = sandbox.network().toApiServer(standby);
        afterwards(sandbox::restore);
        afterwards(link::restore);

        link.cut();
        first.complete(1);
        String pod = second.awaitRunning().getMetadata().getUid();
        // A released Lease is taken at the first read, while the standby's watches are still backing off.
        leader.stop().join();
        Instant restored = Instant.now();
        link.restore();
        eventually(() -> assertThat(standby.leads()).isTrue());

        assertThat(second.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        Instant quotaFreed = Instant.now();
        second.complete(1);
        queue.get(0).awaitRunning();
        assertThat(Stream.of("worker1", "worker2")
                        .flatMap(worker -> sandbox.worker(worker).controlPlane().audit().since(restored).stream()))
                .filteredOn(write -> write.createdPod() && write.namespace().equals(tenant.name))
                .singleElement()
                .matches(write -> write.time().isAfter(quotaFreed));
        assertThat(ManagerWrites.withoutLease(sandbox.hub().audit().writes())).isEmpty();
        assertThat(Files.readString(standby.log()))
                .contains("ready to take over")
                .doesNotContain("Listing all");
        assertThat(tenant.kubectl("get", "jobs,workloads", "--output=json")).doesNotContain(Names.TAKEOVER_ANNOTATION);
    }

    private static FairleadProcess manager(Sandbox sandbox, boolean leads) {
        return sandbox.managers().stream()
                .filter(manager -> manager.leads() == leads)
                .findFirst()
                .orElseThrow();
    }
}
