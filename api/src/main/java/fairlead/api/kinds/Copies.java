package fairlead.api.kinds;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a hub job into the copy that runs on a worker. */
public final class Copies {
    /** What a pod set's flavors add to its pods. */
    public record Injection(Map<String, String> nodeSelector, List<JsonNode> tolerations) {}

    /**
     * Prefixes of labels and annotations that mean something only on the hub. A GitOps tool or a Kueue on the
     * worker would take a copy that bore them for its own, and prune or suspend it.
     */
    private static final List<String> HUB_METADATA = List.of(
            Names.KUEUE_PREFIX,
            Names.PREFIX,
            "kubectl.kubernetes.io/last-applied-configuration",
            "applyset.kubernetes.io/",
            "app.kubernetes.io/instance",
            "app.kubernetes.io/managed-by",
            "argocd.argoproj.io/",
            "kustomize.toolkit.fluxcd.io/",
            "helm.toolkit.fluxcd.io/",
            "meta.helm.sh/",
            "helm.sh/hook",
            "kapp.k14s.io/",
            "config.k8s.io/owning-inventory",
            "configmanagement.gke.io/",
            "configsync.gke.io/",
            "objectset.rio.cattle.io/");

    private Copies() {}

    /** The part of a job's spec that reaches the worker. An edit to it cannot be applied to a running copy. */
    public static JsonNode portableSpec(JobKind kind, JsonNode job) {
        ObjectNode portable = Json.object().set("spec", job.path("spec").deepCopy());
        Stream.concat(Stream.of(kind.suspendPath(), kind.managedByPath()), kind.hubOnlyPaths().stream())
                .forEach(path -> Json.remove(portable, path));
        return portable.path("spec");
    }

    /** The manager's half: a running job with nothing of the hub in it, bound to the flavors it was charged. */
    public static ObjectNode prepare(JobKind kind, JsonNode job, Map<String, Injection> byPodSet) {
        ObjectNode copy = kind.type().newObject(ObjectKey.of(job));
        for (String field : List.of("labels", "annotations")) {
            ObjectNode kept = copy.withObject("/metadata/" + field);
            Json.strings(job.path("metadata").path(field)).forEach((key, value) -> {
                if (HUB_METADATA.stream().noneMatch(key::startsWith)) {
                    kept.put(key, value);
                }
            });
        }
        copy.set("spec", portableSpec(kind, job));
        kind.stripGenerated(copy);
        for (JobKind.Template template : kind.templates(copy)) {
            Injection injection = byPodSet.get(template.name());
            if (injection != null) {
                inject(copy.withObject(template.path()).withObjectProperty("spec"), injection);
            }
        }
        return copy;
    }

    /** The agent's half: it labels the copy and its pods itself, so it never creates what it would not recognise. */
    public static ObjectNode stamp(JobKind kind, ObjectNode prepared, String origin, Attempt attempt) {
        ObjectNode copy = prepared.deepCopy();
        ObjectNode labels = Json.tree(attempt.labels(origin));
        copy.withObject("/metadata/labels").setAll(labels);
        for (JobKind.Template template : kind.templates(copy)) {
            copy.withObject(template.path())
                    .withObject("/metadata/labels")
                    .setAll(labels)
                    .put(Names.POD_SET_LABEL, template.name());
        }
        return copy;
    }

    private static void inject(ObjectNode podSpec, Injection injection) {
        injection
                .nodeSelector()
                .forEach((key, value) ->
                        podSpec.withObjectProperty("nodeSelector").put(key, value));
        for (JsonNode toleration : injection.tolerations()) {
            ArrayNode tolerations = podSpec.withArrayProperty("tolerations");
            if (tolerations.valueStream().noneMatch(toleration::equals)) {
                tolerations.add(toleration);
            }
        }
    }
}
