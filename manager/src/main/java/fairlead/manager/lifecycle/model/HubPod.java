package fairlead.manager.lifecycle.model;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.PodHealth;
import tools.jackson.databind.JsonNode;

/**
 * An unfinished pod of a job that runs on the hub itself.
 *
 * @param node empty until the pod is bound
 * @param well see {@link PodHealth#isWell}
 */
public record HubPod(String name, String podSet, String node, boolean deleting, boolean well) {
    public static HubPod of(JsonNode pod) {
        Meta meta = Meta.of(pod);
        return new HubPod(
                meta.name(),
                meta.labels().getOrDefault(Names.POD_SET_LABEL, ""),
                Json.text(pod.at("/spec/nodeName")),
                meta.deleting(),
                PodHealth.isWell(pod));
    }

    public String describe() {
        return node.isEmpty() ? name : name + " on node " + node;
    }
}
