package fairlead.api.nodes;

import fairlead.api.Json;
import fairlead.api.nodes.Requirement.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** What inter-pod anti-affinity needs to know of a pod: its namespace and labels, and its own required terms. */
public record AntiAffinityInfo(String namespace, Map<String, String> labels, List<Term> aversions) {
    public static final String HOSTNAME = "kubernetes.io/hostname";

    /** Stands for a pod that anti-affinity does not concern, and that is not tracked. */
    public static final AntiAffinityInfo NONE = new AntiAffinityInfo("", Map.of(), List.of());

    /** The pods that one term of anti-affinity selects. No namespaces means all. */
    public record Term(List<Requirement> selector, List<String> namespaces) {

        boolean appliesTo(AntiAffinityInfo other) {
            return (namespaces.isEmpty() || namespaces.contains(other.namespace))
                    && Requirement.allMatch(selector, other.labels);
        }
    }

    public AntiAffinityInfo {
        Objects.requireNonNull(namespace, "namespace");
        labels = Json.orEmpty(labels);
        aversions = Json.orEmpty(aversions);
    }

    /** Reads a pod or a pod template. Only terms whose topology key is the hostname are kept. */
    public static AntiAffinityInfo parse(String namespace, JsonNode pod) {
        Map<String, String> labels = Json.strings(pod.at("/metadata/labels"));
        List<Term> aversions = pod.at("/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .valueStream()
                .filter(term -> Json.text(term.path("topologyKey")).equals(HOSTNAME)
                        && term.path("labelSelector").isObject())
                .map(term -> new Term(selector(term, labels), namespaces(term, namespace)))
                .toList();
        return new AntiAffinityInfo(namespace, labels, aversions);
    }

    /** Anti-affinity works both ways. */
    public boolean conflictsWith(AntiAffinityInfo other) {
        return !namespace.isEmpty() && !other.namespace.isEmpty() && (avoids(other) || other.avoids(this));
    }

    private boolean avoids(AntiAffinityInfo other) {
        return aversions.stream().anyMatch(term -> term.appliesTo(other));
    }

    private static List<Requirement> selector(JsonNode term, Map<String, String> labels) {
        List<Requirement> selector = new ArrayList<>(Requirement.parseSelector(term.path("labelSelector")));
        for (Operator operator : List.of(Operator.IN, Operator.NOT_IN)) {
            for (JsonNode key : term.path(operator == Operator.IN ? "matchLabelKeys" : "mismatchLabelKeys")) {
                String value = labels.get(Json.text(key));
                if (value != null) {
                    selector.add(new Requirement(Json.text(key), operator, List.of(value)));
                }
            }
        }
        return List.copyOf(selector);
    }

    /** Namespace labels are not known here, so a namespaceSelector counts as selecting every namespace. */
    private static List<String> namespaces(JsonNode term, String own) {
        if (term.path("namespaceSelector").isObject()) {
            return List.of();
        }
        List<String> listed = Json.texts(term.path("namespaces"));
        return listed.isEmpty() ? List.of(own) : listed;
    }
}
