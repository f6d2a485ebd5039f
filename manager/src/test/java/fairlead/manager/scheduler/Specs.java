package fairlead.manager.scheduler;

import fairlead.api.Json;
import fairlead.manager.Manifests;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parts of a ClusterQueue's or a Cohort's spec, in Kueue's YAML. */
public final class Specs {
    public static final String GPU = "nvidia.com/gpu";
    public static final String IN_COHORT = "cohortName: all";
    static final String STRICT = "queueingStrategy: StrictFIFO";
    public static final String EVICTS_LOWER = "preemption: {withinClusterQueue: LowerPriority}";
    public static final String RECLAIMS = "preemption: {reclaimWithinCohort: Any}";

    private Specs() {}

    public static String gpus(int nominal, String... limits) {
        return quota(resource(GPU, nominal, limits));
    }

    public static String cpus(int nominal, String... limits) {
        return quota(resource("cpu", nominal, limits));
    }

    /** In the flavor that has no labels. */
    public static String quota(String... resources) {
        return group(flavorQuota("default", resources));
    }

    /** GPUs of the flavor x, and then of the flavor y. */
    static String gpusOfXThenY(int x, int y) {
        return group(flavorQuota("x", resource(GPU, x)), flavorQuota("y", resource(GPU, y)));
    }

    static String group(String... flavors) {
        List<String> covered = Manifests.yaml(flavors[0])
                .path("resources")
                .valueStream()
                .map(resource -> Json.text(resource.path("name")))
                .toList();
        return "resourceGroups: [{coveredResources: %s, flavors: %s}]".formatted(covered, List.of(flavors));
    }

    static String flavorQuota(String flavor, String... resources) {
        return "{name: '%s', resources: %s}".formatted(flavor, List.of(resources));
    }

    public static String resource(String name, Object nominal, String... limits) {
        return Stream.concat(Stream.of("name: " + name, "nominalQuota: " + nominal), Stream.of(limits))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    static String weight(String weight) {
        return "fairSharing: {weight: '%s'}".formatted(weight);
    }
}
