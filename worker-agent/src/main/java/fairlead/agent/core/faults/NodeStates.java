package fairlead.agent.core.faults;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.faults.Disruption;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.NodeFault.Cause;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Which of the worker's nodes are down, and which are being emptied. */
public final class NodeStates {
    /** The conditions of Kubernetes, node-problem-detector and EKS that say a node is broken, each with that status. */
    private static final List<Map.Entry<String, String>> BROKEN = List.of(
            Map.entry("Ready", "False"),
            Map.entry("NetworkUnavailable", "True"),
            Map.entry("KernelDeadlock", "True"),
            Map.entry("ReadonlyFilesystem", "True"),
            Map.entry("AcceleratedHardwareReady", "False"));

    /** The taints with which clouds and autoscalers announce that a node is about to go. */
    private static final List<String> LEAVING = List.of(
            "cloud.google.com/impending-node-termination",
            "aws-node-termination-handler/spot-itn",
            "ToBeDeletedByClusterAutoscaler",
            "karpenter.sh/disrupted");

    /**
     * @param down why the node cannot be trusted to run its pods
     * @param emptying why someone would delete its pods; the time is not known
     */
    private record State(Optional<Disruption> down, Optional<Disruption> emptying) {
        static final State WELL = new State(Optional.empty(), Optional.empty());
    }

    private final Map<String, State> present = new HashMap<>();
    /** The nodes that were deleted last, oldest first. Their pods outlast them by a minute. */
    private final Map<String, State> deleted = new LinkedHashMap<>();

    private long now;

    /** A deletion carries no time, so it is given the latest of these. */
    public void setTime(Instant time) {
        now = time.getEpochSecond();
    }

    /** Returns whether the change may bear on the node's pods. */
    public boolean observe(Change change) {
        String name = change.key().name();
        State before = stateOf(name);
        deleted.remove(name);
        if (change instanceof Change.Stored node) {
            present.put(name, parse(node.object()));
        } else {
            present.remove(name);
            deleted.put(
                    name,
                    new State(
                            Optional.of(
                                    removal(before.down().map(Disruption::since).orElse(now))),
                            Optional.empty()));
            if (deleted.size() > Timeouts.MAX_DELETED_NODES) {
                deleted.remove(deleted.keySet().iterator().next());
            }
        }
        return !stateOf(name).equals(before);
    }

    long now() {
        return now;
    }

    Optional<Disruption> down(String node) {
        return stateOf(node).down();
    }

    Optional<Disruption> emptying(String node) {
        return stateOf(node).emptying();
    }

    /** Ask only of a node that was seen, or had pods before the nodes were listed. A new node may not have been seen yet. */
    boolean isAbsent(String node) {
        return !present.containsKey(node);
    }

    static Disruption removal(long since) {
        return new Disruption(Cause.RECLAIMED, "the Node was deleted", since);
    }

    private State stateOf(String node) {
        return present.getOrDefault(node, deleted.getOrDefault(node, State.WELL));
    }

    private static State parse(JsonNode node) {
        Conditions conditions = Conditions.of(node.path("status"));
        boolean silent = Json.text(conditions.find("Ready").path("status")).equals("Unknown");
        Optional<Disruption> down = silent
                ? Optional.of(new Disruption(
                        Cause.FAILED,
                        "Ready is Unknown",
                        conditions.since("Ready").minus(Timeouts.NODE_SILENCE).getEpochSecond()))
                : BROKEN.stream()
                        .filter(broken -> Json.text(
                                        conditions.find(broken.getKey()).path("status"))
                                .equals(broken.getValue()))
                        .findFirst()
                        .map(broken -> new Disruption(
                                conditions.message(broken.getKey()).contains("node is shutting down")
                                        ? Cause.RECLAIMED
                                        : Cause.FAILED,
                                broken.getKey() + " is " + broken.getValue(),
                                conditions.since(broken.getKey()).getEpochSecond()));
        Optional<Disruption> emptying = Stream.concat(
                        node.at("/spec/taints").findValuesAsString("key").stream()
                                .filter(LEAVING::contains)
                                .map(taint -> new Disruption(Cause.RECLAIMED, "taint " + taint, 0)),
                        Stream.of(new Disruption(Cause.DRAINED, "the node is cordoned", 0))
                                .filter(any -> node.at("/spec/unschedulable").asBoolean(false)))
                .findFirst();
        return down.isEmpty() && emptying.isEmpty() ? State.WELL : new State(down, emptying);
    }
}
