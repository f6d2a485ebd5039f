package fairlead.api.nodes;

import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A pod as its neighbours see it: who it is, and whom its required anti-affinity keeps off its node. */
public record AntiAffinityInfo(String namespace, Map<String, String> labels, List<Term> aversions) {
    public static final String HOSTNAME = "kubernetes.io/hostname";

    /** A pod that minds nobody, and is not kept track of. */
    public static final AntiAffinityInfo NONE = new AntiAffinityInfo("", Map.of(), List.of());

    /** The pods that one term of anti-affinity selects. No namespaces means all. */
    public record Term(List<Requirement> selector, List<String> namespaces) {
        public Term {
            selector = Json.orEmpty(selector);
            namespaces = Json.orEmpty(namespaces);
        }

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

    /** Reads a pod or a pod template. Only terms by host are kept. */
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
        return !namespace.isEmpty() && !other.namespace.isEmpty() && (shuns(other) || other.shuns(this));
    }

    private boolean shuns(AntiAffinityInfo other) {
        return aversions.stream().anyMatch(aversion -> aversion.appliesTo(other));
    }

    private static List<Requirement> selector(JsonNode term, Map<String, String> labels) {
        List<Requirement> selector = new ArrayList<>(Requirement.parseSelector(term.path("labelSelector")));
        for (String operator : List.of("In", "NotIn")) {
            for (JsonNode key : term.path(operator.equals("In") ? "matchLabelKeys" : "mismatchLabelKeys")) {
                String value = labels.get(Json.text(key));
                if (value != null) {
                    selector.add(new Requirement(Json.text(key), operator, List.of(value)));
                }
            }
        }
        return selector;
    }

    /** The labels of namespaces are not known here, so a selector of them counts as selecting all. */
    private static List<String> namespaces(JsonNode term, String own) {
        if (term.path("namespaceSelector").isObject()) {
            return List.of();
        }
        List<String> listed =
                term.path("namespaces").valueStream().map(Json::text).toList();
        return listed.isEmpty() ? List.of(own) : listed;
    }
}
