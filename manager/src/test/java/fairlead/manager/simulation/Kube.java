package fairlead.manager.simulation;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ResourceType;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads Kubernetes objects for the fakes and the checks, which do not take the product's word for what they mean. */
final class Kube {
    static final ResourceType JOB = new ResourceType("batch", "v1", "jobs", "Job");
    static final String NAMESPACE = "ml";
    /** On a Job's pods. Unlike an owner reference it stays when they are orphaned. */
    static final String CONTROLLER_UID = "batch.kubernetes.io/controller-uid";

    private Kube() {}

    /** An object from JSON in which single quotes stand for double ones. */
    static ObjectNode json(String text) {
        return (ObjectNode) Json.MAPPER.readTree(text.replace('\'', '"'));
    }

    static String name(JsonNode object) {
        return Json.text(object.path("metadata").path("name"));
    }

    static String uid(JsonNode object) {
        return Json.text(object.path("metadata").path("uid"));
    }

    static String label(JsonNode object, String key) {
        return Json.text(object.path("metadata").path("labels").path(key));
    }

    static List<String> finalizers(JsonNode object) {
        return object.path("metadata")
                .path("finalizers")
                .valueStream()
                .map(Json::text)
                .toList();
    }

    /** The UID of the first owner. Nothing here has two. */
    static String owner(JsonNode object) {
        return Json.text(object.path("metadata").path("ownerReferences").path(0).path("uid"));
    }

    static boolean isDeleting(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    static boolean is(JsonNode object, String condition) {
        return Conditions.of(object.path("status")).isTrue(condition);
    }

    /** Whether a WorkerCluster says so of its present spec. */
    static boolean isDrained(JsonNode cluster) {
        return is(cluster, "Drained")
                && Conditions.of(cluster.path("status"))
                                .find("Drained")
                                .path("observedGeneration")
                                .asInt()
                        == cluster.at("/metadata/generation").asInt();
    }

    static boolean isSuspended(JsonNode job) {
        return job.path("spec").path("suspend").asBoolean(false);
    }

    /** Complete, Failed, or empty. */
    static String result(JsonNode job) {
        return is(job, "Complete") ? "Complete" : is(job, "Failed") ? "Failed" : "";
    }

    static boolean hasEnded(JsonNode job) {
        return !result(job).isEmpty();
    }

    static String phase(JsonNode pod) {
        return Json.text(pod.path("status").path("phase"));
    }

    static boolean isUnfinished(JsonNode pod) {
        return !phase(pod).equals("Succeeded") && !phase(pod).equals("Failed");
    }

    static String node(JsonNode pod) {
        return Json.text(pod.path("spec").path("nodeName"));
    }

    /** Every quantity in the simulation is a whole number of CPUs. */
    static int cpus(JsonNode pod) {
        return pod.at("/spec/containers/0/resources/requests/cpu").asInt();
    }
}
