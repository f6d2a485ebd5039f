package fairlead.api.kinds.pods;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One pod on a worker whose status a gated pod on the hub is to show. An agent lists them in its report's status.
 *
 * @param key see {@link PodNames#MEMBER_KEY_ANNOTATION}; empty unless the pod was created as a group's member
 * @param live the {@link LiveRecord#digest} of the member, or of the copy whose controller has made the pod
 * @param revision the revision of the StatefulSet that it was made from, if any
 * @param status empty until the pod is created
 */
public record ReportedPod(String name, String key, String live, String revision, ObjectNode status) {
    private static final String FIELD = Names.PREFIX + "pods";

    public ReportedPod {
        name = Objects.requireNonNullElse(name, "");
        key = Objects.requireNonNullElse(key, "");
        live = Objects.requireNonNullElse(live, "");
        revision = Objects.requireNonNullElse(revision, "");
        status = Objects.requireNonNullElseGet(status, Json::object);
    }

    /** Tells a member of a group from its replacement of the same name. */
    public String id() {
        return id(name, key);
    }

    public static String id(String name, String key) {
        return name + "/" + key;
    }

    /** A pod that the controller of a StatefulSet or a LeaderWorkerSet has made. */
    public static ReportedPod ofReplica(Meta pod, JsonNode status) {
        String revision = pod.labels().getOrDefault(ReplicatedKind.REVISION_LABEL, "");
        return new ReportedPod(pod.name(), "", "", revision, PodStatuses.portable(status));
    }

    public static List<ReportedPod> in(JsonNode reportedStatus) {
        return reportedStatus
                .path(FIELD)
                .valueStream()
                .map(pod -> new ReportedPod(
                        Json.text(pod.path("name")),
                        Json.text(pod.path("key")),
                        Json.text(pod.path("live")),
                        Json.text(pod.path("revision")),
                        pod.path("status") instanceof ObjectNode status ? status : Json.object()))
                .toList();
    }

    /** A copy's status with these pods listed in it. */
    public static ObjectNode addTo(ObjectNode status, Collection<ReportedPod> pods) {
        ObjectNode whole = Json.object().setAll(status);
        ArrayNode list = whole.putArray(FIELD);
        pods.forEach(pod -> list.addObject()
                .put("name", pod.name)
                .put("key", pod.key)
                .put("live", pod.live)
                .put("revision", pod.revision)
                .set("status", pod.status));
        return whole;
    }

    static ObjectNode removeFrom(ObjectNode reportedStatus) {
        ObjectNode own = Json.object().setAll(reportedStatus);
        return own.without(FIELD);
    }
}
