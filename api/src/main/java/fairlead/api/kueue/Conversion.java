package fairlead.api.kueue;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Converts Kueue's kinds between v1beta1 and v1beta2. As in Kueue, a field that the other version lacks is dropped.
 *
 * <p>Any field may be absent, required ones too: server-side apply converts objects that it has taken apart.
 */
public final class Conversion {
    private static final String OLD = Kueue.GROUP + "/" + Kueue.V1BETA1;

    /**
     * One way in which a kind differs between the versions, as two edits that change an object in place.
     *
     * @param upgrade from v1beta1 to v1beta2
     * @param downgrade the reverse; it must succeed for whatever is stored, or one object would fail a whole list
     */
    private record Difference(Consumer<ObjectNode> upgrade, Consumer<ObjectNode> downgrade) {
        /** The same difference, within one field of every item of a list. */
        Difference inEach(String list, String field) {
            return new Difference(
                    object -> editEach(object.at(list), field, upgrade),
                    object -> editEach(object.at(list), field, downgrade));
        }
    }

    /** One kind of priority class, as v1beta1 names it and as v1beta2 does. */
    private record ClassKind(String source, String group, String kind) {}

    private static final List<ClassKind> CLASS_KINDS = List.of(
            new ClassKind("kueue.x-k8s.io/workloadpriorityclass", "kueue.x-k8s.io", "WorkloadPriorityClass"),
            new ClassKind("scheduling.k8s.io/priorityclass", "scheduling.k8s.io", "PriorityClass"));

    private Conversion() {}

    /**
     * Returns a copy of the object in the desired version.
     *
     * @throws InvalidInputException if the kind or a version is unknown, or the object contradicts itself
     */
    public static ObjectNode convert(ObjectNode object, String desiredApiVersion) {
        try {
            String apiVersion = served(Json.text(object.path("apiVersion")));
            List<Difference> differences = differencesOf(Json.text(object.path("kind")));
            ObjectNode copy = object.deepCopy().put("apiVersion", served(desiredApiVersion));
            if (!apiVersion.equals(desiredApiVersion)) {
                differences.forEach(each -> (apiVersion.equals(OLD) ? each.upgrade() : each.downgrade()).accept(copy));
            }
            return copy;
        } catch (InvalidInputException cause) {
            throw new InvalidInputException("%s %s cannot be converted: %s"
                    .formatted(Json.text(object.path("kind")), ObjectKey.of(object), cause.getMessage()));
        }
    }

    private static String served(String apiVersion) {
        if (!apiVersion.equals(OLD) && !apiVersion.equals(Kueue.API_VERSION)) {
            throw new InvalidInputException(
                    "version \"%s\" is not served. Use %s or %s.".formatted(apiVersion, Kueue.API_VERSION, OLD));
        }
        return apiVersion;
    }

    private static List<Difference> differencesOf(String kind) {
        return switch (kind) {
            case "AdmissionCheck" -> List.of(removed("/spec/retryDelayMinutes"));
            case "ClusterQueue" ->
                List.of(
                        moved("/spec/cohort", "/spec/cohortName"),
                        new Difference(Conversion::upgradeChecks, queue -> {}),
                        renamedToMayStopSearch("/spec/flavorFungibility/whenCanBorrow", "Borrow"),
                        renamedToMayStopSearch("/spec/flavorFungibility/whenCanPreempt", "Preempt"),
                        removed("/status/pendingWorkloadsStatus"),
                        removed("/status/fairSharing/admissionFairSharingStatus"),
                        added("/spec/concurrentAdmissionPolicy"));
            case "Cohort" -> List.of(removed("/status/fairSharing/admissionFairSharingStatus"));
            case "LocalQueue" ->
                List.of(moved("/status/flavorUsage", "/status/flavorsUsage"), removed("/status/flavors"));
            case "MultiKueueCluster" -> List.of(new Difference(Conversion::upgradeSource, Conversion::downgradeSource));
            case "MultiKueueConfig" -> List.of(added("/spec/quotaManagement"));
            case "ResourceFlavor", "Topology", "WorkloadPriorityClass" -> List.of();
            case "Workload" ->
                List.of(
                        new Difference(Conversion::upgradePriorityClass, Conversion::downgradePriorityClass),
                        // The misspelling is Kueue's.
                        moved(
                                "/status/accumulatedPastExexcutionTimeSeconds",
                                "/status/accumulatedPastExecutionTimeSeconds"),
                        new Difference(TopologyEncoding::domainsToSlices, TopologyEncoding::slicesToDomains)
                                .inEach("/status/admission/podSetAssignments", "topologyAssignment"),
                        added("/podsetSliceRequiredTopologyConstraints").inEach("/spec/podSets", "topologyRequest"),
                        added("/spec/preemptionGates"),
                        added("/status/preemptionGates"));
            default ->
                throw new InvalidInputException(
                        "Fairlead does not serve this kind. Point the conversion webhook of its CRD at its own controller.");
        };
    }

    private static Difference added(String pointer) {
        return new Difference(object -> {}, object -> Json.remove(object, pointer));
    }

    private static Difference removed(String pointer) {
        return new Difference(object -> Json.remove(object, pointer), object -> {});
    }

    private static Difference moved(String from, String to) {
        return new Difference(
                object -> Json.put(object, to, Json.remove(object, from)),
                object -> Json.put(object, from, Json.remove(object, to)));
    }

    /** v1beta1 accepts the new value too, so a downgrade keeps it. */
    private static Difference renamedToMayStopSearch(String pointer, String oldValue) {
        Consumer<ObjectNode> rename = queue -> {
            if (Json.text(queue.at(pointer)).equals(oldValue)) {
                Json.put(queue, pointer, "MayStopSearch");
            }
        };
        return new Difference(rename, queue -> {});
    }

    private static void editEach(JsonNode items, String field, Consumer<ObjectNode> edit) {
        for (JsonNode item : items) {
            if (item.path(field) instanceof ObjectNode part) {
                edit.accept(part);
            }
        }
    }

    /**
     * The plain list replaces a strategy. Having both is no mistake: when a manifest with the list is reapplied, it is
     * merged into the strategy that the first apply created.
     */
    private static void upgradeChecks(ObjectNode queue) {
        JsonNode names = Json.remove(queue, "/spec/admissionChecks");
        if (!names.isEmpty()) {
            ArrayNode rules = queue.withObject("/spec/admissionChecksStrategy").putArray("admissionChecks");
            names.forEach(name -> rules.addObject().set("name", name));
        }
    }

    /** v1beta1 requires a kubeConfig even beside a clusterProfileRef, so there an empty location stands for none. */
    private static void upgradeSource(ObjectNode cluster) {
        JsonNode kubeConfig = Json.remove(cluster, "/spec/kubeConfig");
        if (!Json.text(kubeConfig.path("location")).isEmpty()) {
            Json.put(cluster, "/spec/clusterSource/kubeConfig", kubeConfig);
        }
        Json.put(cluster, "/spec/clusterSource/clusterProfileRef", Json.remove(cluster, "/spec/clusterProfileRef"));
    }

    private static void downgradeSource(ObjectNode cluster) {
        JsonNode source = Json.remove(cluster, "/spec/clusterSource");
        Json.put(cluster, "/spec/kubeConfig", source.path("kubeConfig"));
        Json.put(cluster, "/spec/clusterProfileRef", source.path("clusterProfileRef"));
        if (source.has("clusterProfileRef") && !source.has("kubeConfig")) {
            cluster.withObject("/spec/kubeConfig").put("location", "").put("locationType", "Secret");
        }
    }

    private static void upgradePriorityClass(ObjectNode workload) {
        String source = Json.text(Json.remove(workload, "/spec/priorityClassSource"));
        String name = Json.text(Json.remove(workload, "/spec/priorityClassName"));
        for (ClassKind known : CLASS_KINDS) {
            if (known.source().equals(source) && !name.isEmpty()) {
                workload.withObject("/spec/priorityClassRef")
                        .put("group", known.group())
                        .put("kind", known.kind())
                        .put("name", name);
            }
        }
    }

    private static void downgradePriorityClass(ObjectNode workload) {
        JsonNode reference = Json.remove(workload, "/spec/priorityClassRef");
        for (ClassKind known : CLASS_KINDS) {
            if (known.kind().equals(Json.text(reference.path("kind")))) {
                Json.put(workload, "/spec/priorityClassSource", known.source());
                Json.put(workload, "/spec/priorityClassName", reference.path("name"));
            }
        }
    }
}
