package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Debouncer;
import fairlead.manager.simulation.engine.Timeline;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Deletes or orphans what Jobs and pods own: pods on a worker, Workloads on the hub. */
public final class GarbageCollector {
    private final ApiServer api;
    private final ResourceType dependents;

    private GarbageCollector(ApiServer api, ResourceType dependents) {
        this.api = api;
        this.dependents = dependents;
    }

    public static void start(Timeline time, ApiServer api, ResourceType dependents) {
        Debouncer sweep = new Debouncer(time, 1500, new GarbageCollector(api, dependents)::sweep);
        api.onCommit(commit -> {
            boolean isNodesEvent = commit.type().equals(ResourceType.EVENT) && commit.actor() == Actor.KUBERNETES;
            if ((commit.isCreate() && !isNodesEvent) || Kube.isDeleting(commit.after())) {
                sweep.ask();
            }
        });
    }

    private void sweep() {
        api.all(dependents).filter(object -> !Kube.owner(object).isEmpty()).forEach(this::collect);
        api.all(Kube.JOB)
                .filter(Kube::isDeleting)
                .filter(job -> api.all(dependents)
                        .noneMatch(object -> Kube.owner(object).equals(Kube.uid(job))))
                .forEach(this::removeOwnFinalizers);
    }

    private void removeOwnFinalizers(ObjectNode job) {
        ObjectNode patch = Json.object();
        ArrayNode others = patch.withArray("/metadata/finalizers");
        Kube.finalizers(job).stream()
                .filter(name -> !name.equals(ApiServer.FOREGROUND) && !name.equals(ApiServer.ORPHAN))
                .forEach(others::add);
        api.patch(Actor.KUBERNETES, Kube.JOB, job, patch);
    }

    private void collect(ObjectNode dependent) {
        Optional<ObjectNode> owner =
                api.find(Kube.JOB, Kube.owner(dependent)).or(() -> api.find(ResourceType.POD, Kube.owner(dependent)));
        List<String> finalizers = owner.map(Kube::finalizers).orElse(List.of());
        if (finalizers.contains(ApiServer.ORPHAN)) {
            api.patch(Actor.KUBERNETES, dependents, dependent, Kube.json("{'metadata': {'ownerReferences': null}}"));
        } else if ((owner.isEmpty() || finalizers.contains(ApiServer.FOREGROUND)) && !Kube.isDeleting(dependent)) {
            api.delete(Actor.KUBERNETES, dependents, dependent, "Background");
        }
    }
}
