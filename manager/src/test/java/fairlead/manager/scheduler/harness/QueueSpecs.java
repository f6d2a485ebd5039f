package fairlead.manager.scheduler.harness;

import fairlead.api.Json;
import fairlead.manager.Manifests;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parts of a ClusterQueue's or a Cohort's spec, in Kueue's YAML. */
public final class QueueSpecs {
    public static final String GPU = "nvidia.com/gpu";
    public static final String IN_COHORT = "cohortName: all";
    public static final String STRICT = "queueingStrategy: StrictFIFO";
    public static final String EVICTS_LOWER = "preemption: {withinClusterQueue: LowerPriority}";
    public static final String RECLAIMS = "preemption: {reclaimWithinCohort: Any}";
    public static final String PLENTY_OF_QUOTA =
            quota(resource("cpu", 1000), resource("memory", "1Pi"), resource(GPU, 1000));

    private QueueSpecs() {}

    public static String gpus(int nominal, String... limits) {
        return quota(resource(GPU, nominal, limits));
    }

    public static String cpus(int nominal, String... limits) {
        return quota(resource("cpu", nominal, limits));
    }

    /** Quota in the flavor named default, which has no node labels. */
    public static String quota(String... resources) {
        return group(flavorQuota("default", resources));
    }

    /** One flavor's entry in a {@link #group}. */
    public static String gpusOf(String flavor, int nominal) {
        return flavorQuota(flavor, resource(GPU, nominal));
    }

    /** GPUs of the flavor x, and then of the flavor y. */
    public static String gpusOfXThenY(int x, int y) {
        return group(gpusOf("x", x), gpusOf("y", y));
    }

    /** One resource group, of flavors that {@link #flavorQuota} has written. */
    public static String group(String... flavors) {
        return "resourceGroups: [%s]".formatted(resourceGroup(List.of(flavors)));
    }

    public static String twoGroups(List<String> firstFlavors, List<String> secondFlavors) {
        return "resourceGroups: [%s, %s]".formatted(resourceGroup(firstFlavors), resourceGroup(secondFlavors));
    }

    public static String flavorQuota(String flavor, String... resources) {
        return "{name: '%s', resources: %s}".formatted(flavor, List.of(resources));
    }

    public static String resource(String name, Object nominal, String... limits) {
        return Stream.concat(Stream.of("name: " + name, "nominalQuota: " + nominal), Stream.of(limits))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    public static String weight(String weight) {
        return "fairSharing: {weight: '%s'}".formatted(weight);
    }

    private static String resourceGroup(List<String> flavors) {
        List<String> covered = Manifests.yaml(flavors.get(0))
                .path("resources")
                .valueStream()
                .map(resource -> Json.text(resource.path("name")))
                .toList();
        return "{coveredResources: %s, flavors: %s}".formatted(covered, flavors);
    }
}
