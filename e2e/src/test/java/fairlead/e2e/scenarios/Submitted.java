package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.Fleet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import tools.jackson.databind.JsonNode;

/** A Job on the hub, and what can be seen of it across the fleet. */
record Submitted(Fleet fleet, String namespace, String name, String uid) {
    Job onHub() {
        return on(fleet.hub());
    }

    /** Null if that cluster has no Job of this name. */
    Job on(Fleet.Cluster cluster) {
        return cluster.client()
                .batch()
                .v1()
                .jobs()
                .inNamespace(namespace)
                .withName(name)
                .get();
    }

    /** A missing node until it exists, and after it has gone. */
    JsonNode workload() {
        String path = "%s/namespaces/%s/workloads?labelSelector=%s%%3D%s"
                .formatted(Tenant.KUEUE, namespace, Names.JOB_UID_LABEL, uid);
        return Tenant.read(fleet.hub(), path).at("/items/0");
    }

    String workloadName() {
        eventually(() -> assertThat(workload().isMissingNode())
                .as("no Workload for " + name)
                .isFalse());
        return Json.text(workload().at("/metadata/name"));
    }

    Conditions conditions() {
        return Conditions.of(workload().path("status"));
    }

    String cluster() {
        return Json.text(workload().at("/status/clusterName"));
    }

    Fleet.Worker awaitAssigned() {
        eventually(() -> assertThat(cluster())
                .as("the cluster of %s; Workload: %s", name, workload().path("status"))
                .isNotEmpty());
        return fleet.worker(cluster());
    }

    List<Pod> podsOn(Fleet.Cluster cluster) {
        return cluster.client().pods().inNamespace(namespace).withLabel(Names.ATTEMPT_LABEL).list().getItems().stream()
                .filter(pod ->
                        pod.getMetadata().getGenerateName().startsWith(name.substring(0, Math.min(name.length(), 50))))
                .toList();
    }

    /** Waits until a pod of this attempt runs and the hub job is resumed, and returns the pod. */
    Pod awaitRunning(int attempt) {
        AtomicReference<Pod> found = new AtomicReference<>();
        eventually(() -> {
            String id = Json.text(workload().at("/metadata/uid")) + "/" + attempt;
            assertThat(onHub().getMetadata().getAnnotations()).containsEntry(Names.STARTED_ANNOTATION, id);
            List<Pod> running = podsOn(awaitAssigned()).stream()
                    .filter(pod -> "Running".equals(pod.getStatus().getPhase()))
                    .toList();
            assertThat(running).isNotEmpty();
            found.set(running.get(0));
        });
        return found.get();
    }

    Pod awaitRunning() {
        return awaitRunning(1);
    }

    /** Lets the running pod succeed, and waits for the hub to show it. */
    void complete(int attempt) {
        Pod pod = awaitRunning(attempt);
        awaitAssigned().endPod(pod, 0);
        awaitEnd("Complete");
    }

    Submitted awaitEnd(String condition) {
        eventually(() -> assertThat(
                        Conditions.of(Json.tree(onHub()).path("status")).isTrue(condition))
                .as("%s is %s; Workload: %s", name, condition, workload().path("status"))
                .isTrue());
        return this;
    }

    void awaitWaiting(String reason, String text) {
        eventually(() -> {
            Conditions conditions = conditions();
            assertThat(conditions.message("QuotaReserved")).contains(text);
            assertThat(conditions.reason("QuotaReserved")).isEqualTo(reason);
        });
        assertThat(cluster()).isEmpty();
    }

    /** No copy and no pod on any worker. */
    void assertNowhere() {
        for (Fleet.Worker worker : fleet.workers()) {
            assertThat(on(worker)).as("the copy on " + worker.name()).isNull();
            assertThat(podsOn(worker)).as("pods on " + worker.name()).isEmpty();
        }
    }

    List<String> events() {
        return fleet
                .hub()
                .client()
                .v1()
                .events()
                .inNamespace(namespace)
                .withField("involvedObject.uid", uid)
                .list()
                .getItems()
                .stream()
                .map(event -> event.getReason() + ": " + event.getMessage())
                .toList();
    }
}
