package fairlead.sandbox.operators;

import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the head and the workers of a RayCluster running. */
final class RayClusterOperator implements Operator {
    static final String KUBERAY = "ray.io/kuberay-operator";

    @Override
    public SimulatedKind kind() {
        return SimulatedKind.RAY_CLUSTER;
    }

    @Override
    public boolean manages(JsonNode cluster) {
        return ObservedObject.isAbsentOr(cluster.at("/spec/managedBy"), KUBERAY);
    }

    @Override
    public Plan plan(ObservedObject cluster) {
        if (cluster.spec().path("suspend").asBoolean(false)) {
            return new Plan(
                    List.of(), Json.object().put("state", cluster.children().isEmpty() ? "suspended" : ""));
        }
        List<ObjectNode> pods = new ArrayList<>();
        pods.add(SimulatedKind.POD.from(cluster.spec().at("/headGroupSpec/template"), cluster.name() + "-head"));
        for (JsonNode group : cluster.spec().path("workerGroupSpecs")) {
            for (int i = 0; i < size(group); i++) {
                String name = "%s-%s-%d".formatted(cluster.name(), Json.text(group.path("groupName")), i);
                pods.add(SimulatedKind.POD.from(group.path("template"), name));
            }
        }
        boolean ready = ObservedObject.countIn(cluster.existing(pods), "Running") == pods.size();
        return new Plan(
                pods, Json.object().put("state", ready ? "ready" : "").put("desiredWorkerReplicas", pods.size() - 1));
    }

    private static int size(JsonNode group) {
        int replicas = Math.min(
                Math.max(
                        group.path("replicas").asInt(0),
                        group.path("minReplicas").asInt(0)),
                group.path("maxReplicas").asInt(Integer.MAX_VALUE));
        return group.path("suspend").asBoolean(false)
                ? 0
                : replicas * group.path("numOfHosts").asInt(1);
    }
}
