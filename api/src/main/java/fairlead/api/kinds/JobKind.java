package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kind of job, which works on generic objects so that unknown fields survive. It follows from its description;
 * the few kinds that a description cannot cover override what differs.
 */
public class JobKind {
    /** How a job ended. */
    public record Outcome(boolean succeeded, String message) {}

    /** An object that a job's controller creates with rights that the job's author must have too. */
    public record Component(String field, String apiVersion, String kind) {}

    private final KindDescription description;
    private final ResourceType type;

    public JobKind(KindDescription description) {
        this.description = description;
        this.type = description.type();
    }

    public final KindDescription description() {
        return description;
    }

    public final ResourceType type() {
        return type;
    }

    public final String name() {
        return description.name();
    }

    public final boolean canSuspend() {
        return !description.suspend().isEmpty();
    }

    public final boolean hasManagedBy() {
        return !description.managedBy().isEmpty();
    }

    /** Whether the hub job must not be resumed while its copy runs, because a controller there would run it too. */
    public final boolean staysSuspendedOnHub() {
        return !canSuspend() || !hasManagedBy() || description.staysSuspended();
    }

    public final boolean isSuspended(JsonNode job) {
        return canSuspend() && job.at(description.suspend()).asBoolean(false);
    }

    /** Does nothing for a kind that cannot be suspended. */
    public final void setSuspended(ObjectNode job, boolean suspended) {
        if (canSuspend()) {
            Json.put(job, JsonPointer.compile(description.suspend()), suspended);
        }
    }

    public final String managedBy(JsonNode job) {
        return hasManagedBy() ? Json.text(job.at(description.managedBy())) : "";
    }

    /** The pod sets, in a stable order. Throws {@link InvalidInputException}, naming the field, if they are unclear. */
    public final List<PodSetTemplate> templates(JsonNode job, ReferencedObjects references) {
        checkSupported(job);
        return PodSetTemplate.checked(findTemplates(job, references));
    }

    /** Throws as {@link #templates} does, but for nothing that depends on other objects, which may come later. */
    public final void validate(JsonNode job) {
        checkSupported(job);
        if (referencedTypes().isEmpty()) {
            templates(job, ReferencedObjects.NONE);
        }
    }

    /** The PriorityClass of the job, or else the first that one of its pod sets has. */
    public final String priorityClass(JsonNode job, List<PodSetTemplate> templates) {
        return Stream.concat(
                        Stream.of(description.priorityClass())
                                .filter(path -> !path.isEmpty())
                                .map(job::at),
                        templates.stream().map(template -> template.pod().at("/spec/priorityClassName")))
                .map(Json::text)
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** Present once the job has ended for good. */
    public final Optional<Outcome> outcome(JsonNode job) {
        boolean succeeded = FieldPredicate.allHold(description.succeeded(), job);
        if (!succeeded && !FieldPredicate.allHold(description.failed(), job)) {
            return Optional.empty();
        }
        String condition = (succeeded ? description.succeeded() : description.failed())
                .get(0)
                .condition();
        String message = description.message().isEmpty()
                ? Conditions.of(job.path("status")).message(condition)
                : Json.text(job.at(description.message()));
        return Optional.of(new Outcome(succeeded, message));
    }

    /** What {@link #templates} looks up. */
    public List<ResourceType> referencedTypes() {
        return List.of();
    }

    public List<Component> components(JsonNode job) {
        return List.of();
    }

    /** Whether the job's pods are up, by its own controller's account. */
    public boolean isReady(JsonNode job) {
        return FieldPredicate.allHold(description.ready(), job);
    }

    /** Whether {@link #isReady} can ever be true. */
    public boolean reportsReadiness() {
        return !description.ready().isEmpty();
    }

    /** The fewest pods that its first pod set can do with, if it accepts fewer than it asks for. */
    public OptionalInt minCount(JsonNode job) {
        return OptionalInt.empty();
    }

    /** The job with this many pods in its first pod set. Only for a job that has a {@link #minCount}. */
    public ObjectNode resized(ObjectNode job, int count) {
        return job;
    }

    /** Of the pods that each pod set was admitted with, how many have ended and will not be replaced. */
    public Map<String, Integer> reclaimablePods(JsonNode job, Map<String, Integer> admitted) {
        return Map.of();
    }

    /** Whether its current attempt is known to have done work. */
    public boolean hasProgress(JsonNode job) {
        return isReady(job);
    }

    /** Of the pods that each pod set was admitted with, how many it still needs room for. */
    public Map<String, Integer> podsNeeded(JsonNode job, Map<String, Integer> admitted) {
        return isReady(job) ? Map.of() : admitted;
    }

    /** Whether its controller continues from a status that it did not write, so that a new copy can go on from the last. */
    public boolean carriesProgress() {
        return false;
    }

    /** What the next attempt starts from. */
    public Progress progress(JsonNode job) {
        return Progress.NONE;
    }

    /** The same by a copy's status alone. */
    public Progress progressIn(JsonNode status) {
        return Progress.NONE;
    }

    /** The job's status with this progress added, and nothing else changed. */
    public ObjectNode statusWith(JsonNode job, Progress progress) {
        return job.path("status") instanceof ObjectNode status ? status : Json.object();
    }

    /** Whether its controller runs no pod for it, and has counted those that have ended. */
    public boolean hasStopped(JsonNode job) {
        return true;
    }

    /** Whether its controller has settled how it ends, and only waits for its last pods to go. */
    public boolean isOutcomeDecided(JsonNode job) {
        return false;
    }

    /** Whether it divides its work by the size that it is admitted with, so that its progress holds only for that size. */
    public boolean dividesWorkBySize(JsonNode job) {
        return false;
    }

    /** The most pods that a new attempt would run in its first pod set, if the work that is done limits that. */
    public OptionalInt podsLeft(JsonNode job) {
        return OptionalInt.empty();
    }

    /** The hub job's next status, given its copy's, in a form that the hub's API server accepts. */
    public ObjectNode mirroredStatus(JsonNode hubJob, ObjectNode copyStatus, Instant now) {
        return copyStatus;
    }

    /** The hub job's status while no copy runs: nothing, but for the zeros that a CRD may fill in by default. */
    public ObjectNode idleStatus(JsonNode hubJob, Instant now) {
        return hubJob.path("status") instanceof ObjectNode status
                        && status.valueStream().allMatch(value -> value.isInt() && value.intValue() == 0)
                ? status
                : Json.object();
    }

    /** The {@code resources} of each container of a pod set that the job can set, made if need be. */
    public List<ObjectNode> resourceLists(ObjectNode job, List<PodSetTemplate> templates) {
        return templates.stream()
                .flatMap(template ->
                        Stream.of("/spec/initContainers", "/spec/containers").map(template.path()::concat))
                .flatMap(list -> job.at(list).valueStream())
                .map(container -> container.withObjectProperty("resources"))
                .toList();
    }

    /** A status patch that a suspended job needs before its pod templates may change, if any. */
    public Optional<ObjectNode> statusPatchBeforeEdit(JsonNode job) {
        return Optional.empty();
    }

    public List<PodSetTemplate> findTemplates(JsonNode job, ReferencedObjects references) {
        return PodSetRules.apply(description.podSets(), job);
    }

    /** Where to inject into this pod set, made if need be. Empty if the kind offers no way. */
    public Optional<PodSetInfo.Target> injectionTarget(ObjectNode job, String podSet) {
        return findTemplates(job, ReferencedObjects.NONE).stream()
                .filter(template -> template.name().equals(podSet))
                .findFirst()
                .map(template -> PodSetInfo.Target.ofTemplate(job.withObject(template.path())));
    }

    /** What must be written at the site for the pods to gain this injection and lose nothing. */
    public PodSetInfo infoToWrite(PodSetInfo injection, PodSetTemplate template) {
        return injection;
    }

    /** Removes what {@link #site} made, once nothing is injected there any more. */
    public void dropEmptyTargets(ObjectNode job) {}

    /** Removes what the hub's API server generated, and the worker's would refuse. */
    public void stripGenerated(ObjectNode copy) {}

    private void checkSupported(JsonNode job) {
        if (canSuspend()) {
            CheckedFields.checkMaps(
                    job, JsonPointer.compile(description.suspend()).head().toString(), "");
        }
        for (KindDescription.Refusal refusal : description.refuse()) {
            if (FieldPredicate.allHold(refusal.when(), job)) {
                throw new InvalidInputException(refusal.message());
            }
        }
    }
}
