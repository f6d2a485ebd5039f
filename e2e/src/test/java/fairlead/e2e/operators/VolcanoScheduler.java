package fairlead.e2e.operators;

import fairlead.api.Json;
import fairlead.sandbox.cluster.ControlPlane;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.Set;

/** Stands in for Volcano's scheduler, without which its job controller creates no pod. It lets every PodGroup in. */
final class VolcanoScheduler {
    private static final String GROUP = "scheduling.volcano.sh/v1beta1";

    private VolcanoScheduler() {}

    static void standIn(ControlPlane cluster) {
        cluster.startScheduler("volcano");
        cluster.client()
                .genericKubernetesResources(GROUP, "PodGroup")
                .inAnyNamespace()
                .inform(new ResourceEventHandler<>() {
                    @Override
                    public void onAdd(GenericKubernetesResource group) {
                        letIn(cluster, group);
                    }

                    @Override
                    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource group) {
                        letIn(cluster, group);
                    }

                    @Override
                    public void onDelete(GenericKubernetesResource group, boolean isStale) {}
                });
    }

    private static void letIn(ControlPlane cluster, GenericKubernetesResource group) {
        if (Set.of("", "Pending").contains(Json.text(Json.tree(group).at("/status/phase")))) {
            ObjectMeta meta = group.getMetadata();
            cluster.client()
                    .genericKubernetesResources(GROUP, "PodGroup")
                    .inNamespace(meta.getNamespace())
                    .withName(meta.getName())
                    .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"status\": {\"phase\": \"Inqueue\"}}");
        }
    }
}
