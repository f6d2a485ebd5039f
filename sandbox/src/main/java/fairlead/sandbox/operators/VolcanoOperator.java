package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the pods of every Volcano Job. The default scheduler binds them, one by one; plugins and policies do nothing. */
final class VolcanoOperator implements Operator {
    @Override
    public SimulatedKind kind() {
        return SimulatedKind.VOLCANO_JOB;
    }

    @Override
    public boolean manages(JsonNode job) {
        return true;
    }

    @Override
    public Plan plan(ObservedObject job) {
        if (List.of("Completed", "Failed").contains(Json.text(job.status().at("/state/phase")))) {
            return job.unchanged();
        }
        List<ObjectNode> wanted = new ArrayList<>();
        JsonNode tasks = job.spec().path("tasks");
        for (int t = 0; t < tasks.size(); t++) {
            JsonNode task = tasks.path(t);
            for (int i = 0; i < task.path("replicas").asInt(0); i++) {
                String name = "%s-%s-%d".formatted(job.name(), task.path("name").asString("default" + t), i);
                ObjectNode pod = SimulatedKind.POD.from(task.path("template"), name);
                pod.withObject("/spec").remove("schedulerName");
                wanted.add(pod);
            }
        }
        List<ObjectNode> pods = job.existing(wanted);
        int minAvailable = job.spec().path("minAvailable").asInt(wanted.size());
        int succeeded = (int) ObservedObject.countIn(pods, "Succeeded");

        String phase = "Pending";
        if (ObservedObject.countIn(pods, "Succeeded", "Failed") == wanted.size()) {
            phase = succeeded >= minAvailable ? "Completed" : "Failed";
        } else if (ObservedObject.countIn(pods, "Running", "Succeeded", "Failed") >= minAvailable) {
            phase = "Running";
        }
        ObjectNode status = Json.object()
                .put("minAvailable", minAvailable)
                .put("running", (int) ObservedObject.countIn(pods, "Running"))
                .put("succeeded", succeeded);
        boolean hasChanged = !phase.equals(Json.text(job.status().at("/state/phase")));
        String since = hasChanged
                ? Conditions.timestamp(Instant.now())
                : Json.text(job.status().at("/state/lastTransitionTime"));
        status.putObject("state").put("phase", phase).put("lastTransitionTime", since);
        // A Volcano Job's conditions are a history of phases, and have no type.
        ArrayNode history = status.putArray("conditions");
        job.status().path("conditions").forEach(history::add);
        if (hasChanged) {
            history.addObject().put("status", phase);
        }
        return new Plan(wanted, status);
    }
}
