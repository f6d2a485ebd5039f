package fairlead.agent.core.review;

import fairlead.agent.core.fields.DryRuns;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.review.Reference;
import fairlead.api.review.Review;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A pod that is created only as a dry run, to learn what the worker's admission makes of it. */
final class DryRunPod {
    private static final String WOULD_REFUSE = "would refuse the pods: ";

    /** Enough of a refusal to name its webhook or policy. The rest may name the pod. */
    private static final int GIST = 60;

    private DryRunPod() {}

    static ObjectNode of(String namespace, JsonNode template) {
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(namespace, DryRuns.NAME));
        ObjectNode metadata = pod.withObjectProperty("metadata");
        template.path("metadata").forEachEntry(metadata::putIfAbsent);
        // Many policies refuse a pod that no controller owns.
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", ResourceType.JOB.apiVersion())
                .put("kind", ResourceType.JOB.kind())
                .put("name", DryRuns.NAME)
                .put("uid", "00000000-0000-0000-0000-000000000000")
                .put("controller", true);
        pod.set("spec", template.path("spec").deepCopy());
        DryRuns.complete(pod.withObjectProperty("spec"));
        return pod;
    }

    static Request request(ObjectNode pod) {
        return Request.create(ResourceType.POD, pod).with("dryRun", "All");
    }

    static boolean isOverQuota(Reply refusal) {
        return refusal.error().contains("exceeded quota");
    }

    /** A pod that asks for none of each of its resources gets past a full quota, and still gets their tolerations. */
    static ObjectNode withoutAmounts(ObjectNode pod) {
        ObjectNode small = pod.deepCopy();
        for (JsonNode resources : small.path("spec").findValues("resources")) {
            for (JsonNode list : List.of(resources.path("requests"), resources.path("limits"))) {
                if (list instanceof ObjectNode amounts) {
                    Json.strings(amounts).keySet().forEach(resource -> amounts.put(resource, "0"));
                }
            }
        }
        return small;
    }

    /** Undoes {@link #withoutAmounts} on the admitted pod, which keeps what admission has added. */
    static JsonNode withAmountsOf(JsonNode sent, JsonNode admitted) {
        JsonNode whole = admitted.deepCopy();
        Map<String, JsonNode> written = new HashMap<>();
        holdersOfResources(sent)
                .forEach(holder -> written.put(Json.text(holder.path("name")), holder.path("resources")));
        holdersOfResources(whole).forEach(holder -> {
            JsonNode resources = written.getOrDefault(Json.text(holder.path("name")), Json.object());
            Map<String, String> limits = Json.strings(resources.path("limits"));
            limits.forEach(holder.withObject("/resources/limits")::put);
            limits.forEach(holder.withObject("/resources/requests")::put);
            Json.strings(resources.path("requests")).forEach(holder.withObject("/resources/requests")::put);
        });
        return whole;
    }

    private static Stream<JsonNode> holdersOfResources(JsonNode pod) {
        return Stream.concat(Stream.of(pod.path("spec")), Reference.containersOf(pod.path("spec")).stream());
    }

    /**
     * Whether the refusal says nothing about the job. A full ResourceQuota is counted as room, and a new namespace gets
     * its default ServiceAccount in a moment.
     */
    static boolean isPassing(Reply refusal) {
        return refusal.isConflict()
                || (refusal instanceof Reply.Refused && refusal.isTransient())
                || isOverQuota(refusal)
                || refusal.error().contains("status unknown for quota")
                || refusal.error().contains("serviceaccount \"default\" not found");
    }

    /** Whether a controller's real pod was refused by the same webhook or policy as the dry run. */
    static boolean isConfirmedBy(Review.Objection doubt, String realRefusal) {
        String why = doubt.why().replace(WOULD_REFUSE, "");
        return realRefusal.contains(why.substring(0, Math.min(why.length(), GIST)));
    }

    /** Kubernetes' own plugins judge a pod whoever creates it. A webhook or a policy may go by its creator or its labels. */
    static Review.Objection objection(Reply refusal) {
        String builtIn = "pods \"%s\" is forbidden: ".formatted(DryRuns.NAME);
        String why = refusal.error();
        boolean isCertain = why.startsWith(builtIn) && !why.contains("ValidatingAdmissionPolicy");
        return new Review.Objection(WOULD_REFUSE + why.replace(builtIn, ""), isCertain);
    }
}
