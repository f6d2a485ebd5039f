package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.Fleet;
import fairlead.e2e.operators.Kind;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** A job of a custom kind on the hub, and what can be seen of it across the fleet. */
record CustomJob(Fleet fleet, JsonNode created) implements Queued {
    static CustomJob submit(Fleet fleet, String namespace, Manifest manifest) {
        return new CustomJob(fleet, manifest.createOn(fleet.hub(), namespace));
    }

    @Override
    public String namespace() {
        return Json.text(created.at("/metadata/namespace"));
    }

    @Override
    public String name() {
        return Json.text(created.at("/metadata/name"));
    }

    @Override
    public String uid() {
        return Json.text(created.at("/metadata/uid"));
    }

    Kind kind() {
        return Kind.of(created);
    }

    String path() {
        return kind().path(namespace()) + "/" + name();
    }

    JsonNode onHub() {
        return on(fleet.hub());
    }

    /** Empty if that cluster has no such object. */
    JsonNode on(Fleet.Cluster cluster) {
        return Tenant.read(cluster, path());
    }

    /** The hub object's {@code suspend} or {@code managedBy}, which Kubeflow keeps in the run policy. */
    String control(String field) {
        return Json.text(onHub().at(kind().group().equals("kubeflow.org") ? "/spec/runPolicy" : "/spec")
                .path(field));
    }

    /** What {@code kubectl get} shows on the hub. */
    String state() {
        JsonNode job = onHub();
        JsonNode conditions = job.at("/status/conditions");
        return Json.text(
                kind().state().contains("conditions")
                        ? conditions.path(conditions.size() - 1).path("type")
                        : job.at(kind().state().replace('.', '/')));
    }

    List<Pod> podsOn(Fleet.Cluster cluster) {
        return cluster.client()
                .pods()
                .inNamespace(namespace())
                .withLabel(Names.WORKLOAD_UID_LABEL, Json.text(workload().at("/metadata/uid")))
                .list()
                .getItems();
    }

    /** Waits until just the pods of these pod sets run there, all of this attempt, and returns them. */
    List<Pod> awaitRunning(Fleet.Cluster cluster, int attempt, String podSets) {
        eventually(() -> assertThat(census(podsOn(cluster), attempt))
                .as(
                        "running pods of %s on %s; Workload: %s",
                        name(), cluster.name(), workload().path("status"))
                .containsExactlyInAnyOrder(podSets.split(" ", -1)));
        String started = Json.text(workload().at("/metadata/uid")) + "/" + attempt;
        eventually(() -> assertThat(Json.strings(onHub().at("/metadata/annotations")))
                .as("the annotations of " + name())
                .containsEntry(Names.STARTED_ANNOTATION, started));
        return podsOn(cluster);
    }

    void awaitFinished(String reason) {
        awaitCondition("Finished");
        assertThat(conditions().reason("Finished"))
                .as("how %s finished", name())
                .isEqualTo(reason);
    }

    void awaitEvent(String reason) {
        eventually(() -> assertThat(fleet.hub()
                        .client()
                        .v1()
                        .events()
                        .inNamespace(namespace())
                        .withField("involvedObject.uid", uid())
                        .list()
                        .getItems())
                .as("the events of " + name())
                .extracting(event -> event.getType() + " " + event.getReason())
                .contains("Warning " + reason));
    }

    void delete() {
        // By selector, which is no error if the job has gone.
        String query = "?propagationPolicy=Background&fieldSelector=metadata.name%3D" + name();
        fleet.hub().client().raw(kind().path(namespace()) + query, "DELETE", null);
    }

    /** A pod that does not run, or is of another attempt, shows under a name that no pod set has. */
    private static List<String> census(List<Pod> pods, int attempt) {
        Map<String, Long> counts = new TreeMap<>();
        for (Pod pod : pods) {
            Map<String, String> labels = pod.getMetadata().getLabels();
            String stage = pod.getStatus().getPhase() + " in attempt " + labels.get(Names.ATTEMPT_LABEL);
            String remark = stage.equals("Running in attempt " + attempt) ? "" : " (" + stage + ")";
            counts.merge(labels.get(Names.POD_SET_LABEL) + remark, 1L, Long::sum);
        }
        return counts.entrySet().stream().map(Object::toString).toList();
    }
}
