package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeAssignment;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodePool;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.nodes.Packing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pcollections.OrderedPMap;

/**
 * A cluster's reported nodes, plus its assumed pods: those that have been dispatched to it and are not bound yet, so
 * that its reports do not show them. Immutable.
 */
final class Forecast {
    /** One workload's unbound pods. They keep their nodes while those have room, since they were steered there. */
    private record Assumed(List<PodSet> podSets, NodeAssignment nodes) {}

    /** The nodes with the assumed pods on them, and where each workload's pods have landed. */
    private record Packed(NodeSnapshot nodes, OrderedPMap<ObjectKey, Assumed> assumed, boolean anyMoved) {}

    private final NodeSnapshot reported;

    /** In the order of dispatch. */
    private final OrderedPMap<ObjectKey, Assumed> assumed;

    private final Lazy<Packed> packed;
    private final Lazy<Boolean> placesEveryAssumedPod = new Lazy<>(this::findEveryAssumedPodPlaced);

    Forecast(NodeSnapshot reported) {
        this(reported, OrderedPMap.empty());
    }

    private Forecast(NodeSnapshot reported, OrderedPMap<ObjectKey, Assumed> assumed) {
        this.reported = reported;
        this.assumed = assumed;
        this.packed = new Lazy<>(() -> pack(new NodeDraft(reported), assumed, key -> true));
    }

    private Forecast(NodeSnapshot reported, NodeSnapshot withAssumed, OrderedPMap<ObjectKey, Assumed> assumed) {
        this.reported = reported;
        this.assumed = assumed;
        this.packed = new Lazy<>(() -> new Packed(withAssumed, assumed, false));
    }

    Forecast withReported(NodeSnapshot latest) {
        return new Forecast(latest, assumed);
    }

    /** With these as the workload's unbound pods. */
    Forecast withUnbound(ObjectKey workload, List<PodSet> podSets) {
        Assumed before = assumed.getOrDefault(workload, new Assumed(List.of(), NodeAssignment.NONE));
        if (before.podSets().equals(podSets)) {
            return this;
        }
        return new Forecast(
                reported,
                podSets.isEmpty()
                        ? assumed.minus(workload)
                        : assumed.plus(workload, new Assumed(podSets, before.nodes())));
    }

    /** With the pods of a workload that has just been admitted, on the nodes that its plan found. */
    Forecast assuming(ObjectKey workload, Fit fit) {
        NodeDraft draft = new NodeDraft(nodes());
        Packing packing = Packing.onto(draft, fit.podSets(), fit.nodes());
        OrderedPMap<ObjectKey, Assumed> more =
                packed.get().assumed().plus(workload, new Assumed(fit.podSets(), packing.nodes()));
        return packing.fits() ? new Forecast(reported, draft.build(), more) : new Forecast(reported, more);
    }

    /** Makes the nodes on which the assumed pods land now the ones that they keep. Returns this object if none moved. */
    Forecast settled() {
        return assumed.isEmpty() || !packed.get().anyMoved()
                ? this
                : new Forecast(reported, nodes(), packed.get().assumed());
    }

    NodeSnapshot reported() {
        return reported;
    }

    /** The nodes as they will be once every assumed pod is bound. */
    NodeSnapshot nodes() {
        return packed.get().nodes();
    }

    /** Another draft of the same machines, with the assumed pods of only some workloads. */
    NodeSnapshot onto(NodeDraft draft, Predicate<ObjectKey> included) {
        return pack(draft, packed.get().assumed(), included).nodes();
    }

    boolean assumes(ObjectKey workload) {
        return assumed.containsKey(workload);
    }

    /** By node, the resources of a workload's assumed pods. */
    Map<String, Resources> assumedBy(ObjectKey workload) {
        Assumed pods = packed.get().assumed().get(workload);
        return pods == null ? Map.of() : pods.nodes().resourcesOf(pods.podSets());
    }

    /** Whether every assumed pod has a place on a node that exists. */
    boolean placesEveryAssumedPod() {
        return placesEveryAssumedPod.get();
    }

    private boolean findEveryAssumedPodPlaced() {
        return packed.get().assumed().values().stream()
                .allMatch(pods -> pods.nodes().pods()
                                == pods.podSets().stream()
                                        .mapToLong(PodSet::count)
                                        .sum()
                        && pods.nodes().nodes().stream()
                                .allMatch(node -> reported.existingNode(node).isPresent()));
    }

    ExpectedNodes expectedNodesOf(ObjectKey workload) {
        if (!assumes(workload)) {
            return ExpectedNodes.NONE;
        }
        NodeAssignment landed =
                Objects.requireNonNull(packed.get().assumed().get(workload)).nodes();
        Map<String, List<String>> hosts = new TreeMap<>();
        landed.byPodSet().forEach((podSet, byNode) -> {
            List<String> named = byNode.keySet().stream()
                    .flatMap(node -> reported.existingNode(node).stream())
                    .flatMap(node -> Stream.ofNullable(node.labels().get(InterPodRules.HOSTNAME)))
                    .toList();
            if (reported.size() > 1 && !named.isEmpty() && named.size() <= Thresholds.MAX_STEERED_NODES) {
                hosts.put(podSet, named);
            }
        });
        return new ExpectedNodes(
                hosts,
                reported.canGrow()
                        ? landed.nodes().stream()
                                .flatMap(node -> NodePool.of(node).stream())
                                .collect(Collectors.toSet())
                        : Set.of());
    }

    private static Packed pack(
            NodeDraft draft, OrderedPMap<ObjectKey, Assumed> assumed, Predicate<ObjectKey> included) {
        Map<ObjectKey, Assumed> moved = new HashMap<>();
        List<Assumed> incomplete = new ArrayList<>();
        for (Map.Entry<ObjectKey, Assumed> workload : assumed.entrySet()) {
            if (included.test(workload.getKey())) {
                Assumed before = workload.getValue();
                Packing packing = Packing.onto(draft, before.podSets(), before.nodes());
                Assumed after = new Assumed(before.podSets(), packing.nodes());
                if (!after.equals(before)) {
                    moved.put(workload.getKey(), after);
                }
                if (!packing.fits()) {
                    incomplete.add(after);
                }
            }
        }
        // This comes last, so that pods which have a place keep it.
        incomplete.forEach(pods -> Packing.takeRemains(pods.podSets(), pods.nodes(), draft));
        return new Packed(draft.build(), assumed.plusAll(moved), !moved.isEmpty());
    }
}
