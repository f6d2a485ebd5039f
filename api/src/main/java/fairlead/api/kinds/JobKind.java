package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.PodSet;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Everything that differs between kinds of job. Jobs are generic JSON objects; no method changes its argument,
 * except {@link #stripGenerated}.
 */
public interface JobKind {
    /** Where a job keeps one of its pod sets. */
    record Template(String name, int count, JsonPointer path) {}

    /** How a job ended. */
    record Outcome(boolean succeeded, String message) {}

    ResourceType type();

    /** The name in Kueue's list of frameworks, such as {@code batch/job}. */
    String name();

    /** The pod sets, in a stable order. */
    List<Template> templates(JsonNode job);

    JsonPointer suspendPath();

    JsonPointer managedByPath();

    /** The {@code managedBy} value that means the kind's own controller. */
    String ownController();

    /** Fields that act on the hub alone: they stay out of the copy, and may change while it runs. */
    List<JsonPointer> hubOnlyPaths();

    /** Removes what the hub's API server generated, and the worker's would refuse. */
    void stripGenerated(ObjectNode copy);

    /** Present once the job has ended for good. */
    Optional<Outcome> outcome(JsonNode job);

    /** Whether any pod has run to an end, so that moving the job would throw work away. */
    boolean hasProgress(JsonNode job);

    /** How many pods each pod set still needs at once. It falls as a job nears its end. */
    Map<String, Integer> podsNeeded(JsonNode job);

    /** The hub job's next status, given its copy's, in a form that the hub's API server accepts. */
    ObjectNode mirroredStatus(JsonNode hubJob, JsonNode copyStatus, Instant now);

    /** The hub job's status while no copy runs. */
    ObjectNode idleStatus(JsonNode hubJob, Instant now);

    default boolean isSuspended(JsonNode job) {
        return job.at(suspendPath()).asBoolean(false);
    }

    default String managedBy(JsonNode job) {
        return Json.text(job.at(managedByPath()));
    }

    default List<PodSet> podSets(JsonNode job) {
        return templates(job).stream()
                .map(template -> PodSet.parse(template.name(), template.count(), job.at(template.path())))
                .toList();
    }
}
