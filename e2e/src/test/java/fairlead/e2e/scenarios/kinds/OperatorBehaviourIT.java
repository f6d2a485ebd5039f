package fairlead.e2e.scenarios.kinds;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.fixtures.CustomJob;
import fairlead.e2e.fixtures.KindExample;
import fairlead.e2e.fixtures.KindScenario;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.harness.OnRealOperators;
import fairlead.e2e.operators.RealOperators;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What operators do beyond the plain life cycle, and Fairlead must allow for. */
@OnRealOperators
class OperatorBehaviourIT extends KindScenario {
    @Test
    void aJobSetRestartsOnTheWorkerThatHoldsItsRetainedClaim() {
        openQueueTo("worker2");
        Manifest manifest = KindExample.JOB_SET
                .manifest()
                .runningForever()
                .with("/spec/volumeClaimPolicies", """
                        - retentionPolicy: {whenDeleted: Retain}
                          templates:
                          - metadata: {name: checkpoints}
                            spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}""")
                .withInPods("/spec/containers/0/volumeMounts", "[{name: checkpoints, mountPath: /checkpoints}]");
        // No volume controller runs, so the test provides the claim as binding leaves it.
        tenant.applyOn(worker2, """
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: NAME}
                spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], hostPath: {path: /data}}
                ---
                apiVersion: v1
                kind: PersistentVolumeClaim
                metadata: {name: checkpoints-sweep, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
                spec: {accessModes: [ReadWriteMany], volumeName: NAME, resources: {requests: {storage: 1Gi}}}
                """);
        CustomJob job = submit(manifest);
        job.awaitRunning(worker2, 1, KindExample.JOB_SET.podSets);

        patch(job, "/spec/suspend", "true").orThrow();
        eventually(() -> assertThat(job.on(worker2)).isEmpty());
        redirectQueueTo("worker1", "worker2");
        patch(job, "/spec/suspend", "false").orThrow();

        job.awaitRunning(worker2, 2, KindExample.JOB_SET.podSets);
        assertThat(job.evictions()).doesNotContain("RejectedByWorker");
        // JobSet's webhook refuses a template that differs from the claim in any way.
        assertThat(job.on(worker2).at("/spec/volumeClaimPolicies/0/templates/0/spec"))
                .isEqualTo(Tenant.read(
                                worker2,
                                "/api/v1/namespaces/%s/persistentvolumeclaims/checkpoints-sweep".formatted(tenant.name))
                        .path("spec"));
    }

    @Test
    void aJobSetWithExclusiveRacksGoesAtTheFirstTryWhereThereAreEnough() {
        nodes.openQueue(100, "worker1", "worker2");
        String rack = "example.com/" + tenant.name;
        nodes.add(
                "worker1",
                SimulatedNode.named("a").label(rack, "1"),
                SimulatedNode.named("b").label(rack, "1"),
                SimulatedNode.named("c").label(rack, "2"));
        nodes.add(
                "worker2",
                SimulatedNode.named("a").label(rack, "1"),
                SimulatedNode.named("b").label(rack, "2"),
                SimulatedNode.named("c").label(rack, "3"));

        CustomJob job = submit(KindExample.JOB_SET
                .manifest()
                .runningForever()
                .with("/metadata/annotations", "{alpha.jobset.sigs.k8s.io/exclusive-topology: %s}".formatted(rack)));

        job.awaitRunning(worker2, 1, KindExample.JOB_SET.podSets);
    }

    @Test
    void anMpiWorkerWithoutReplicasIsChargedForNoPodAndItsOperatorSaysSo() {
        openQueueTo("worker1");
        Manifest manifest = KindExample.MPI.manifest().runningForever();
        Json.remove(manifest.json(), "/spec/mpiReplicaSpecs/Worker/replicas");

        CustomJob job = submit(manifest);

        eventually(() ->
                assertThat(job.conditions().message("QuotaReserved")).contains("mpiReplicaSpecs[Worker].replicas"));
        assertThat(job.podSets()).isEqualTo("launcher=1 worker=0");
    }

    @Test
    void aSpecThatTheOperatorRejectsInAnEventIsTriedOnceAndItsWordsReachTheHub() {
        openQueueTo("worker1", "worker2");

        CustomJob job = submit(KindExample.MPI.manifest().with("/spec/mpiReplicaSpecs/Launcher/replicas", "2"));

        eventually(() ->
                assertThat(job.conditions().message("QuotaReserved")).contains("mpiReplicaSpecs[Launcher].replicas"));
        assertThat(job.conditions().reason("Evicted")).isEqualTo("DeactivatedDueToInvalidJob");
        assertThat(List.of(job.on(worker1), job.on(worker2))).allMatch(JsonNode::isEmpty);
    }

    @Test
    void theQueueShowsTheQuotaThatAFinishedMpiJobsWorkersStillHoldOnTheHub() {
        openHubLocalQueue();
        CustomJob job =
                submit(KindExample.MPI.manifest().runningForever().with("/spec/runPolicy/cleanPodPolicy", "None"));
        List<Pod> pods = job.awaitRunning(fleet.hub(), 1, KindExample.MPI.podSets);

        pods.stream()
                .filter(pod -> pod.getMetadata().getName().contains("launcher"))
                .forEach(pod -> sandbox.hubKubelet().endPod(pod, 0));
        job.awaitFinished("Succeeded");
        // A second job shows when the queue's status is newer than that end.
        CustomJob later = submit(KindExample.PADDLE.manifest().runningForever());
        later.awaitRunning(fleet.hub(), 1, KindExample.PADDLE.podSets);
        eventually(() -> assertThat(
                        tenant.clusterQueueStatus().path("admittedWorkloads").asInt(0))
                .isEqualTo(2));

        podsOn(fleet.hub()).stream()
                .filter(pod -> pod.getStatus().getPhase().equals("Running")
                        && pod.getMetadata().getName().startsWith(job.name()))
                .forEach(pod -> sandbox.hubKubelet().endPod(pod, 0));
        eventually(() -> assertThat(
                        tenant.clusterQueueStatus().path("admittedWorkloads").asInt(0))
                .isOne());
    }

    /** The simulated operators validate nothing, so without the real ones only a Job shows that an edit stays refused. */
    @ParameterizedTest
    @Tag("slow")
    @CsvSource(delimiter = '|', textBlock = """
            job         | false | /spec/template/spec/containers/0/image | other
            job         | false | /spec/completions | 5
            job         | true  | /spec/template/spec/nodeSelector | {a: b}
            job         | true  | /spec/backoffLimit | 9
            jobset      | false | /spec/replicatedJobs/1/replicas | 3
            jobset      | true  | /spec/replicatedJobs/1/template/spec/template/spec/nodeSelector | {a: b}
            pytorchjob  | true  | /spec/pytorchReplicaSpecs/Worker/template/spec/containers/0/image | other
            pytorchjob  | false | /spec/runPolicy/schedulingPolicy/queue | other
            volcano-job | false | /spec/maxRetry | 9
            mpijob      | true  | /spec/mpiReplicaSpecs/Worker/replicas | 3
            trainjob    | false | /spec/trainer/numNodes | 3
            rayjob      | true  | /spec/entrypoint | other
            appwrapper  | false | /spec/components/1/template/spec/parallelism | 1
            """)
    void theAdviceOnARefusedEditCanBeFollowed(String example, boolean isMutable, String path, String value) {
        openQueueTo("worker1");
        installRuntime(Manifest.example("training-runtime").runningForever());
        Manifest manifest = Manifest.example(example).runningForever();
        CustomJob job = submit(path.endsWith("/queue") ? manifest.with(path, "default") : manifest);
        job.awaitCondition("PodsReady");

        assertThat(patch(job, path, value).err())
                .contains("is running", isMutable ? ", change it and " : "Delete it and create it again");

        job.setActive(false);
        job.awaitWaiting("Deactivated", "spec.active");
        if (isMutable) {
            eventually(() -> assertThat(patch(job, path, value).err()).isEmpty());
        } else if (example.equals("job") || (RealOperators.directory().isPresent() && !example.equals("volcano-job"))) {
            // The hub has no webhook of Volcano's.
            assertThat(patch(job, path, value).err()).contains("immutable");
        }
    }

    private CommandResult patch(CustomJob job, String path, String value) {
        ObjectNode operation = Json.object().put("op", "add").put("path", path).set("value", Manifest.parse(value));
        String resource = "%s.%s/%s".formatted(job.kind().plural(), job.kind().group(), job.name());
        return tenant.tryKubectl(fleet.hub(), "patch", resource, "--type=json", "--patch=[" + operation + "]");
    }
}
