package fairlead.manager.webhook.queues;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.resources.Quantities;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.IgnoredFields;
import fairlead.manager.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Judges the objects that set up queues and workers. They have not met their schema yet, so any field may be amiss. Pure. */
public record QueueSetupRules(ResourceType type, Set<String> annotations, BiConsumer<JsonNode, FieldErrors> check) {
    public static final List<QueueSetupRules> ALL = List.of(
            new QueueSetupRules(
                    HubTypes.CLUSTER_QUEUE,
                    Stream.concat(
                                    PlacementRules.ANNOTATIONS.stream(),
                                    Stream.of(Names.ON_WORKER_LOST_ANNOTATION, Names.KEEP_FINISHED_ANNOTATION))
                            .collect(Collectors.toSet()),
                    QuotaRules::checkClusterQueue),
            new QueueSetupRules(HubTypes.COHORT, Set.of(), QuotaRules::checkCohort),
            new QueueSetupRules(HubTypes.FLAVOR, Set.of(), QueueSetupRules::checkFlavor),
            // Its schema says all that is refused, so it only draws warnings.
            new QueueSetupRules(HubTypes.LOCAL_QUEUE, Set.of(), (queue, faults) -> {}),
            new QueueSetupRules(
                    HubTypes.CONFIG,
                    Set.of(Names.CLUSTER_SELECTOR_ANNOTATION),
                    (config, faults) -> faults.checkAnnotations(config, PlacementRules::clusterSelector)),
            new QueueSetupRules(
                    HubTypes.WORKER_CLUSTER, Set.of(Names.TOKEN_HASH_ANNOTATION), QueueSetupRules::checkWorker));

    public static Optional<QueueSetupRules> of(JsonNode object) {
        return ALL.stream()
                .filter(rules -> rules.type.kind().equals(Json.text(object.path("kind")))
                        && rules.type.apiVersion().equals(Json.text(object.path("apiVersion"))))
                .findFirst();
    }

    /** Only what is new counts, so that a faulty object can still be edited. On a create, {@code before} is absent. */
    public Verdict judge(JsonNode before, ObjectNode object) {
        List<String> faults = added(this::faults, before, object);
        return faults.isEmpty()
                ? new Verdict.Allow(object, added(this::warnings, before, object))
                : new Verdict.Deny(Text.oneLine(
                        "%s %s is invalid. %s".formatted(type.kind(), ObjectKey.of(object), Text.few(faults, " "))));
    }

    private static List<String> added(Function<JsonNode, List<String>> findings, JsonNode before, JsonNode after) {
        Set<String> old = Set.copyOf(findings.apply(before));
        return findings.apply(after).stream()
                .filter(finding -> !old.contains(finding))
                .toList();
    }

    private List<String> faults(JsonNode object) {
        FieldErrors faults = new FieldErrors();
        check.accept(object, faults);
        return faults.all();
    }

    private List<String> warnings(JsonNode object) {
        Stream<String> unknown = Meta.of(object).annotations().keySet().stream()
                .filter(key -> key.startsWith(Names.PREFIX) && !annotations.contains(key));
        return Stream.concat(unknown, IgnoredFields.in(type, object).stream())
                .map(setting -> Text.oneLine("Fairlead does not act on %s of a %s.".formatted(setting, type.kind())))
                .toList();
    }

    private static void checkFlavor(JsonNode flavor, FieldErrors faults) {
        faults.checkLabels("spec.nodeLabels", flavor.at("/spec/nodeLabels"));
        faults.checkTaints("spec.nodeTaints", flavor.at("/spec/nodeTaints"));
        flavor.at("/spec/tolerations")
                .valueStream()
                .map(toleration -> Json.text(toleration.path("key")))
                .filter(key -> !key.isEmpty())
                .forEach(key -> faults.checkKey("spec.tolerations", key));
    }

    private static void checkWorker(JsonNode cluster, FieldErrors faults) {
        faults.checkAnnotations(
                cluster, annotation -> TokenHashes.of(annotation).check());
        for (JsonNode pool : cluster.at("/spec/elasticPools")) {
            String of = " of elastic pool " + Json.text(pool.path("name"));
            Json.strings(pool.path("allocatable")).forEach((resource, amount) -> {
                faults.checkKey("the allocatable" + of, resource);
                faults.parse("the allocatable" + of, () -> Quantities.parse(resource, amount));
            });
            faults.checkLabels("the labels" + of, pool.path("labels"));
            faults.checkTaints("the taints" + of, pool.path("taints"));
        }
    }
}
