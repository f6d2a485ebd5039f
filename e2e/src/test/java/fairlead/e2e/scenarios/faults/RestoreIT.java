package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.e2e.harness.SandboxExtension;
import fairlead.sandbox.fleet.HubSpec;
import fairlead.sandbox.fleet.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The hub is lost, and its objects are restored into a new cluster on which a new manager already runs. */
@OwnSandbox
@ExtendWith(SandboxExtension.class)
@Tag("slow")
class RestoreIT {
    private static final String CLUSTER_WIDE =
            "resourceflavors,admissionchecks,multikueueconfigs,clusterqueues,workerclusters,multikueueclusters";

    @Test
    void copiesAreAdoptedWithTheirResultsAndNothingRunsTwice(Sandbox sandbox) {
        Tenant tenant = new Tenant(sandbox);
        tenant.open(3, "worker1", "worker2");
        tenant.submit(job("done").brief()).awaitEnd("Complete");
        SubmittedJob forgotten =
                tenant.submit(job("forgotten").brief().annotated(Names.KEEP_FINISHED_ANNOTATION, "0s"));
        forgotten.awaitEnd("Complete");
        eventually(forgotten::assertNowhere);
        Pod running = tenant.submit(job("running")).awaitRunning();
        SubmittedJob ending = tenant.submit(job("ending"));
        Pod endingPod = ending.awaitRunning();
        SubmittedJob leaving = tenant.submit(job("leaving"));
        leaving.awaitRunning();
        SubmittedJob late = tenant.submit(job("late"));
        tenant.submit(job("queued").pods(3).brief());
        List<JsonNode> backup = backUp(sandbox, tenant);

        leaving.complete(1);
        Pod latePod = late.awaitRunning();
        tenant.editQueue("{resourceGroups: %s}"
                .formatted(Tenant.read(sandbox.hub(), Tenant.KUEUE + "/clusterqueues/" + tenant.name)
                        .at("/spec/resourceGroups")
                        .toString()
                        .replace("\"nominalQuota\":3", "\"nominalQuota\":4")));
        SubmittedJob unknown = tenant.submit(job("unknown"));
        unknown.awaitRunning();
        var endingOn = ending.awaitAssigned();
        String unknownOn = unknown.awaitAssigned().name();
        sandbox.replaceHub(HubSpec.DEFAULT);
        endingOn.endPod(endingPod, 1);
        eventually(() -> assertThat(ending.runningPods()).hasSize(1));
        endingOn.endPod(ending.runningPods().get(0), 0);
        tenant.createNamespace(sandbox.hub());
        backup.forEach(object -> sandbox.hub().apply(object.toString()));
        sandbox.restore();

        Stream.of("done", "leaving", "ending")
                .forEach(name -> SubmittedJob.find(sandbox, tenant.name, name).awaitEnd("Complete"));
        assertThat(SubmittedJob.find(sandbox, tenant.name, "ending")
                        .onHub()
                        .getStatus()
                        .getFailed())
                .isEqualTo(1);
        eventually(() -> {
            assertThat(whyWaits(sandbox, tenant, "forgotten")).isEqualTo("EarlierAttemptUnknown");
            assertThat(whyWaits(sandbox, tenant, "queued")).isEqualTo("WaitingForQuota");
            assertThat(tenant.clusterQueueStatus().path("admittedWorkloads").asInt(0))
                    .isEqualTo(2);
        });
        for (Pod pod : List.of(running, latePod)) {
            SubmittedJob job = SubmittedJob.find(
                    sandbox, tenant.name, pod.getMetadata().getLabels().get("job-name"));
            assertThat(job.awaitPods(1).get(0).getMetadata().getUid())
                    .isEqualTo(pod.getMetadata().getUid());
            job.awaitAssigned().endPod(pod, 0);
            job.awaitEnd("Complete");
        }
        assertThat(unknown.runningPods()).hasSize(1);

        Cli.on(sandbox.hub()).run("discard", unknownOn, tenant.name + "/unknown");

        eventually(unknown::assertNowhere);
        SubmittedJob.find(sandbox, tenant.name, "queued").awaitEnd("Complete");
        assertThat(Stream.of("worker1", "worker2")
                        .flatMap(name -> sandbox.worker(name).controlPlane().audit().writes().stream())
                        .filter(write -> write.createdPod() && write.namespace().equals(tenant.name)))
                .as("a pod for each of seven jobs, one replacement, and the three of the job that was queued")
                .hasSize(7 + 1 + 3);
    }

    private static String whyWaits(Sandbox sandbox, Tenant tenant, String job) {
        return Conditions.of(
                        SubmittedJob.find(sandbox, tenant.name, job).workload().path("status"))
                .reason("QuotaReserved");
    }

    /** The objects that docs/backup.md lists, in the order in which they are restored. */
    private static List<JsonNode> backUp(Sandbox sandbox, Tenant tenant) {
        String system = "--namespace=" + Sandbox.NAMESPACE;
        return Stream.of(
                        sandbox.hub()
                                .kubectl(
                                        "get",
                                        system,
                                        "-o=json",
                                        "configmap/fairlead-identity",
                                        "secret/worker1-secret",
                                        "secret/worker2-secret"),
                        sandbox.hub().kubectl("get", "-o=json", CLUSTER_WIDE),
                        tenant.kubectl("get", "-o=json", "localqueues,jobs,workloads"))
                .flatMap(list -> Json.MAPPER.readTree(list).path("items").valueStream())
                .map(RestoreIT::bare)
                .toList();
    }

    private static JsonNode bare(JsonNode stored) {
        ObjectNode object = (ObjectNode) stored;
        object.remove("status");
        object.withObjectProperty("metadata")
                .remove(List.of("uid", "resourceVersion", "creationTimestamp", "generation", "ownerReferences"));
        if (Json.text(object.path("kind")).equals("Job")) {
            object.withObjectProperty("spec").remove("selector");
            object.withObject("/spec/template/metadata/labels")
                    .remove(List.of("controller-uid", "batch.kubernetes.io/controller-uid"));
        }
        return object;
    }
}
