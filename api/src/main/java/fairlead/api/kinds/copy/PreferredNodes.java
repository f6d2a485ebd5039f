package fairlead.api.kinds.copy;

import fairlead.api.Json;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.Requirement;
import fairlead.api.nodes.Requirement.Operator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Gives a copy's pods a preferred node affinity for the nodes that the manager planned them on. Otherwise
 * kube-scheduler spreads small pods over the empty nodes that a large job needs. A preference never blocks a pod.
 */
public final class PreferredNodes {
    private static final String PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

    /** A pod's own placement preferences. Ours would outweigh them, so a pod that has any is left alone. */
    private static final List<String> OWN_PREFERENCES = List.of(
            "/spec/affinity/nodeAffinity/" + PREFERRED,
            "/spec/affinity/podAffinity/" + PREFERRED,
            "/spec/affinity/podAntiAffinity/" + PREFERRED,
            "/spec/topologySpreadConstraints");

    private PreferredNodes() {}

    /** Changes the copy in place. A pod set's last host gets only the remaining pods, so it has a lower weight. */
    public static void apply(ObjectNode copy, List<PodSetTemplate> templates, Map<String, List<String>> hosts) {
        for (PodSetTemplate template : templates) {
            List<String> names = hosts.getOrDefault(template.name(), List.of());
            if (!names.isEmpty()
                    && copy.at(template.path() + "/spec") instanceof ObjectNode spec
                    && spec.has("containers")
                    && hasNoPreference(template.pod())) {
                ArrayNode terms = spec.withArray("/affinity/nodeAffinity/" + PREFERRED);
                int filled = Math.max(1, names.size() - 1);
                prefer(terms, 100, names.subList(0, filled));
                prefer(terms, 60, names.subList(filled, names.size()));
            }
        }
    }

    private static boolean hasNoPreference(JsonNode pod) {
        return Stream.of("/spec/affinity", "/spec/affinity/nodeAffinity")
                        .map(pod::at)
                        .allMatch(node -> Json.isAbsent(node) || node.isObject())
                && OWN_PREFERENCES.stream()
                        .map(pod::at)
                        .allMatch(node -> Json.isAbsent(node) || (node.isArray() && node.isEmpty()));
    }

    private static void prefer(ArrayNode terms, int weight, List<String> hosts) {
        if (!hosts.isEmpty()) {
            terms.addObject()
                    .put("weight", weight)
                    .withArray("/preference/matchExpressions")
                    .add(Json.tree(new Requirement(InterPodRules.HOSTNAME, Operator.IN, hosts)));
        }
    }
}
