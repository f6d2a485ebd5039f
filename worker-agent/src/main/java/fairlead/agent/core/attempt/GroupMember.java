package fairlead.agent.core.attempt;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.devices.ClaimTemplate;
import fairlead.api.kinds.pods.LiveRecord;
import fairlead.api.kinds.pods.PodStatuses;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.review.FollowedObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** One pod of a group. It is created, guarded and removed as the copy of a single pod is. */
final class GroupMember {
    final String name;
    final String key;
    final AttemptReconciler copy;
    String podSet = "";
    String live = "";
    /** They say of the whole group where it came from, and what it was admitted with. */
    Map<String, String> annotations = Map.of();

    Map<String, ClaimTemplate> claimTemplates = Map.of();
    Set<FollowedObject> refersTo = Set.of();
    List<String> images = List.of();
    /** Whether the group goes on without it, so that nothing more is reported of it. */
    boolean isDropped;

    GroupMember(String name, String key, AttemptReconciler copy) {
        this.name = name;
        this.key = key;
        this.copy = copy;
    }

    /** Takes in the pod that is to be created, or that the worker has. */
    void describe(ObjectNode pod) {
        Meta meta = Meta.of(pod);
        podSet = meta.labels().getOrDefault(Names.POD_SET_LABEL, "");
        live = LiveRecord.on(pod).digest();
        annotations = meta.annotations();
        claimTemplates = ClaimTemplate.notedOn(meta);
        refersTo = FollowedObject.notedOn(meta);
        images = pod.path("spec").findValuesAsString("image");
    }

    void drop() {
        isDropped = true;
        copy.remove(false, null);
    }

    boolean is(Phase phase) {
        return copy.report().filter(report -> report.phase() == phase).isPresent();
    }

    ObjectNode status() {
        return copy.report()
                .filter(report -> report.phase() == Phase.RUNNING || report.phase() == Phase.ENDED)
                .map(report -> PodStatuses.portable(report.status()))
                .orElseGet(Json::object);
    }

    String id() {
        return ReportedPod.id(name, key);
    }

    ReportedPod toReport() {
        return new ReportedPod(name, key, live, "", status());
    }
}
