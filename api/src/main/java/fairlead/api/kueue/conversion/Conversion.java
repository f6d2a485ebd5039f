package fairlead.api.kueue.conversion;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.Kueue;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * Converts Kueue's kinds between v1beta1 and v1beta2. As in Kueue, a field that the other version lacks is dropped.
 *
 * <p>Any field may be absent, required ones too: server-side apply converts objects that it has taken apart.
 */
public final class Conversion {
    private static final String OLD = Kueue.GROUP + "/" + Kueue.V1BETA1;

    private Conversion() {}

    /**
     * Returns a copy of the object in the desired version.
     *
     * @throws InvalidInputException if the kind or a version is unknown, or the object contradicts itself
     */
    public static ObjectNode convert(ObjectNode object, String desiredApiVersion) {
        try {
            String apiVersion = served(Json.text(object.path("apiVersion")));
            Differences differences = differences(Json.text(object.path("kind")));
            ObjectNode copy = object.deepCopy().put("apiVersion", served(desiredApiVersion));
            if (apiVersion.equals(desiredApiVersion)) {
                return copy;
            }
            if (apiVersion.equals(OLD)) {
                differences.upgrade(copy);
            } else {
                differences.downgrade(copy);
            }
            return copy;
        } catch (InvalidInputException cause) {
            throw new InvalidInputException("%s %s cannot be converted: %s"
                    .formatted(Json.text(object.path("kind")), ObjectKey.of(object), cause.getMessage()));
        }
    }

    private static Differences differences(String kind) {
        return switch (kind) {
            case "AdmissionCheck" -> new Dropped(List.of("/spec/retryDelayMinutes"), List.of());
            case "ClusterQueue" -> new ClusterQueueDifferences();
            case "Cohort" -> new Dropped(List.of("/status/fairSharing/admissionFairSharingStatus"), List.of());
            case "LocalQueue" -> new LocalQueueDifferences();
            case "MultiKueueCluster" -> new MultiKueueClusterDifferences();
            case "MultiKueueConfig" -> new Dropped(List.of(), List.of("/spec/quotaManagement"));
            case "ResourceFlavor", "Topology", "WorkloadPriorityClass" -> new Dropped(List.of(), List.of());
            case "Workload" -> new WorkloadDifferences();
            default ->
                throw new InvalidInputException(
                        "Fairlead does not serve this kind. Point the conversion webhook of its CRD at its own controller.");
        };
    }

    private static String served(String apiVersion) {
        if (!apiVersion.equals(OLD) && !apiVersion.equals(Kueue.API_VERSION)) {
            throw new InvalidInputException(
                    "version \"%s\" is not served. Use %s or %s.".formatted(apiVersion, Kueue.API_VERSION, OLD));
        }
        return apiVersion;
    }

    /** For a kind whose versions differ only by fields that one of them lacks. */
    private record Dropped(List<String> onlyInOld, List<String> onlyInNew) implements Differences {
        @Override
        public void upgrade(ObjectNode object) {
            onlyInOld.forEach(pointer -> JsonEdits.take(object, pointer));
        }

        @Override
        public void downgrade(ObjectNode object) {
            onlyInNew.forEach(pointer -> JsonEdits.take(object, pointer));
        }
    }
}
