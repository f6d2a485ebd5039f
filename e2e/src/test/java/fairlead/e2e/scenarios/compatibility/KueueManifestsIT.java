package fairlead.e2e.scenarios.compatibility;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.Portable;
import fairlead.sandbox.fleet.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kueue's objects behave as they do under Kueue, or Fairlead reports the difference. */
class KueueManifestsIT extends Scenario {
    @Test
    @Exclusive
    void kueuesOwnMultiKueueSetupAppliesUnchangedAndRunsItsSampleJob(Sandbox sandbox) {
        Path samples = samples();
        String setup = samples.resolve("multikueue/multikueue-setup.yaml").toString();
        // The sample registers its worker under a name of its own, with the Secret worker1-secret.
        String registration = fleet.hub().kubectl("apply", "view-last-applied", "multikueuecluster/worker1");
        fleet.hub().kubectl("delete", "multikueuecluster/worker1", "workercluster/worker1", "--ignore-not-found");
        afterwards(() -> {
            fleet.hub().kubectl("delete", "jobs", "--all", "--namespace=default", "--cascade=foreground");
            fleet.hub().kubectl("delete", "--ignore-not-found", "--filename=" + setup);
            fleet.hub().apply(registration);
        });

        fleet.hub().kubectl("apply", "--filename=" + setup);
        String job = fleet.hub()
                .kubectl("create", "--output=name", "--filename=" + samples.resolve("jobs/sample-job.yaml"))
                .strip();

        fleet.hub().kubectl("wait", "--for=condition=complete", "--timeout=90s", "--namespace=default", job);
        fleet.hub()
                .kubectl(
                        "wait",
                        "--for=condition=Active",
                        "--timeout=60s",
                        "clusterqueue/cluster-queue",
                        "admissioncheck/sample-multikueue",
                        "multikueuecluster/multikueue-test-worker1");
        assertThat(sandbox.worker("worker1").controlPlane().audit().writes())
                .filteredOn(write -> write.createdPod() && write.name().startsWith("sample-job-"))
                .hasSize(3);
    }

    @Test
    @Tag("slow")
    void eachOfKueuesAdminExamplesIsAccepted() throws IOException {
        List<Path> files;
        try (Stream<Path> listed = Files.list(samples().resolve("admin"))) {
            files = listed.sorted().toList();
        }
        assertThat(files).isNotEmpty();

        // The files are created one at a time, since their objects share names. One object has a generateName, which
        // kubectl apply refuses.
        for (Path file : files) {
            List<String> created = fleet.hub()
                    .kubectl("create", "--output=name", "--filename=" + file)
                    .lines()
                    .toList();
            assertThat(created).as(file.toString()).hasSameSizeAs(Manifest.all(file));
            fleet.hub()
                    .kubectl(Stream.concat(Stream.of("delete", "--namespace=default"), created.stream())
                            .toArray(String[]::new));
        }
    }

    @Test
    @Portable
    void aQueueAppliedAsV1beta1IsConvertedAndDispatches() {
        tenant.open();
        tenant.kubectl("delete", "clusterqueue", tenant.name);
        tenant.apply("""
                apiVersion: kueue.x-k8s.io/v1beta1
                kind: ClusterQueue
                metadata: {name: NAME}
                spec:
                  namespaceSelector: {}
                  admissionChecks: [NAME]
                  resourceGroups:
                  - coveredResources: [cpu]
                    flavors: [{name: NAME, resources: [{name: cpu, nominalQuota: 500m}]}]
                """);

        tenant.submit(job("old-style").needing("cpu", "250m").brief()).awaitEnd("Complete");

        assertThat(tenant.kubectl(
                        "get",
                        "workloads.v1beta1.kueue.x-k8s.io",
                        "--output=jsonpath={.items[0].status.admission.clusterQueue}"))
                .isEqualTo(tenant.name);
    }

    @Test
    @Portable
    void aMissingFlavorIsNamedOnTheQueueAndOnTheWorkload() {
        tenant.open();
        tenant.editQueue(
                "{resourceGroups: [{coveredResources: [cpu], flavors: [{name: NAME-new, resources: [{name: cpu, nominalQuota: 4}]}]}]}");
        afterwards(() -> tenant.kubectl("delete", "resourceflavor", tenant.name + "-new", "--wait=false"));
        String fault = "names ResourceFlavor %s-new, which does not exist. Create it.".formatted(tenant.name);
        eventually(() -> assertThat(Conditions.of(tenant.clusterQueueStatus()).message("Active"))
                .contains(fault));

        SubmittedJob job = tenant.submit(job("flavorless").brief());
        job.awaitWaiting("Misconfigured", fault);

        tenant.apply("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: NAME-new}}");
        job.awaitEnd("Complete");
    }

    @Test
    @Portable
    void fieldsThatFairleadDoesNotActOnAreReported() {
        tenant.open();

        tenant.editQueue("{cohortName: NAME, admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}}");

        eventually(() -> assertThat(Conditions.of(tenant.clusterQueueStatus()).message("FieldsIgnored"))
                .contains("spec.admissionScope.admissionMode")
                .doesNotContain("cohortName"));
    }

    private static Path samples() {
        String upstream = System.getenv("FAIRLEAD_UPSTREAM");
        Assumptions.assumeTrue(upstream != null, "FAIRLEAD_UPSTREAM does not name a folder with Kueue's samples");
        return Path.of(upstream, "examples", "kueue-v0.19.2");
    }
}
