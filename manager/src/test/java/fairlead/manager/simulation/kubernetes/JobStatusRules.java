package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import tools.jackson.databind.JsonNode;

/**
 * What Kubernetes 1.34 demands of a write to the status of a Job. A server would refuse a
 * write that breaks a rule; here it fails the run, because the writer would be refused forever.
 */
final class JobStatusRules {
    private final JsonNode before;
    private final JsonNode after;
    private final JsonNode was;
    private final JsonNode status;

    private JobStatusRules(JsonNode before, JsonNode after) {
        this.before = before;
        this.after = after;
        this.was = before.path("status");
        this.status = after.path("status");
    }

    static void enforce(JsonNode before, JsonNode after) {
        JobStatusRules rules = new JobStatusRules(before, after);
        if (!rules.was.equals(rules.status)) {
            rules.counters();
            rules.indexes();
            rules.conditions();
            rules.times();
        }
    }

    private void counters() {
        for (String counter : List.of("active", "ready", "terminating", "succeeded", "failed")) {
            require(count(counter) >= 0, counter + " is negative");
        }
        for (String counter : List.of("succeeded", "failed")) {
            require(count(counter) >= was.path(counter).asInt(0), counter + " falls");
        }
        require(count("ready") <= count("active"), "more pods are ready than active");
        List<String> uncounted = status.path("uncountedTerminatedPods")
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .map(Json::text)
                .toList();
        require(
                !uncounted.contains("") && Set.copyOf(uncounted).size() == uncounted.size(),
                "an uncounted pod is empty or repeated");
        require(
                !Kube.hasEnded(after) || count("active") + count("terminating") + uncounted.size() == 0,
                "it has ended, with pods left");
    }

    private void indexes() {
        SortedSet<Integer> finished = Indexes.finished(after);
        require(Indexes.isIndexed(after) || finished.isEmpty(), "it has indexes");
        require(
                !status.has(Indexes.FAILED) || after.path("spec").has("backoffLimitPerIndex"),
                "it has failed indexes without backoffLimitPerIndex");
        require(
                finished.isEmpty()
                        || finished.last() < after.at("/spec/completions").asInt(),
                "an index is out of range");
        require(
                Collections.disjoint(Indexes.in(after, Indexes.COMPLETED), Indexes.in(after, Indexes.FAILED)),
                "an index has both completed and failed");
    }

    private void conditions() {
        for (String lasting : List.of("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet")) {
            require(!Kube.is(before, lasting) || Kube.is(after, lasting), lasting + " is taken back");
        }
        boolean success = Kube.is(after, "SuccessCriteriaMet");
        boolean failure = Kube.is(after, "FailureTarget");
        require(!Kube.is(after, "Complete") || success, "Complete lacks SuccessCriteriaMet");
        require(!Kube.is(after, "Failed") || failure, "Failed lacks FailureTarget");
        require(!success || !failure, "it both succeeds and fails");
    }

    private void times() {
        require(!Kube.hasEnded(after) || status.has("startTime"), "it has ended without a startTime");
        require(status.has("completionTime") == Kube.is(after, "Complete"), "completionTime and Complete disagree");
        require(keeps("completionTime"), "completionTime changes");
        require(
                !status.has("completionTime") || !time("completionTime").isBefore(time("startTime")),
                "it completes before it starts");
        boolean resumes =
                Kube.is(before, "Suspended") && Conditions.of(status).has("Suspended") && !Kube.is(after, "Suspended");
        require(keeps("startTime") || Kube.isSuspended(after) || resumes, "startTime changes");
    }

    private int count(String counter) {
        return status.path(counter).asInt(0);
    }

    private Instant time(String field) {
        return Instant.parse(Json.text(status.path(field)));
    }

    private boolean keeps(String field) {
        return !was.has(field) || was.get(field).equals(status.get(field));
    }

    private void require(boolean rule, String breach) {
        if (!rule) {
            throw new AssertionError(
                    "Invalid status for Job %s: %s. From %s to %s".formatted(Kube.uid(after), breach, was, status));
        }
    }
}
