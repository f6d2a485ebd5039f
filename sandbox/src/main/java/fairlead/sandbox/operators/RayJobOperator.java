package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.sandbox.kubelet.PodScript;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes a RayJob's cluster and, once that is ready, the Job that submits to it, whose outcome is the RayJob's. */
final class RayJobOperator implements Operator {
    @Override
    public SimulatedKind kind() {
        return SimulatedKind.RAY_JOB;
    }

    @Override
    public boolean manages(JsonNode job) {
        return ObservedObject.isAbsentOr(job.at("/spec/managedBy"), RayClusterOperator.KUBERAY);
    }

    @Override
    public Plan plan(ObservedObject job) {
        if (List.of("Complete", "Failed").contains(Json.text(job.status().path("jobDeploymentStatus")))) {
            boolean shutDown = job.spec().path("shutdownAfterJobFinishes").asBoolean(false);
            return new Plan(
                    job.children().stream()
                            .filter(child -> !(shutDown && SimulatedKind.RAY_CLUSTER.matches(child)))
                            .toList(),
                    job.status());
        }
        if (job.spec().path("suspend").asBoolean(false)) {
            return new Plan(List.of(), status(job.children().isEmpty() ? "Suspended" : "Suspending", ""));
        }
        // The cluster inherits every label and annotation, the queue's and Fairlead's too.
        ObjectNode cluster = SimulatedKind.RAY_CLUSTER
                .from(job.object(), job.name() + "-cluster")
                .set("spec", job.spec().path("rayClusterSpec").deepCopy());
        JsonNode clusterStatus = job.existing(cluster).path("status");
        ObjectNode submitter = submitter(job);
        JsonNode submitted = job.existing(submitter);
        if (submitted.isMissingNode() && !Json.text(clusterStatus.path("state")).equals("ready")) {
            return new Plan(List.of(cluster), status("Initializing", ""));
        }

        ObjectNode status = status("Running", "RUNNING");
        if (ObservedObject.isTrue(submitted, "Complete")) {
            status = status("Complete", "SUCCEEDED");
        } else if (ObservedObject.isTrue(submitted, "Failed")) {
            status = status("Failed", "FAILED");
        }
        status.putObject("rayClusterStatus").put("state", Json.text(clusterStatus.path("state")));
        return new Plan(List.of(cluster, submitter), status);
    }

    private static ObjectNode submitter(ObservedObject job) {
        JsonNode head = job.spec().at("/rayClusterSpec/headGroupSpec/template");
        ObjectNode submitter = SimulatedKind.JOB.from(Json.object(), job.name());
        ObjectNode pod = submitter.withObject("/spec").put("backoffLimit", 0).putObject("template");
        if (job.spec().get("submitterPodTemplate") instanceof ObjectNode given) {
            pod.setAll(given.deepCopy());
        } else {
            pod.putObject("spec")
                    .put("restartPolicy", "Never")
                    .putArray("containers")
                    .addObject()
                    .put("name", "ray-job-submitter")
                    .put("image", Json.text(head.at("/spec/containers/0/image")));
        }
        // The job would run on the head pod, so the head's annotations decide the submitter's run time and exit code.
        for (String key : List.of(PodScript.RUN_FOR, PodScript.EXIT_CODE)) {
            if (head.at("/metadata/annotations").has(key)) {
                pod.withObject("/metadata/annotations")
                        .set(key, head.at("/metadata/annotations").path(key));
            }
        }
        return submitter;
    }

    private static ObjectNode status(String deployment, String job) {
        return Json.object().put("jobDeploymentStatus", deployment).put("jobStatus", job);
    }
}
