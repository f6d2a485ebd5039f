package fairlead.api.kinds.integrations;

import fairlead.api.Json;
import fairlead.api.kinds.CheckedFields;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import tools.jackson.databind.JsonNode;

/** The JobSet, whose status counts Jobs, not pods. */
final class JobSet extends JobKind {
    private static final String STATUS = "/status/replicatedJobsStatus";

    JobSet(KindDescription description) {
        super(description);
    }

    @Override
    public boolean isReady(JsonNode job) {
        long replicas = job.at("/spec/replicatedJobs")
                .valueStream()
                .mapToLong(each -> each.path("replicas").asInt(1))
                .sum();
        return replicas > 0 && sum(job.at(STATUS), "ready") + sum(job.at(STATUS), "succeeded") >= replicas;
    }

    @Override
    public boolean reportsReadiness() {
        return true;
    }

    @Override
    public Map<String, Integer> reclaimablePods(JsonNode job, Map<String, Integer> admitted) {
        if (mayRestart(job)) {
            return Map.of();
        }
        Map<String, Integer> done = new TreeMap<>(podsNeeded(job, admitted));
        done.replaceAll((podSet, needed) -> admitted.getOrDefault(podSet, 0) - needed);
        done.values().removeIf(pods -> pods <= 0);
        return done;
    }

    @Override
    public boolean hasProgress(JsonNode job) {
        return sum(job.at(STATUS), "succeeded") > 0;
    }

    @Override
    public Map<String, Integer> podsNeeded(JsonNode job, Map<String, Integer> admitted) {
        return stillNeeded(
                admitted,
                job.at(STATUS),
                name -> job.at("/spec/replicatedJobs")
                        .valueStream()
                        .filter(each -> Json.text(each.path("name")).equals(name))
                        .mapToInt(each -> each.path("replicas").asInt(1))
                        .sum());
    }

    @Override
    public List<RetainedClaim> retainedClaims(JsonNode job) {
        List<RetainedClaim> claims = new ArrayList<>();
        for (String policy : CheckedFields.items(job, "/spec/volumeClaimPolicies")) {
            if (Json.text(job.at(policy + "/retentionPolicy/whenDeleted")).equals("Retain")) {
                for (String template : CheckedFields.items(job, policy + "/templates")) {
                    String volume = ObjectKey.of(job.at(template)).name();
                    claims.add(
                            new RetainedClaim(volume + "-" + ObjectKey.of(job).name(), volume, template + "/spec"));
                }
            }
        }
        return claims;
    }

    /** A restart reruns the succeeded Jobs, so their quota must not be given to other workloads. */
    private static boolean mayRestart(JsonNode job) {
        JsonNode policy = job.at("/spec/failurePolicy");
        return policy.path("maxRestarts").asInt(0) > 0
                || policy.path("rules")
                        .valueStream()
                        .anyMatch(rule -> Json.text(rule.path("action")).endsWith("IgnoreMaxRestarts"));
    }

    /** Subtracts the pods of succeeded Jobs. A Job that has not started still counts, so its room is kept. */
    static Map<String, Integer> stillNeeded(
            Map<String, Integer> admitted, JsonNode statuses, ToLongFunction<String> jobs) {
        Map<String, Integer> needed = new TreeMap<>(admitted);
        for (JsonNode status : statuses) {
            String name = Json.text(status.path("name"));
            long all = Math.max(1, jobs.applyAsLong(name));
            long left = Math.max(0, all - status.path("succeeded").asInt(0));
            needed.computeIfPresent(name, (podSet, pods) -> (int) (pods * left / all));
        }
        return needed;
    }

    static long sum(JsonNode statuses, String counter) {
        return statuses.valueStream()
                .mapToLong(status -> status.path(counter).asInt(0))
                .sum();
    }
}
