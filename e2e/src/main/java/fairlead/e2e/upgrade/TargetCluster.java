package fairlead.e2e.upgrade;

import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.kubelet.Kubelet;

/** A cluster that runs pods, with two ClusterQueues of its own. The hub's queues are hub-local. */
record TargetCluster(ControlPlane hub, ControlPlane cluster, Kubelet kubelet) {
    static final String AMPLE = "ample";
    /** Has quota for one example Job. */
    static final String NARROW = "narrow";

    private static final String KUEUE = "---\napiVersion: kueue.x-k8s.io/v1beta2\n";

    boolean isHub() {
        return cluster.equals(hub);
    }

    void openQueues() {
        String flavor = KUEUE + "kind: ResourceFlavor\nmetadata: {name: NAME}\n";
        String dispatch = KUEUE + """
                kind: MultiKueueConfig
                metadata: {name: NAME}
                spec: {clusters: [NAME]}
                """ + KUEUE + """
                kind: AdmissionCheck
                metadata: {name: NAME}
                spec:
                  controllerName: kueue.x-k8s.io/multikueue
                  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: NAME}
                """;
        apply(flavor + (isHub() ? "" : dispatch) + clusterQueue(AMPLE, "1000") + clusterQueue(NARROW, "500m"));
    }

    void openNamespace(String namespace) {
        String manifest = "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n".formatted(namespace);
        if (!isHub()) {
            cluster.apply("---\n" + manifest);
        }
        apply("---\n" + manifest + localQueue(AMPLE, namespace) + localQueue(NARROW, namespace));
    }

    private String clusterQueue(String size, String cpus) {
        return KUEUE
                + """
                kind: ClusterQueue
                metadata: {name: NAME-%s}
                spec:
                  namespaceSelector: {}
                  %s
                  resourceGroups:
                  - coveredResources: [cpu, memory]
                    flavors:
                    - {name: NAME, resources: [{name: cpu, nominalQuota: %s}, {name: memory, nominalQuota: 1Ti}]}
                """.formatted(
                        size, isHub() ? "" : "admissionChecksStrategy: {admissionChecks: [{name: NAME}]}", cpus);
    }

    private static String localQueue(String size, String namespace) {
        return KUEUE
                + "kind: LocalQueue\nmetadata: {name: %s, namespace: %s}\nspec: {clusterQueue: NAME-%s}\n"
                        .formatted(size, namespace, size);
    }

    private void apply(String manifests) {
        hub.apply(manifests.replace("NAME", cluster.name()));
    }
}
