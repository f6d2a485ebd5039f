package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.Portable;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The manager and the agents are killed without warning. The workers' audit logs show whether a job ran twice. */
@Exclusive
class RestartIT extends Scenario {
    private static final long SEED = 20_261_225;

    @Test
    @Tag("slow")
    void killsInTheMiddleOfABurstLoseNothingAndRunNothingTwice(Sandbox sandbox) {
        tenant.open(8, "worker1", "worker2");
        SubmittedJob steady = tenant.submit(job("steady"));
        Pod steadyPod = steady.awaitRunning();
        Random random = new Random(SEED);
        List<SubmittedJob> jobs = new ArrayList<>();

        for (List<Fleet.Component> victims : List.of(
                List.of(fleet.manager()),
                List.of(worker1.agent(), worker2.agent()),
                List.of(fleet.manager(), worker1.agent()))) {
            Instant start = Instant.now();
            for (int i = 0; i < 10; i++) {
                TestJob job = job("burst-" + jobs.size()).runningFor(random.nextInt(1500) + "ms");
                jobs.add(tenant.submit(random.nextBoolean() ? job : job.gpus(8)));
            }
            // The kill comes after a seeded number of the manager's writes, while many more are under way.
            int writes = 12 + random.nextInt(25);
            eventually(() -> assertThat(sandbox.hub().audit().since(start))
                    .filteredOn(write -> write.user().startsWith(FAIRLEAD_USERS)
                            && write.namespace().equals(tenant.name))
                    .hasSizeGreaterThanOrEqualTo(writes));
            victims.forEach(Fleet.Component::kill);
            sandbox.restore();
        }

        jobs.forEach(job -> job.awaitEnd("Complete"));
        assertThat(steady.awaitRunning().getMetadata().getUid())
                .isEqualTo(steadyPod.getMetadata().getUid());
        steady.complete(1);
        assertThat(podsEverCreated(sandbox)).isEqualTo(jobs.size() + 1);
        assertThat(tenant.jobsOn(worker1).size() + tenant.jobsOn(worker2).size())
                .as("the copies that are kept")
                .isEqualTo(jobs.size() + 1);

        tenant.kubectl("annotate", "clusterqueue", tenant.name, Names.KEEP_FINISHED_ANNOTATION + "=0s");
        eventually(() -> {
            assertThat(tenant.jobsOn(worker1)).isEmpty();
            assertThat(tenant.jobsOn(worker2)).isEmpty();
            assertThat(tenant.workloads())
                    .allSatisfy(workload ->
                            assertThat(workload.at("/metadata/finalizers")).isEmpty());
            assertThat(tenant.clusterQueueStatus().path("admittedWorkloads").asInt(-1))
                    .isZero();
        });
    }

    @Test
    void aManagerThatCannotRenewItsLeaseLetsGoOfItsWorkersUntilItCan(Sandbox sandbox) {
        tenant.open();
        SubmittedJob job = tenant.submit(job("steady"));
        String pod = job.awaitRunning().getMetadata().getUid();
        Runnable restoreRights = () -> fleet.hub()
                .kubectl(
                        "apply",
                        "--server-side",
                        "--filename=" + Build.current().file("deploy/manager-rbac.yaml"));
        afterwards(restoreRights);

        fleet.hub().kubectl("delete", "rolebinding", "fairlead-manager", "--namespace=" + Sandbox.NAMESPACE);
        eventually(() -> assertThat(
                        Files.readString(sandbox.worker("worker1").agent().log()))
                .contains("The manager has lost sight of the hub"));
        restoreRights.run();

        assertThat(job.awaitRunning().getMetadata().getUid()).isEqualTo(pod);
        job.complete(1);
        assertThat(podsEverCreated(sandbox)).isEqualTo(1);
    }

    @Test
    @Portable
    void whatHappensWhileFairleadIsDownIsCaughtUpWithAndNoJobSlipsPast() {
        tenant.open();
        SubmittedJob ending = tenant.submit(job("ending"));
        SubmittedJob deleted = tenant.submit(job("deleted"));
        Pod pod = ending.awaitRunning();
        deleted.awaitRunning();

        fleet.manager().kill();
        worker1.agent().kill();
        worker1.endPod(pod, 0);
        tenant.kubectl("delete", "job", "deleted");
        assertThatThrownBy(() -> tenant.submit(job("unseen"))).hasMessageContaining("jobs.fairlead.dev");
        tenant.kubectl("create", "job", "unlabelled", "--image=busybox", "--dry-run=server");
        fleet.manager().start();
        worker1.agent().start();

        ending.awaitEnd("Complete");
        eventually(deleted::assertNowhere);
    }
}
