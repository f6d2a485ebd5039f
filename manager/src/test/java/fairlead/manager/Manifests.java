package fairlead.manager;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ResourceType;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Fixtures are written in YAML, as people write them for kubectl. */
public final class Manifests {
    public static final JobKind JOB = JobKinds.BUILT_IN.named("batch/job").orElseThrow();

    private static final YAMLMapper YAML = new YAMLMapper();

    private Manifests() {}

    public static ObjectNode yaml(String text) {
        return (ObjectNode) YAML.readTree(text);
    }

    /** A Job as its owner writes it: one pod with 8 GPUs, for the LocalQueue ml/batch. */
    public static ObjectNode job(String name) {
        return yaml("""
                apiVersion: batch/v1
                kind: Job
                metadata: {name: %s, namespace: ml, labels: {kueue.x-k8s.io/queue-name: batch}}
                spec:
                  template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 8}}}]}}
                """.formatted(name));
    }

    /** The job ml/train of a built-in kind, for the same queue. POD in its spec stands for a pod with 4 GPUs. */
    public static ObjectNode job(String kind, String spec) {
        ObjectNode job = job("train");
        ResourceType type = JobKinds.BUILT_IN.named(kind).orElseThrow().type();
        String pod = "{spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 4}}}]}}";
        return job.put("apiVersion", type.apiVersion())
                .put("kind", type.kind())
                .set("spec", yaml(spec.replace("POD", pod)));
    }

    /** The LocalQueue ml/batch and all that it leads to, down to the names worker1 and worker2. */
    public static List<Change.Stored> queues() {
        return List.of(
                stored(ResourceType.NAMESPACE, "metadata: {name: ml, labels: {team: vision}}"),
                stored(HubTypes.LOCAL_QUEUE, "{metadata: {name: batch, namespace: ml}, spec: {clusterQueue: fleet}}"),
                stored(HubTypes.FLAVOR, "metadata: {name: any}"),
                stored(HubTypes.CONFIG, "{metadata: {name: all}, spec: {clusters: [worker1, worker2]}}"),
                stored(HubTypes.CHECK, """
                        metadata: {name: dispatch}
                        spec:
                          controllerName: kueue.x-k8s.io/multikueue
                          parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: all}
                        """),
                stored(HubTypes.CLUSTER_QUEUE, """
                        metadata: {name: fleet}
                        spec:
                          namespaceSelector: {}
                          admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
                          resourceGroups:
                            - coveredResources: [nvidia.com/gpu]
                              flavors: [{name: any, resources: [{name: nvidia.com/gpu, nominalQuota: 32}]}]
                        """));
    }

    public static Change.Stored stored(ResourceType type, String manifest) {
        return new Change.Stored(type, yaml(manifest));
    }

    /** The object after a JSON merge patch (RFC 7386). */
    public static ObjectNode patched(JsonNode object, JsonNode patch) {
        ObjectNode result = object instanceof ObjectNode fields ? fields.deepCopy() : Json.object();
        patch.forEachEntry((name, value) -> {
            if (value.isNull()) {
                result.remove(name);
            } else {
                result.set(name, value.isObject() ? patched(result.path(name), value) : value);
            }
        });
        return result;
    }

    public static ObjectNode patched(JsonNode object, String patch) {
        return patched(object, yaml(patch));
    }
}
