package fairlead.bench.flood;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.bench.dispatch.Testbed;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.kubelet.SimulatedNode;
import fairlead.sandbox.programs.Release;
import java.util.Base64;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Two teams, each with a namespace and a queue of its own, and their jobs. Every job takes one GPU. */
final class Teams {
    static final String FLOOD = "flood";
    static final String URGENT = "urgent";
    static final int QUOTA = 200;

    private static final int NODES = 2 * QUOTA / 8;
    private static final int VARIABLES = 2_000;

    private static final String SHARED = """
            {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: gpus}}
            ---
            {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: high}, value: 1000}
            ---
            {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: fleet}, spec: {clusters: [%s]}}
            ---
            apiVersion: kueue.x-k8s.io/v1beta2
            kind: AdmissionCheck
            metadata: {name: dispatch}
            spec:
              controllerName: kueue.x-k8s.io/multikueue
              parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: fleet}
            """;

    private static final String QUEUES = """
            apiVersion: kueue.x-k8s.io/v1beta2
            kind: ClusterQueue
            metadata: {name: %1$s}
            spec:
              namespaceSelector: {}
              admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}
              resourceGroups:
              - coveredResources: [nvidia.com/gpu]
                flavors: [{name: gpus, resources: [{name: nvidia.com/gpu, nominalQuota: %2$d}]}]
            ---
            apiVersion: kueue.x-k8s.io/v1beta2
            kind: LocalQueue
            metadata: {name: batch, namespace: %1$s}
            spec: {clusterQueue: %1$s}
            """;

    private Teams() {}

    static void open(ControlPlane hub, ControlPlane worker) {
        IntStream.range(0, NODES)
                .mapToObj(i -> SimulatedNode.named("gpu-" + i).gpus(8).toNode(Release.KUBERNETES))
                .forEach(node -> worker.client().resource(node).create());
        hub.apply(SHARED.formatted(worker.name()));
        for (String team : new String[] {FLOOD, URGENT}) {
            hub.kubectl("create", "namespace", team);
            worker.kubectl("create", "namespace", team);
            worker.kubectl("create", "serviceaccount", "default", "--namespace=" + team);
            hub.apply(QUEUES.formatted(team, QUOTA));
        }
        hub.kubectl("wait", "--for=condition=Active", "--timeout=2m", "clusterqueue", "--all");
    }

    /** Its pod has a label of its own, so the worker must review it before it is admitted. */
    static ObjectNode urgentJob(int number) {
        ObjectNode job = job(new ObjectKey(URGENT, "urgent-" + number));
        job.withObject("/metadata/labels").put(Names.PRIORITY_CLASS_LABEL, "high");
        job.withObject("/spec/template/metadata/labels").put("run", "run-" + number);
        return job;
    }

    static ObjectNode smallJob(int number) {
        return job(new ObjectKey(FLOOD, "small-" + number));
    }

    /** Just under the limit of a job's size, in one script and many variables. The text is random, so no job shares any. */
    static ObjectNode largeJob(int number) {
        Random random = new Random(number);
        ObjectNode job = job(new ObjectKey(FLOOD, "large-" + number));
        ObjectNode container = job.withObject("/spec/template/spec/containers/0");
        container.putArray("args").add(text(random, 480 << 10));
        ArrayNode env = container.putArray("env");
        for (int i = 0; i < VARIABLES; i++) {
            env.addObject().put("name", "SETTING_" + i).put("value", text(random, 100));
        }
        return job;
    }

    private static ObjectNode job(ObjectKey key) {
        ObjectNode job = Testbed.JOB.newObject(key);
        job.withObject("/metadata/labels").put(Names.QUEUE_LABEL, "batch");
        ObjectNode container = Json.object().put("name", "train").put("image", "example.com/train:1");
        container.withObject("/resources/limits").put("nvidia.com/gpu", 1);
        job.withObject("/spec/template/spec")
                .put("restartPolicy", "Never")
                .putArray("containers")
                .add(container);
        return job;
    }

    private static String text(Random random, int length) {
        byte[] bytes = new byte[length * 3 / 4];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
