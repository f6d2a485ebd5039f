package fairlead.api.kinds.copy;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.Requirement;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps a job's pods off some nodes, by adding to their node affinity. */
public final class AvoidedNodes {
    private static final String TERMS =
            "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";
    private static final String PREFERENCES = "/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution";

    private AvoidedNodes() {}

    /** Changes the copy in place. The template's own terms are repeated, since a TrainJob's patch replaces the whole list. */
    public static void apply(JobKind kind, ObjectNode copy, PodSetTemplate template, List<String> nodes) {
        if (nodes.isEmpty()) {
            return;
        }
        podSpec(kind, copy, template).ifPresent(spec -> {
            ArrayNode terms = copy.arrayNode();
            for (PodShape.Term term :
                    PodShape.parse(template.pod().path("spec")).awayFrom(nodes).affinity()) {
                ObjectNode written = terms.addObject();
                term.labels()
                        .forEach(each ->
                                written.withArrayProperty("matchExpressions").add(expression(each)));
                term.fields()
                        .forEach(
                                each -> written.withArrayProperty("matchFields").add(expression(each)));
            }
            Json.put(spec, TERMS, terms);
        });
    }

    /** For a job on the hub. Nothing has checked that it fits other nodes, so a requirement could leave it pending. */
    static void addPreference(ObjectNode podSpec, List<String> nodes) {
        if (!nodes.isEmpty() && podSpec.at(PREFERENCES).valueStream().noneMatch(preference(nodes)::equals)) {
            podSpec.withArray(PREFERENCES).add(preference(nodes));
        }
    }

    static void removePreference(ObjectNode podSpec, List<String> nodes) {
        if (!nodes.isEmpty() && podSpec.at(PREFERENCES) instanceof ArrayNode terms) {
            terms.removeIf(preference(nodes)::equals);
            for (String path : List.of(PREFERENCES, "/affinity/nodeAffinity", "/affinity")) {
                if (podSpec.at(path).isEmpty()) {
                    Json.remove(podSpec, path);
                }
            }
        }
    }

    private static ObjectNode preference(List<String> nodes) {
        ObjectNode term = Json.object().put("weight", 100);
        PodShape.parse(Json.object()).awayFrom(nodes).affinity().stream()
                .flatMap(required -> required.fields().stream())
                .forEach(each -> term.withArray("/preference/matchFields").add(expression(each)));
        return term;
    }

    /** The template itself or, for a job whose templates are in another object, the patch that it has for them. */
    private static Optional<ObjectNode> podSpec(JobKind kind, ObjectNode copy, PodSetTemplate template) {
        if (copy.at(template.path() + "/spec") instanceof ObjectNode spec && spec.has("containers")) {
            return Optional.of(spec);
        }
        // What a wrapper injects into its components has no affinity.
        return kind.components(copy).isEmpty()
                ? kind.injectionTargetInCopy(copy, template.name()).map(PodSetInfo.Target::spec)
                : Optional.empty();
    }

    /** Leaves out an empty list of values, as the API server would. */
    private static ObjectNode expression(Requirement requirement) {
        return Json.tree(requirement).removeIf(value -> value.isArray() && value.isEmpty());
    }
}
