package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.patched;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.nodes.AntiAffinityInfo;
import fairlead.api.nodes.PodSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import tools.jackson.databind.node.ObjectNode;

/** A job as a test asks for it. What it says of pods applies to the pod set added last. */
public record Ask(
        String queue, int priority, List<Pods> podSets, OptionalInt minCount, Map<String, String> annotations) {
    record Pods(int count, ObjectNode template) {}

    /** One pod that requests nothing. */
    public static Ask in(String queue) {
        return new Ask(queue, 0, List.of(), OptionalInt.empty(), Map.of()).andPods(1);
    }

    public Ask priority(int value) {
        return new Ask(queue, value, podSets, minCount, annotations);
    }

    Ask atLeast(int pods) {
        return new Ask(queue, priority, podSets, OptionalInt.of(pods), annotations);
    }

    public Ask annotated(String key, String value) {
        return new Ask(queue, priority, podSets, minCount, Map.of(key, value));
    }

    Ask andPods(int count) {
        return withPods(podSets.size(), new Pods(count, Json.object()));
    }

    public Ask pods(int count) {
        return withPods(podSets.size() - 1, new Pods(count, last().template()));
    }

    public Ask gpus(int each) {
        return requesting("{nvidia.com/gpu: %d}".formatted(each));
    }

    Ask cpus(int each) {
        return requesting("{cpu: %d}".formatted(each));
    }

    public Ask requesting(String each) {
        return template("spec: {containers: [{resources: {requests: %s}}]}".formatted(each));
    }

    Ask selecting(String label) {
        return template("spec: {nodeSelector: {%s}}".formatted(label));
    }

    /** The mode is required or preferred. */
    Ask topology(String mode, String level) {
        return template("metadata: {annotations: {kueue.x-k8s.io/podset-%s-topology: %s}}".formatted(mode, level));
    }

    /** Its pods have the one label, and share no node with pods that have the other. */
    public Ask shunning(String own, String other) {
        return template("""
                metadata: {labels: {app: %s}}
                spec:
                  affinity:
                    podAntiAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}
                """.formatted(own, other));
    }

    Ask template(String patch) {
        return withPods(podSets.size() - 1, new Pods(last().count(), patched(last().template(), patch)));
    }

    List<PodSet> parse(String uid) {
        List<PodSet> parsed = new ArrayList<>();
        for (Pods pods : podSets) {
            ObjectNode template = pods.template().deepCopy();
            template.withObject("/metadata/labels").put(Names.WORKLOAD_UID_LABEL, uid);
            AntiAffinityInfo resident = AntiAffinityInfo.parse("ml", template);
            parsed.add(PodSet.parse("set" + parsed.size(), pods.count(), template)
                    .withAntiAffinity(resident.aversions().isEmpty() ? AntiAffinityInfo.NONE : resident));
        }
        return parsed;
    }

    private Pods last() {
        return podSets.get(podSets.size() - 1);
    }

    private Ask withPods(int index, Pods pods) {
        List<Pods> all = new ArrayList<>(podSets.subList(0, index));
        all.add(pods);
        return new Ask(queue, priority, all, minCount, annotations);
    }
}
