package fairlead.cli.client;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.runtime.kube.ApiPath;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The hub's WorkerClusters. */
public record WorkerClusters(ClusterClient hub) {
    public static ApiPath path(String name) {
        return Manifest.pathOf(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(name));
    }

    public JsonNode get(String name) {
        return hub.find(path(name))
                .orElseThrow(() -> new CommandException(
                        ExitCode.NOT_FOUND,
                        "the hub has no cluster \"%s\". See \"fairlead clusters\".".formatted(name)));
    }

    public List<JsonNode> all() {
        return select(List.of(), "");
    }

    /** The clusters that are named, or else the clusters that the label selector matches. */
    public List<JsonNode> select(List<String> names, String selector) {
        if (names.isEmpty()) {
            return hub.list(ApiPath.of(HubTypes.WORKER_CLUSTER).labelled(selector));
        }
        if (!selector.isEmpty()) {
            throw new CommandException(ExitCode.USAGE, "give names or -l, not both.");
        }
        return names.stream().distinct().map(this::get).toList();
    }

    /** Merges fields into the spec, and returns the result. */
    public JsonNode edit(String name, ObjectNode spec) {
        return hub.mergePatch(path(name), Json.object().set("spec", spec));
    }

    /** The jobs that the cluster holds. A finished job counts until its copy has been released. */
    public List<JobSummary> jobsOn(String name) {
        List<JobSummary> jobs = new ArrayList<>();
        hub.forEach(ApiPath.of(HubTypes.WORKLOAD), workload -> {
            if (Json.text(workload.at("/status/clusterName")).equals(name)
                    && workload.at("/status/admission").isObject()) {
                JobSummary job = JobSummary.of(workload);
                if (!job.state().hasEnded() || !Meta.of(workload).finalizers().isEmpty()) {
                    jobs.add(job);
                }
            }
        });
        return jobs;
    }

    /** Whether the manager has set this condition since the spec last changed. */
    public static boolean isCurrent(JsonNode cluster, String condition) {
        return Conditions.of(cluster.path("status"))
                        .find(condition)
                        .path("observedGeneration")
                        .asLong(0)
                >= Meta.of(cluster).generation();
    }

    /** Whether the cluster is given up, drained or cordoned, as a sentence; empty if it takes jobs. */
    public static String whyUnschedulable(JsonNode cluster) {
        Conditions conditions = Conditions.of(cluster.path("status"));
        if (cluster.at("/spec/givenUp").asBoolean(false)) {
            return "Given up.";
        }
        if (cluster.path("spec").hasNonNull("drainDeadline")) {
            return conditions.isTrue("Drained") ? "Drained." : ("Draining. " + conditions.message("Drained")).strip();
        }
        return cluster.at("/spec/cordon").asBoolean(false) ? "Cordoned." : "";
    }
}
