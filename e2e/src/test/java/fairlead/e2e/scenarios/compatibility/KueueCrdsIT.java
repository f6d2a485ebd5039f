package fairlead.e2e.scenarios.compatibility;

import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.fixtures.AdmissionCheckController;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A hub as a MultiKueue installation leaves it: with Kueue's own CRDs, and an origin in its Configuration. */
@OwnSandbox(upstreamCrds = "kueue-v0.19.2", configuration = "multiKueue: {origin: former-hub}")
@Tag("slow")
class KueueCrdsIT extends Scenario {
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aJobIsDispatchedUnderTheConfiguredOriginAndCompletes() {
        assertThat(fleet.hub().kubectl("get", "crds", "--output=name"))
                .as("a kind that only Kueue ships")
                .contains("provisioningrequestconfigs.kueue.x-k8s.io");
        tenant.open();

        SubmittedJob job = tenant.submit(job("train"));

        job.awaitRunning();
        assertThat(job.on(worker1).getMetadata().getLabels()).containsEntry(Names.ORIGIN_LABEL, "former-hub");
        job.complete(1);
        job.awaitCondition("Finished");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aPreemptedJobRunsAgainOnAnotherCluster() {
        tenant.open(1, "worker1", "worker2");
        tenant.allowPreemption();
        SubmittedJob routine = tenant.submit(job("routine"));
        routine.awaitRunning();
        SubmittedJob urgent = tenant.submit(job("urgent").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));
        urgent.awaitRunning();
        assertThat(routine.conditions().reason("Preempted")).isEqualTo("InClusterQueue");

        // Kueue's CRD has rules on how clusterName may change.
        tenant.kubectl(
                "patch",
                "multikueueconfig",
                tenant.name,
                "--type=merge",
                "--patch={\"spec\":{\"clusters\":[\"worker2\"]}}");
        urgent.complete(1);

        routine.complete(2);
        assertThat(routine.cluster()).isEqualTo("worker2");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aJobPassesAnotherCheckAndIsThenAssignedARack() {
        Stream.of(worker1, worker2).forEach(tenant::createNamespace);
        tenant.createAll(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: NAME}, spec: {levels: [{nodeLabel: %s}]}}"
                        .formatted(WorkerSpec.RACK));
        tenant.createQueue(10, "{topologyName: NAME, nodeLabels: {kubernetes.io/arch: amd64}}", "worker1", "worker2");
        AdmissionCheckController budget = AdmissionCheckController.addTo(tenant);
        SubmittedJob job = tenant.submit(job("racked")
                .pods(3)
                .gpus(4)
                .with(it -> it.getSpec()
                        .getTemplate()
                        .getMetadata()
                        .getAnnotations()
                        .put(Names.REQUIRED_TOPOLOGY_ANNOTATION, WorkerSpec.RACK)));
        budget.awaitAsked(job);

        budget.answer(job, "Ready", "message: paid, podSetUpdates: [{name: main, labels: {account: a7}}]");

        assertThat(job.awaitPods(3)).allSatisfy(pod -> {
            assertThat(pod.getSpec().getNodeSelector()).containsEntry(WorkerSpec.RACK, "r1");
            assertThat(pod.getMetadata().getLabels()).containsEntry("account", "a7");
        });
        assertThat(job.cluster()).isEqualTo("worker2");
        assertThat(job.workload().at("/status/admission/podSetAssignments/0/topologyAssignment/levels"))
                .isEqualTo(Json.MAPPER.valueToTree(List.of(WorkerSpec.RACK)));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aPartlyAdmittedJobGivesBackTheQuotaOfItsFinishedPods() {
        tenant.open(2, "worker1");
        SubmittedJob job = tenant.submit(job("part").pods(3).annotated(Names.MIN_PARALLELISM_ANNOTATION, "1"));

        job.awaitPods(2).forEach(pod -> worker1.endPod(pod, 0));

        tenant.submit(job("next").brief()).awaitEnd("Complete");
        job.complete(1);
    }
}
