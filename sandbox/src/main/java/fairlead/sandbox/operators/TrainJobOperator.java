package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.manager.scheduler.placement.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds a TrainJob's JobSet from its runtime and its patches, as Trainer 2.3 does. MPI runtimes are not simulated. */
final class TrainJobOperator implements Operator {
    private static final String STEP = "trainer.kubeflow.org/trainjob-ancestor-step";

    @Override
    public SimulatedKind kind() {
        return SimulatedKind.TRAIN_JOB;
    }

    @Override
    public boolean manages(JsonNode job) {
        return ObservedObject.isAbsentOr(job.at("/spec/managedBy"), "trainer.kubeflow.org/trainjob-controller");
    }

    @Override
    public Plan plan(ObservedObject job) {
        JsonNode reference = job.spec().path("runtimeRef");
        SimulatedKind kind = Json.text(reference.path("kind")).equals(SimulatedKind.RUNTIME.name())
                ? SimulatedKind.RUNTIME
                : SimulatedKind.CLUSTER_RUNTIME;
        Optional<ObjectNode> runtime = job.neighbour(kind, Json.text(reference.path("name")));
        if (job.isAny("Complete", "Failed") || runtime.isEmpty()) {
            return job.unchanged();
        }
        ObjectNode wanted = jobSet(job, runtime.get().path("spec"));
        JsonNode jobSet = job.existing(wanted);
        boolean suspended = job.spec().path("suspend").asBoolean(false);

        List<String> conditions = List.of();
        if (suspended) {
            conditions = List.of("Suspended");
        } else if (ObservedObject.isTrue(jobSet, "Completed")) {
            conditions = List.of("Complete");
        } else if (ObservedObject.isTrue(jobSet, "Failed")) {
            conditions = List.of("Failed");
        }
        ObjectNode status = job.statusWith(conditions);
        jobSet.at("/status/replicatedJobsStatus").forEach(status.putArray("jobsStatus")::add);
        return new Plan(suspended ? List.of() : List.of(wanted), status);
    }

    private static ObjectNode jobSet(ObservedObject job, JsonNode runtime) {
        ObjectNode jobSet = SimulatedKind.JOB_SET.from(runtime.path("template"), job.name());
        for (JsonNode replicated : jobSet.at("/spec/replicatedJobs")) {
            ObjectNode template = replicated.withObjectProperty("template");
            for (JsonNode patch : job.spec().path("runtimePatches")) {
                patch.at("/trainingRuntimeSpec/template/spec/replicatedJobs")
                        .valueStream()
                        .filter(target -> target.path("name").equals(replicated.path("name")))
                        .forEach(target -> merge(target.path("template"), template));
            }
            if (Json.text(template.at("/metadata/labels").path(STEP)).equals("trainer")) {
                size(template.withObject("/spec"), job.spec().path("trainer"), runtime);
            }
        }
        return jobSet;
    }

    private static void size(ObjectNode spec, JsonNode trainer, JsonNode runtime) {
        int nodes =
                trainer.path("numNodes").asInt(runtime.at("/mlPolicy/numNodes").asInt(1));
        spec.put("parallelism", nodes).put("completions", nodes);
        for (JsonNode container : spec.at("/template/spec/containers")) {
            if (Json.text(container.path("name")).equals("node")) {
                merge(trainer.path("resourcesPerNode"), container.withObjectProperty("resources"));
            }
        }
    }

    /**
     * Merges like a strategic merge patch: lists of named items merge by name, and other lists, such as tolerations,
     * are replaced.
     */
    private static void merge(JsonNode patch, ObjectNode target) {
        for (Map.Entry<String, JsonNode> field : patch.properties()) {
            JsonNode value = field.getValue();
            if (value.isObject()) {
                merge(value, target.withObjectProperty(field.getKey()));
            } else if (value.path(0).has("name")) {
                ArrayNode items = target.withArrayProperty(field.getKey());
                value.forEach(item -> merge(item, named(item.path("name"), items)));
            } else {
                target.set(field.getKey(), value.deepCopy());
            }
        }
    }

    private static ObjectNode named(JsonNode name, ArrayNode items) {
        return items.valueStream()
                .filter(item -> item.path("name").equals(name))
                .map(ObjectNode.class::cast)
                .findFirst()
                .orElseGet(items::addObject);
    }
}
