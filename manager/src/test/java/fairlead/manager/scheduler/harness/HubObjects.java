package fairlead.manager.scheduler.harness;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ResourceType;
import fairlead.manager.Manifests;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Kueue's objects on the hub, which tests write in YAML. */
public class HubObjects {
    private static final List<Change.Stored> SHARED_OBJECTS = Stream.concat(
                    Manifests.queues().stream().filter(object -> !object.type().equals(HubTypes.CLUSTER_QUEUE)),
                    Stream.of(
                                    "metadata: {name: default}",
                                    "{metadata: {name: x}, spec: {nodeLabels: {model: x}}}",
                                    "{metadata: {name: 'y'}, spec: {nodeLabels: {model: 'y'}}}")
                            .map(flavor -> Manifests.stored(HubTypes.FLAVOR, flavor)))
            .toList();

    private final ObjectCache hub = new ObjectCache();
    private QueueCatalog catalog;

    HubObjects() {
        SHARED_OBJECTS.forEach(hub::apply);
    }

    /** Creates an object on the hub, or applies a merge patch to it. */
    public void apply(ResourceType type, String name, String patch) {
        apply(type, name, yaml(patch));
    }

    public void flavor(String name, String spec) {
        applySpec(HubTypes.FLAVOR, name, spec);
    }

    /** Creates or patches a ClusterQueue, which dispatches to every worker unless a part sets other admission checks. */
    public void queue(String name, String... parts) {
        applySpec(HubTypes.CLUSTER_QUEUE, name, "admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}");
        applySpec(HubTypes.CLUSTER_QUEUE, name, parts);
    }

    public void annotateQueue(String name, String key, String value) {
        apply(HubTypes.CLUSTER_QUEUE, name, "metadata: {annotations: {%s: '%s'}}".formatted(key, value));
    }

    public void cohort(String name, String... parts) {
        applySpec(HubTypes.COHORT, name, parts);
    }

    /** The same catalog until an object changes. */
    QueueCatalog resolved() {
        catalog = catalog != null ? catalog : new QueueCatalog(hub, QueueingPolicy.DEFAULT);
        return catalog;
    }

    void applySpec(ResourceType type, String name, String... parts) {
        apply(type, name, Json.object().set("spec", Json.object()));
        for (String part : parts) {
            apply(type, name, Json.object().set("spec", yaml(part)));
        }
    }

    private void apply(ResourceType type, String name, ObjectNode patch) {
        ObjectNode before = hub.get(type, name)
                .orElseGet(() -> Json.object().set("metadata", Json.object().put("name", name)));
        hub.apply(new Change.Stored(type, patched(before, patch)));
        catalog = null;
    }
}
