package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ResourceType;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads Kubernetes objects for the model and the checks, so that a bug in Fairlead's own readers cannot hide itself. */
public final class Kube {
    public static final ResourceType JOB = new ResourceType("batch", "v1", "jobs", "Job");
    public static final String NAMESPACE = "ml";
    /** A label on a Job's pods. Unlike an owner reference, the label stays when a pod is orphaned. */
    public static final String CONTROLLER_UID = "batch.kubernetes.io/controller-uid";

    private Kube() {}

    /** An object from JSON in which single quotes stand for double quotes. */
    public static ObjectNode json(String text) {
        return (ObjectNode) Json.MAPPER.readTree(text.replace('\'', '"'));
    }

    public static String name(JsonNode object) {
        return Json.text(object.path("metadata").path("name"));
    }

    public static String uid(JsonNode object) {
        return Json.text(object.path("metadata").path("uid"));
    }

    public static String label(JsonNode object, String key) {
        return Json.text(object.path("metadata").path("labels").path(key));
    }

    public static List<String> finalizers(JsonNode object) {
        return object.path("metadata")
                .path("finalizers")
                .valueStream()
                .map(Json::text)
                .toList();
    }

    /** The UID of the first owner. No simulated object has a second owner. */
    public static String owner(JsonNode object) {
        return Json.text(object.path("metadata").path("ownerReferences").path(0).path("uid"));
    }

    public static boolean isDeleting(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    static int generation(JsonNode object) {
        return object.path("metadata").path("generation").asInt(0);
    }

    public static boolean is(JsonNode object, String condition) {
        for (JsonNode item : object.path("status").path("conditions")) {
            if (Json.text(item.path("type")).equals(condition)) {
                return Json.text(item.path("status")).equals("True");
            }
        }
        return false;
    }

    /** Whether a WorkerCluster has the condition Drained for its current generation. */
    public static boolean isDrained(JsonNode cluster) {
        return is(cluster, "Drained")
                && Conditions.of(cluster.path("status"))
                                .find("Drained")
                                .path("observedGeneration")
                                .asInt()
                        == generation(cluster);
    }

    public static boolean isSuspended(JsonNode job) {
        return job.path("spec").path("suspend").asBoolean(false);
    }

    /** Complete, Failed, or empty. */
    public static String result(JsonNode job) {
        return is(job, "Complete") ? "Complete" : is(job, "Failed") ? "Failed" : "";
    }

    public static boolean hasEnded(JsonNode job) {
        return !result(job).isEmpty();
    }

    public static String phase(JsonNode pod) {
        return Json.text(pod.path("status").path("phase"));
    }

    public static boolean isUnfinished(JsonNode pod) {
        return !phase(pod).equals("Succeeded") && !phase(pod).equals("Failed");
    }

    public static String node(JsonNode pod) {
        return Json.text(pod.path("spec").path("nodeName"));
    }

    /** Every quantity in the simulation is a whole number of CPUs. */
    public static int cpus(JsonNode pod) {
        return pod.at("/spec/containers/0/resources/requests/cpu").asInt();
    }
}
