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

/** A Job on the hub, and what can be seen of it across the fleet. */
record Submitted(Fleet fleet, String namespace, String name, String uid) implements Queued {
    /** One that a manifest has created. */
    static Submitted find(Fleet fleet, String namespace, String name) {
        Job job = new Submitted(fleet, namespace, name, "").onHub();
        assertThat(job).as("Job %s/%s on the hub", namespace, name).isNotNull();
        return new Submitted(fleet, namespace, name, job.getMetadata().getUid());
    }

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

    List<Pod> podsOn(Fleet.Cluster cluster) {
        return cluster.client().pods().inNamespace(namespace).withLabel(Names.ATTEMPT_LABEL).list().getItems().stream()
                .filter(pod -> pod.getMetadata().getGenerateName() != null)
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

    /** Waits until the fleet runs exactly this many of its pods, and returns them. */
    List<Pod> awaitPods(int count) {
        eventually(() -> assertThat(runningPods())
                .as("running pods of %s; Workload: %s", name, workload().path("status"))
                .hasSize(count));
        return runningPods();
    }

    /** On the workers. */
    List<Pod> runningPods() {
        return fleet.workers().stream()
                .flatMap(worker -> podsOn(worker).stream())
                .filter(pod -> "Running".equals(pod.getStatus().getPhase()))
                .toList();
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

    /** No copy and no pod on any worker. */
    void assertNowhere() {
        for (Fleet.Worker worker : fleet.workers()) {
            assertThat(on(worker)).as("the copy on " + worker.name()).isNull();
            assertThat(podsOn(worker)).as("pods on " + worker.name()).isEmpty();
        }
    }
}
