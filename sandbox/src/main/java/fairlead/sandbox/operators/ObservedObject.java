package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object as its operator sees it.
 *
 * @param neighbours everything in its namespace, and the cluster-scoped objects
 */
record ObservedObject(ObjectNode object, List<ObjectNode> neighbours, Instant now) {
    static String name(JsonNode object) {
        return Json.text(object.at("/metadata/name"));
    }

    static boolean isTrue(JsonNode object, String condition) {
        return Conditions.of(object.path("status")).isTrue(condition);
    }

    static boolean isAbsentOr(JsonNode managedBy, String controller) {
        return Json.text(managedBy).isEmpty() || Json.text(managedBy).equals(controller);
    }

    static long countIn(List<ObjectNode> pods, String... phases) {
        return pods.stream()
                .filter(pod -> !pod.path("metadata").has("deletionTimestamp"))
                .filter(pod -> List.of(phases).contains(Json.text(pod.at("/status/phase"))))
                .count();
    }

    /** How many pods a batch Job runs at once. */
    static int podsOfJob(JsonNode spec) {
        return Math.min(
                spec.path("parallelism").asInt(1), spec.path("completions").asInt(Integer.MAX_VALUE));
    }

    String name() {
        return name(object);
    }

    JsonNode spec() {
        return object.path("spec");
    }

    JsonNode status() {
        return object.path("status");
    }

    boolean isAny(String... conditions) {
        return Stream.of(conditions).anyMatch(condition -> isTrue(object, condition));
    }

    List<ObjectNode> children() {
        JsonNode uid = object.at("/metadata/uid");
        return neighbours.stream()
                .filter(other -> other.at("/metadata/ownerReferences/0/uid").equals(uid))
                .toList();
    }

    /** The current state of each wanted child that exists and is not being deleted. */
    List<ObjectNode> existing(List<ObjectNode> wanted) {
        return children().stream()
                .filter(child -> !child.path("metadata").has("deletionTimestamp"))
                .filter(child -> wanted.stream().anyMatch(other -> isSame(child, other)))
                .toList();
    }

    /** The wanted child as it is now, or a missing node. */
    JsonNode existing(ObjectNode wanted) {
        List<ObjectNode> found = existing(List.of(wanted));
        return found.isEmpty() ? Json.MAPPER.missingNode() : found.get(0);
    }

    Optional<ObjectNode> neighbour(SimulatedKind kind, String name) {
        return neighbours.stream()
                .filter(other -> kind.matches(other) && name(other).equals(name))
                .findFirst();
    }

    static boolean isSame(JsonNode one, JsonNode other) {
        return name(one).equals(name(other)) && SimulatedKind.of(one).matches(other);
    }

    /** The plan for an object that has ended. */
    Operator.Plan unchanged() {
        return new Operator.Plan(children(), status());
    }

    /** A status in which exactly these conditions are True. Conditions that were True before are kept as False. */
    ObjectNode statusWith(List<String> holding) {
        Conditions conditions = Conditions.of(status());
        var why = new Problem("Simulated", "Written by the sandbox's simulated operator.");
        for (JsonNode old : status().path("conditions")) {
            String type = Json.text(old.path("type"));
            conditions = conditions.with(type, holding.contains(type), why, now);
        }
        for (String type : holding) {
            // The last condition is the one that kubectl shows.
            conditions = (isAny(type) ? conditions : conditions.without(type)).with(type, true, why, now);
        }
        return Json.object().set("conditions", conditions.toJson());
    }
}
