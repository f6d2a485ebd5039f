package fairlead.manager.scheduler.properties;

import fairlead.manager.scheduler.harness.FakeJob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The quota and the room that a job takes, or would take.
 *
 * @param podSets in the order of the job's pod sets
 */
record Load(String queue, int priority, Map<Quota, Integer> usage, List<Load.Pods> podSets) {
    /** One resource of one flavor. */
    record Quota(String flavor, String resource) {
        static final List<Quota> ALL = Scenario.FLAVORS.stream()
                .flatMap(flavor -> Scenario.RESOURCES.stream().map(resource -> new Quota(flavor, resource)))
                .toList();
    }

    record Node(String cluster, String name) {}

    /** A pod set in one flavor. {@code nodes} has an entry for each pod that has a node. */
    record Pods(Scenario.PodSetSpec spec, String flavor, List<Node> nodes) {}

    static Load of(FakeJob job, List<Pods> podSets) {
        Map<Quota, Integer> usage = new HashMap<>();
        for (Pods pods : podSets) {
            for (String resource : Scenario.RESOURCES) {
                int total = pods.spec().count() * pods.spec().request(resource);
                if (total > 0) {
                    usage.merge(new Quota(pods.flavor(), resource), total, Integer::sum);
                }
            }
        }
        return new Load(job.request.queue(), job.request.priority(), usage, podSets);
    }

    int usage(Quota quota) {
        return usage.getOrDefault(quota, 0);
    }

    static List<Load> plus(List<Load> loads, Load more) {
        return Stream.concat(loads.stream(), Stream.of(more)).toList();
    }
}
