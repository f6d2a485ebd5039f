package fairlead.api.nodes;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import fairlead.api.FrozenMap;
import fairlead.api.Json;
import fairlead.api.nodes.Requirement.Operator;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What ties a pod's placement to other pods: its namespace and labels, and its own required rules.
 *
 * @param aversions the terms of its pod anti-affinity
 * @param affinities the terms of its pod affinity
 * @param preemptsBelow the worker's scheduler evicts placeholders for it only below this priority, which is at most 0
 */
public record InterPodRules(
        String namespace,
        Map<String, String> labels,
        List<Term> aversions,
        @JsonInclude(Include.NON_EMPTY) List<Term> affinities,
        @JsonInclude(Include.NON_EMPTY) List<Spread> spreads,
        @JsonInclude(Include.NON_EMPTY) List<HostPort> hostPorts,
        @Nullable Exclusive exclusive,
        @JsonInclude(Include.NON_DEFAULT) int preemptsBelow) {
    public static final String HOSTNAME = "kubernetes.io/hostname";

    /** Stands for a pod that no such rule concerns, and that is not tracked. */
    public static final InterPodRules NONE = new InterPodRules("", Map.of(), List.of());

    private static final String REQUIRED = "/requiredDuringSchedulingIgnoredDuringExecution";

    /** Some pods, and the node label whose values are the domains that they count in. No namespaces means all. */
    public record Term(List<Requirement> selector, List<String> namespaces, String topologyKey) {
        public Term {
            selector = Json.orEmpty(selector);
            namespaces = Json.orEmpty(namespaces);
            // Older agents report only terms by host, and leave the key out.
            topologyKey = Objects.requireNonNullElse(topologyKey, HOSTNAME);
        }

        public boolean selects(InterPodRules pod) {
            return pod.isTracked()
                    && (namespaces.isEmpty() || namespaces.contains(pod.namespace))
                    && Requirement.allMatch(selector, pod.labels);
        }

        public boolean byHost() {
            return topologyKey.equals(HOSTNAME);
        }
    }

    /** A topology spread constraint with {@code whenUnsatisfiable: DoNotSchedule}. */
    public record Spread(Term pods, int maxSkew, int minDomains, boolean honorsAffinity, boolean honorsTaints) {
        public Spread {
            Objects.requireNonNull(pods, "pods");
        }
    }

    /** JobSet's exclusive placement: the pods of each Job share one domain, and no other JobSet's pod runs there. */
    public record Exclusive(String topologyKey, int podsPerJob) {
        /** Every pod of a JobSet has this label. */
        public static final String JOB_KEY = "jobset.sigs.k8s.io/job-key";

        public Exclusive {
            Objects.requireNonNull(topologyKey, "topologyKey");
            podsPerJob = Math.max(1, podsPerJob);
        }

        public Term otherJobs() {
            return new Term(List.of(new Requirement(JOB_KEY, Operator.EXISTS, List.of())), List.of(), topologyKey);
        }
    }

    public InterPodRules {
        Objects.requireNonNull(namespace, "namespace");
        labels = Json.orEmpty(labels);
        aversions = Json.orEmpty(aversions);
        affinities = Json.orEmpty(affinities);
        spreads = Json.orEmpty(spreads);
        hostPorts = Json.orEmpty(hostPorts);
    }

    /** With no rule but anti-affinity. */
    public InterPodRules(String namespace, Map<String, String> labels, List<Term> aversions) {
        this(namespace, labels, aversions, List.of(), List.of(), List.of(), null, 0);
    }

    /** Reads a pod or a pod template. */
    public static InterPodRules parse(String namespace, JsonNode pod) {
        // An agent keeps the labels of every pod, and most values repeat.
        Map<String, String> labels = FrozenMap.of(Json.strings(pod.at("/metadata/labels")), String::intern);
        Function<JsonNode, Term> term = json -> term(json, namespaces(json, namespace), labels);
        return new InterPodRules(
                namespace,
                labels,
                pod.at("/spec/affinity/podAntiAffinity" + REQUIRED)
                        .valueStream()
                        .map(term)
                        .toList(),
                pod.at("/spec/affinity/podAffinity" + REQUIRED)
                        .valueStream()
                        .map(term)
                        .toList(),
                pod.at("/spec/topologySpreadConstraints")
                        .valueStream()
                        .filter(json ->
                                !Json.text(json.path("whenUnsatisfiable")).equals("ScheduleAnyway"))
                        .map(json -> spread(json, namespace, labels))
                        .toList(),
                HostPort.parseAll(pod.path("spec")),
                null,
                0);
    }

    @JsonIgnore
    public boolean isTracked() {
        return !namespace.isEmpty();
    }

    public boolean hasRules() {
        return !hostPorts.isEmpty() || preemptsBelow < 0 || terms().findAny().isPresent();
    }

    /** Every term by which the pod looks at other pods' labels. */
    public Stream<Term> terms() {
        return Stream.of(repelled(), affinities.stream(), spreads.stream().map(Spread::pods))
                .flatMap(terms -> terms);
    }

    /** The pods that may not come into a domain that has this pod. */
    public Stream<Term> repelled() {
        return Stream.concat(aversions.stream(), Stream.ofNullable(exclusive).map(Exclusive::otherJobs));
    }

    /** Whether the two cannot share a node, because of a port or of either's anti-affinity by host. */
    public boolean conflictsWith(InterPodRules other) {
        return isTracked() && other.isTracked() && (avoids(other) || other.avoids(this) || sharesAPortWith(other));
    }

    /** The rules of both, for one pod. The labels of this one count where the two differ. */
    public InterPodRules and(InterPodRules other) {
        Map<String, String> all = new HashMap<>(other.labels);
        all.putAll(labels);
        return new InterPodRules(
                isTracked() ? namespace : other.namespace,
                all,
                union(aversions, other.aversions),
                union(affinities, other.affinities),
                union(spreads, other.spreads),
                union(hostPorts, other.hostPorts),
                exclusive,
                Math.min(preemptsBelow, other.preemptsBelow));
    }

    /** The same pod with only the rules that the other does not have. */
    public InterPodRules beyond(InterPodRules other) {
        return new InterPodRules(
                namespace,
                labels,
                difference(aversions, other.aversions),
                difference(affinities, other.affinities),
                difference(spreads, other.spreads),
                difference(hostPorts, other.hostPorts),
                null,
                preemptsBelow);
    }

    public InterPodRules withLabels(Map<String, String> other) {
        return new InterPodRules(namespace, other, aversions, affinities, spreads, hostPorts, exclusive, preemptsBelow);
    }

    public InterPodRules withAffinities(List<Term> other) {
        return new InterPodRules(namespace, labels, aversions, other, spreads, hostPorts, exclusive, preemptsBelow);
    }

    public InterPodRules withExclusive(@Nullable Exclusive other) {
        return new InterPodRules(namespace, labels, aversions, affinities, spreads, hostPorts, other, preemptsBelow);
    }

    public InterPodRules preemptingBelow(int priority) {
        return new InterPodRules(
                namespace, labels, aversions, affinities, spreads, hostPorts, exclusive, Math.min(0, priority));
    }

    private boolean avoids(InterPodRules other) {
        return aversions.stream().anyMatch(term -> term.byHost() && term.selects(other));
    }

    private boolean sharesAPortWith(InterPodRules other) {
        return !hostPorts.isEmpty()
                && hostPorts.stream().anyMatch(port -> other.hostPorts.stream().anyMatch(port::collidesWith));
    }

    private static Spread spread(JsonNode json, String namespace, Map<String, String> labels) {
        Term pods = term(json, List.of(namespace), labels);
        return new Spread(
                // kube-scheduler counts no pod for a constraint with an empty selector.
                pods.selector().isEmpty() ? nobody(pods.topologyKey()) : pods,
                json.path("maxSkew").asInt(1),
                json.path("minDomains").asInt(1),
                !Json.text(json.path("nodeAffinityPolicy")).equals("Ignore"),
                Json.text(json.path("nodeTaintsPolicy")).equals("Honor"));
    }

    private static Term term(JsonNode json, List<String> namespaces, Map<String, String> labels) {
        String topologyKey = Json.text(json.path("topologyKey"));
        if (!json.path("labelSelector").isObject()) {
            return nobody(topologyKey);
        }
        // The API server merges these keys into a pod's selector, so a requirement may come twice.
        Set<Requirement> selector = new LinkedHashSet<>(Requirement.parseSelector(json.path("labelSelector")));
        for (Operator operator : List.of(Operator.IN, Operator.NOT_IN)) {
            for (JsonNode key : json.path(operator == Operator.IN ? "matchLabelKeys" : "mismatchLabelKeys")) {
                String value = labels.get(Json.text(key));
                if (value != null) {
                    selector.add(new Requirement(Json.text(key), operator, List.of(value)));
                }
            }
        }
        return new Term(
                selector.stream().sorted(Comparator.comparing(Requirement::key)).toList(), namespaces, topologyKey);
    }

    private static Term nobody(String topologyKey) {
        return new Term(List.of(new Requirement("", Operator.INVALID, List.of())), List.of(), topologyKey);
    }

    /** Namespace labels are not known here, so a namespaceSelector counts as selecting every namespace. */
    private static List<String> namespaces(JsonNode term, String own) {
        if (term.path("namespaceSelector").isObject()) {
            return List.of();
        }
        List<String> listed = Json.texts(term.path("namespaces"));
        return listed.isEmpty() ? List.of(own) : listed;
    }

    private static <T> List<T> union(List<T> one, List<T> other) {
        return Stream.concat(one.stream(), other.stream()).distinct().toList();
    }

    private static <T> List<T> difference(List<T> one, List<T> other) {
        return one.stream().filter(item -> !other.contains(item)).toList();
    }
}
