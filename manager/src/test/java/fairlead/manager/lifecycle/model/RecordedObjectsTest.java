package fairlead.manager.lifecycle.model;

import static fairlead.manager.Manifests.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AgentSecret;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.resources.Resources;
import fairlead.api.worker.WorkerClusterStatus;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.tls.Pem;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * A running Job as release 0.1 stored it on real API servers, less managedFields and the token. A release that read it
 * differently would restart the job on an upgrade, so the recordings are never edited.
 */
class RecordedObjectsTest {
    private static final String ORIGIN = "488d9dac-ac82-4c0e-88c7-d2d2792d44e9";
    private static final Attempt ATTEMPT = new Attempt("3434d455-a9c9-4ac7-86d8-b5975551ef3f", 1);

    private final HubWorkload workload = HubWorkload.parse(recorded("workload"));
    private final HubJob job = HubJob.parse(JOB, recorded("hub-job"), ReferencedObjects.NONE);

    @Test
    void theWorkloadIsStillThatOfItsUnchangedJob() {
        assertThat(HubJob.workloadKey(JOB.type(), job.meta().key(), job.meta().uid()))
                .isEqualTo(workload.meta().key());
        assertThat(workload.kind()).isEqualTo(JOB.name());
        assertThat(workload.describes(job)).isTrue();
    }

    @Test
    void theWorkloadStillHoldsItsQuotaAndCluster() {
        Admission held = workload.held().orElseThrow();

        assertThat(workload.attempt()).isEqualTo(ATTEMPT);
        assertThat(workload.isOurs()).isTrue();
        assertThat(workload.worker()).contains("worker1");
        assertThat(workload.hasFinalizer()).isTrue();
        assertThat(held)
                .returns("tenant-2", Admission::clusterQueue)
                .returns(Optional.of("worker1"), Admission::worker);
        assertThat(held.charges()).singleElement().satisfies(charge -> {
            assertThat(charge.flavors()).isEqualTo(Map.of("cpu", "tenant-2"));
            assertThat(charge.total().get(Resources.CPU)).isEqualTo(1000);
        });
    }

    @Test
    void theHubJobHasStillStarted() {
        assertThat(job.isManaged()).isTrue();
        assertThat(job.hasStarted(ATTEMPT)).isTrue();
    }

    @Test
    void theCopyAndItsPodAreStillRecognised() {
        Meta copy = Meta.of(recorded("copy"));
        Meta pod = Meta.of(recorded("pod"));

        assertThat(Copies.attemptOf(JOB, copy, ORIGIN)).contains(ATTEMPT);
        assertThat(Copies.admittedPods(copy)).isEqualTo(Map.of("main", 1));
        assertThat(Attempt.of(pod.labels(), ORIGIN)).contains(ATTEMPT);
        assertThat(pod.labels()).containsEntry(Names.POD_SET_LABEL, "main");
    }

    @Test
    void theAgentsSecretStillOpensItsWorkerCluster() {
        AgentSecret secret = AgentSecret.parse(recorded("agent-secret"));
        ObjectNode worker = recorded("worker-cluster");

        assertThat(ObjectKey.of(recorded("agent-secret"))).isEqualTo(AgentSecret.KEY);
        assertThat(secret.cluster()).isEqualTo(Meta.of(worker).name());
        assertThat(Pem.certificates(secret.ca())).hasSize(1);
        assertThat(TokenHashes.of(Meta.of(worker).annotations()).accepts(secret.token()))
                .isTrue();
        assertThat(Json.read(worker.path("status"), WorkerClusterStatus.class))
                .returns(Link.AGENT, WorkerClusterStatus::link)
                .returns("f4cf5e25-cabc-4272-9936-c065a2457e86", WorkerClusterStatus::clusterId);
    }

    private static ObjectNode recorded(String name) {
        return (ObjectNode) Json.MAPPER.readTree(Path.of(
                System.getProperty("fairlead.root"),
                "manager/src/test/resources/recorded/objects-0.1",
                name + ".json"));
    }
}
