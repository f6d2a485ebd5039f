package fairlead.manager.lifecycle.faults;

import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.protocol.PodFailure;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.quota.Destination;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a Workload remembers of its restarts for node faults. It is stored in a condition, in the write that evicts.
 *
 * @param excused how many of the failed pods in the hub Job's status are not the job's. The hub showed them before
 *     their cause was known, and the API server never lets that count fall.
 */
public record PastFaults(List<Avoided> avoided, int excused) {
    public static final String CONDITION = "NodesAvoided";

    /** Keeps the condition, and the affinity of the pods, short. */
    private static final int MAX_NODES = 32;

    private static final PastFaults NONE = new PastFaults(List.of(), 0);
    private static final Pattern NODE = Pattern.compile("node (\\S+) of (\\S+) until ([-0-9T:]+Z)");
    private static final Pattern EXCUSED = Pattern.compile("against backoffLimit: ([0-9]{1,9})");

    public record Avoided(String node, String cluster, Instant until) {
        @Override
        public String toString() {
            return "node %s of %s until %s".formatted(node, cluster, Conditions.timestamp(until));
        }
    }

    public static PastFaults of(HubWorkload workload) {
        String message = workload.conditions().message(CONDITION);
        if (message.isEmpty()) {
            return NONE;
        }
        return new PastFaults(
                NODE.matcher(message)
                        .results()
                        .map(item -> new Avoided(item.group(1), item.group(2), Conditions.instant(item.group(3))))
                        .toList(),
                EXCUSED.matcher(message)
                        .results()
                        .mapToInt(item -> Integer.parseInt(item.group(1)))
                        .sum());
    }

    /** The node fault of which the job has failed, past its limit of restarts. */
    public static Optional<Problem> fatal(HubWorkload workload) {
        return Optional.of(workload.conditions().why(PodFailure.CONDITION))
                .filter(why -> Eviction.Reason.of(why.reason()) == Eviction.Reason.NODE_FAILURES);
    }

    /** The nodes that a job keeps away from now. */
    public static NodeAvoidance avoidance(HubWorkload workload, Instant now) {
        return workload.worker().isPresent() || workload.destination() instanceof Destination.Hub
                ? atAdmission(workload)
                : avoidance(workload, node -> now.isBefore(node.until()));
    }

    /** The nodes that an attempt keeps away from. They are in its pod templates, so they hold for as long as it runs. */
    public static NodeAvoidance atAdmission(HubWorkload workload) {
        return avoidance(
                workload,
                node -> Destination.of(node.cluster()).equals(workload.destination())
                        && workload.conditions().since(HubWorkload.ADMITTED).isBefore(node.until()));
    }

    private static NodeAvoidance avoidance(HubWorkload workload, Predicate<Avoided> holds) {
        List<Avoided> all = of(workload).avoided();
        return all.isEmpty()
                ? NodeAvoidance.NONE
                : new NodeAvoidance(all.stream().filter(holds).toList());
    }

    /** The nodes that a job's pods must not run on. */
    public record NodeAvoidance(List<Avoided> nodes) {
        private static final NodeAvoidance NONE = new NodeAvoidance(List.of());

        public List<String> names() {
            return nodes.stream().map(Avoided::node).distinct().toList();
        }

        /** For pod sets that may go to any cluster. */
        public List<PodSet> applyTo(List<PodSet> podSets) {
            return changed(
                    podSets,
                    shape -> shape.avoiding(nodes.stream()
                            .collect(Collectors.groupingBy(
                                    Avoided::cluster, Collectors.mapping(Avoided::node, Collectors.toList())))));
        }

        /** For the pod sets of an attempt, on whose cluster all these nodes are. */
        public List<PodSet> applyToAdmitted(List<PodSet> podSets) {
            return changed(podSets, shape -> shape.awayFrom(names()));
        }

        private List<PodSet> changed(List<PodSet> podSets, UnaryOperator<PodShape> change) {
            return nodes.isEmpty()
                    ? podSets
                    : podSets.stream()
                            .map(podSet -> podSet.withShape(change.apply(podSet.shape())))
                            .toList();
        }

        /** Adds itself to a job's reason for waiting, which may be that it needs one of these nodes. */
        public Problem addTo(Problem why) {
            if (nodes.isEmpty()) {
                return why;
            }
            String list = Text.few(nodes.stream().map(Avoided::toString).toList(), ", ");
            return new Problem(
                    why.reason(), "%s After a node fault, the job avoids %s.".formatted(why.message(), list));
        }

        public Stream<Instant> alarms() {
            return nodes.stream().map(Avoided::until);
        }
    }

    PastFaults after(String cluster, List<String> nodes, int moreExcused, Instant now) {
        Instant until = now.plus(Timeouts.AVOID_FAULTY_NODE);
        Stream<Avoided> earlier = avoided.stream()
                .filter(old -> now.isBefore(old.until()))
                .filter(old -> !old.cluster().equals(cluster) || !nodes.contains(old.node()));
        return new PastFaults(
                Stream.concat(nodes.stream().map(node -> new Avoided(node, cluster, until)), earlier)
                        .limit(MAX_NODES)
                        .toList(),
                excused + moreExcused);
    }

    Problem toCondition() {
        String nodes = avoided.stream().map(Avoided::toString).collect(Collectors.joining(", "));
        String refund = excused == 0 ? "" : " Failed pods that do not count against backoffLimit: " + excused;
        return Eviction.Reason.NODE_FAILURES.because("The job avoids %s.%s".formatted(nodes, refund));
    }
}
