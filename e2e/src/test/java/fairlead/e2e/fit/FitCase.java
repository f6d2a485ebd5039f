package fairlead.e2e.fit;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.e2e.fixtures.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/**
 * One generated pod shape, with the nodes and the namespace that it meets. Everything bears the case's name, so that
 * many cases can share a cluster.
 *
 * @param setting the objects that exist before the pods do, in the order of their creation
 */
record FitCase(String name, List<ObjectNode> nodes, List<ObjectNode> setting, ObjectNode template, int count) {
    /** The PriorityClasses that the cases refer to. */
    static final String PRIORITIES = """
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: idle}, value: -10}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -20}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: polite}, value: 0, preemptionPolicy: Never}
            """;

    static FitCase generate(int seed) {
        return new Generator("case-" + seed, new SplittableRandom(seed)).generate();
    }

    private record Generator(String name, SplittableRandom random) {
        FitCase generate() {
            List<ObjectNode> nodes = IntStream.range(0, random.nextInt(2, 6))
                    .mapToObj(this::node)
                    .toList();
            List<ObjectNode> setting = new ArrayList<>();
            for (ObjectNode node : nodes) {
                if (chance(0.6)) {
                    setting.add(resident(node));
                }
            }
            ObjectNode template = pod("train");
            ObjectNode spec = template.withObjectProperty("spec");
            ObjectNode limits = spec.withObject("/containers/0/resources/limits");
            sometimes(0.8, () -> limits.put("cpu", any("500m", "1", "2", "3")));
            sometimes(0.5, () -> limits.put("nvidia.com/gpu", any("1", "2", "4")));
            sometimes(0.03, () -> limits.put("nvidia.com/gpumem", "1000"));
            sometimes(
                    0.15,
                    () -> spec.putArray("initContainers")
                            .add(yaml(
                                    "{name: init, image: a, restartPolicy: %s, resources: {requests: {cpu: %s}}}",
                                    any("null", "Always"), any("1", "3"))));
            sometimes(0.2, () -> spec.putArray("tolerations").add(yaml("{key: dedicated, operator: Exists}")));
            sometimes(0.15, () -> spec.withObjectProperty("nodeSelector").put(name + "-zone", zone()));
            sometimes(
                    0.1,
                    () -> Json.put(
                            spec,
                            "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution",
                            yaml(
                                    "nodeSelectorTerms: [{matchExpressions: [{key: NAME-zone, operator: %s, values: [%s]}]}]",
                                    any("In", "NotIn"), zone())));
            sometimes(0.2, () -> takePort(spec));
            sometimes(0.25, () -> require(spec, "podAntiAffinity", any("train", "web")));
            sometimes(0.2, () -> require(spec, "podAffinity", any("train", "web")));
            sometimes(
                    0.25,
                    () -> spec.putArray("topologySpreadConstraints")
                            .add(yaml(
                                    "{topologyKey: NAME-zone, maxSkew: %s, minDomains: %s, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: %s, nodeTaintsPolicy: %s, labelSelector: {matchLabels: {app: %s}}}",
                                    any("1", "1", "2"),
                                    any("1", "1", "3"),
                                    any("Honor", "Ignore"),
                                    any("Honor", "Ignore"),
                                    any("train", "train", "web"))));
            sometimes(0.2, () -> spec.put("priorityClassName", any("low", "polite")));
            sometimes(
                    0.15,
                    () -> setting.add(yaml(
                            "{kind: LimitRange, apiVersion: v1, metadata: {name: NAME}, spec: {limits: [{type: Container, default: {memory: %s}}]}}",
                            any("1Gi", "5Gi"))));
            sometimes(
                    0.15,
                    () -> setting.add(yaml(
                            "{kind: ResourceQuota, apiVersion: v1, metadata: {name: NAME}, spec: {hard: {%s}}}",
                            any("pods: 4", "pods: 6", "requests.nvidia.com/gpu: 6"))));
            sometimes(0.15, () -> {
                spec.put("runtimeClassName", name);
                setting.add(yaml(
                        "{kind: RuntimeClass, apiVersion: node.k8s.io/v1, metadata: {name: NAME}, handler: a, overhead: {podFixed: {cpu: 500m}}, scheduling: %s}",
                        any("{tolerations: [{key: dedicated, operator: Exists}]}", "{nodeSelector: {NAME-zone: a}}")));
            });
            sometimes(0.12, () -> {
                spec.putArray("volumes").add(yaml("{name: data, persistentVolumeClaim: {claimName: NAME}}"));
                sometimes(0.85, () -> setting.addAll(boundClaim()));
            });
            return new FitCase(name, nodes, setting, template, random.nextInt(1, 5));
        }

        private ObjectNode node(int number) {
            ObjectNode node = yaml("""
                    apiVersion: v1
                    kind: Node
                    metadata: {name: NAME-%1$s, labels: {case: NAME, kubernetes.io/hostname: NAME-%1$s}}
                    status:
                      allocatable: {cpu: %2$s, memory: 8Gi, nvidia.com/gpu: %3$s, pods: %4$s}
                      conditions: [{type: Ready, status: "True"}]
                    """, number, any("4", "8"), any("0", "4", "8", "8"), any("2", "110", "110"));
            sometimes(0.92, () -> node.withObject("/metadata/labels").put(name + "-zone", zone()));
            sometimes(
                    0.4,
                    () -> node.withArray("/spec/taints")
                            .add(yaml(
                                    "{key: %s, effect: %s}",
                                    any("nvidia.com/gpu", "nvidia.com/gpu", "dedicated"),
                                    any("NoSchedule", "NoSchedule", "PreferNoSchedule"))));
            sometimes(0.08, () -> node.withObjectProperty("spec").put("unschedulable", true));
            return node;
        }

        private ObjectNode resident(ObjectNode node) {
            String host = ObjectKey.of(node).name();
            ObjectNode pod = pod(any("web", "web", "train", "other"))
                    .put("apiVersion", "v1")
                    .put("kind", "Pod");
            pod.withObjectProperty("metadata").put("name", host);
            ObjectNode spec = pod.withObjectProperty("spec").put("nodeName", host);
            ObjectNode limits =
                    spec.withObject("/containers/0/resources/limits").put("cpu", any("1", "3"));
            sometimes(
                    node.at("/status/allocatable/nvidia.com~1gpu").asInt() > 0 ? 0.5 : 0,
                    () -> limits.put("nvidia.com/gpu", any("2", "4")));
            if (chance(0.3)) {
                spec.put("priorityClassName", "idle");
                pod.withObject("/metadata/labels").put("app", "idle");
            } else {
                sometimes(0.3, () -> takePort(spec));
                sometimes(0.12, () -> require(spec, "podAntiAffinity", "train"));
            }
            return pod;
        }

        private ObjectNode pod(String app) {
            return yaml("""
                    metadata: {labels: {app: %s}}
                    spec: {nodeSelector: {case: NAME}, terminationGracePeriodSeconds: 0, containers: [{name: main, image: a}]}
                    """, app);
        }

        private void takePort(ObjectNode spec) {
            boolean hostNetwork = chance(0.5);
            spec.put("hostNetwork", hostNetwork)
                    .withArray("/containers/0/ports")
                    .add(yaml(
                            "{containerPort: 80, hostPort: %s, protocol: %s}",
                            hostNetwork ? "null" : any("80", "81"), any("TCP", "TCP", "UDP")));
        }

        private void require(ObjectNode spec, String rule, String app) {
            spec.withArray("/affinity/%s/requiredDuringSchedulingIgnoredDuringExecution".formatted(rule))
                    .add(yaml(
                            "{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}",
                            any("NAME-zone", "kubernetes.io/hostname"), app));
        }

        private List<ObjectNode> boundClaim() {
            return List.of(yaml("""
                    apiVersion: v1
                    kind: PersistentVolume
                    metadata: {name: NAME}
                    spec:
                      capacity: {storage: 1Gi}
                      accessModes: [ReadWriteMany]
                      local: {path: /data}
                      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: NAME-zone, operator: In, values: [%s]}]}]}}
                    """, zone()), yaml("""
                    apiVersion: v1
                    kind: PersistentVolumeClaim
                    metadata: {name: NAME, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
                    spec: {accessModes: [ReadWriteMany], volumeName: NAME, resources: {requests: {storage: 1Gi}}}
                    """));
        }

        private String zone() {
            return any("a", "a", "b", "c");
        }

        private String any(String... options) {
            return options[random.nextInt(options.length)];
        }

        private boolean chance(double probability) {
            return random.nextDouble() < probability;
        }

        private void sometimes(double probability, Runnable change) {
            if (chance(probability)) {
                change.run();
            }
        }

        @SuppressWarnings("AnnotateFormatMethod") // Its texts are YAML, with arguments only here and there.
        private ObjectNode yaml(String text, Object... arguments) {
            return (ObjectNode) Manifest.parse(text.formatted(arguments).replace("NAME", name));
        }
    }
}
