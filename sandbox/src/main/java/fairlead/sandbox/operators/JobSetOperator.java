package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.manager.scheduler.placement.Plan;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Creates the batch Jobs of a JobSet. When the JobSet is suspended, it deletes the Jobs, whereas the real operator
 * suspends them.
 */
final class JobSetOperator implements Operator {
    @Override
    public SimulatedKind kind() {
        return SimulatedKind.JOB_SET;
    }

    @Override
    public boolean manages(JsonNode jobSet) {
        return ObservedObject.isAbsentOr(jobSet.at("/spec/managedBy"), "jobset.sigs.k8s.io/jobset-controller");
    }

    @Override
    public Plan plan(ObservedObject jobSet) {
        if (jobSet.isAny("Completed", "Failed")) {
            return jobSet.unchanged();
        }
        boolean suspended = jobSet.spec().path("suspend").asBoolean(false);
        List<ObjectNode> all = new ArrayList<>();
        List<ObjectNode> deciding = new ArrayList<>();
        ArrayNode counts = Json.MAPPER.createArrayNode();
        for (JsonNode replicated : jobSet.spec().path("replicatedJobs")) {
            List<ObjectNode> jobs = jobs(jobSet.name(), replicated);
            jobs.forEach(job -> addClaims(jobSet, job.withObject("/spec/template/spec")));
            all.addAll(jobs);
            JsonNode targets = jobSet.spec().at("/successPolicy/targetReplicatedJobs");
            if (targets.isEmpty() || targets.valueStream().anyMatch(replicated.path("name")::equals)) {
                deciding.addAll(jobs);
            }
            counts.add(count(replicated, jobSet.existing(jobs)).put("suspended", suspended ? jobs.size() : 0));
        }

        ObjectNode status = jobSet.statusWith(suspended ? List.of("Suspended") : List.of());
        if (!suspended && having("Failed", jobSet.existing(all)) > 0) {
            status = jobSet.statusWith(List.of("Failed")).put("terminalState", "Failed");
        } else if (!suspended && having("Complete", jobSet.existing(deciding)) == deciding.size()) {
            status = jobSet.statusWith(List.of("Completed")).put("terminalState", "Completed");
        }
        return new Plan(suspended ? List.of() : all, status.set("replicatedJobsStatus", counts));
    }

    private static List<ObjectNode> jobs(String jobSet, JsonNode replicated) {
        List<ObjectNode> jobs = new ArrayList<>();
        for (int i = 0; i < replicated.path("replicas").asInt(1); i++) {
            String name = "%s-%s-%d".formatted(jobSet, Json.text(replicated.path("name")), i);
            ObjectNode job = SimulatedKind.JOB.from(replicated.path("template"), name);
            job.withObject("/metadata/labels").put("jobset.sigs.k8s.io/jobset-name", jobSet);
            ObjectNode pod = job.withObject("/spec/template/spec");
            pod.put("restartPolicy", pod.path("restartPolicy").asString("OnFailure"));
            jobs.add(job);
        }
        return jobs;
    }

    /** Adds the volume of each claim template that a container mounts. The claims themselves are not created. */
    private static void addClaims(ObservedObject jobSet, ObjectNode pod) {
        for (JsonNode policy : jobSet.spec().path("volumeClaimPolicies")) {
            for (JsonNode claim : policy.path("templates")) {
                String volume = ObservedObject.name(claim);
                if (pod.findValues("volumeMounts").stream()
                        .anyMatch(mounts -> mounts.findValuesAsString("name").contains(volume))) {
                    pod.withArrayProperty("volumes")
                            .addObject()
                            .put("name", volume)
                            .putObject("persistentVolumeClaim")
                            .put("claimName", volume + "-" + jobSet.name());
                }
            }
        }
    }

    /** The status of one replicated job. Its figures count Jobs, not pods. */
    private static ObjectNode count(JsonNode replicated, List<ObjectNode> jobs) {
        return Json.object()
                .put("name", Json.text(replicated.path("name")))
                .put("active", (int) jobs.stream()
                        .filter(job -> job.at("/status/active").asInt(0) > 0)
                        .count())
                .put("ready", (int)
                        jobs.stream().filter(JobSetOperator::isReady).count())
                .put("succeeded", having("Complete", jobs))
                .put("failed", having("Failed", jobs));
    }

    private static boolean isReady(JsonNode job) {
        int pods =
                job.at("/status/ready").asInt(0) + job.at("/status/succeeded").asInt(0);
        return !ObservedObject.isTrue(job, "Complete") && pods >= ObservedObject.podsOfJob(job.path("spec"));
    }

    private static int having(String condition, List<ObjectNode> jobs) {
        return (int) jobs.stream()
                .filter(job -> ObservedObject.isTrue(job, condition))
                .count();
    }
}
