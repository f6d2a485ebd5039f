package fairlead.manager.lifecycle;

import fairlead.api.Attempt;
import fairlead.api.Counts;
import fairlead.api.Digests;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.Injections;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.JobSize;
import fairlead.api.kinds.References;
import fairlead.api.kinds.Residents;
import fairlead.api.kinds.Template;
import fairlead.api.kinds.Unsupported;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.Closeness;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.Resident;
import fairlead.api.protocol.JsonLimits;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.PodDefaults;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.Claim;
import fairlead.manager.scheduler.QuotaQueue;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * A job on the hub that has a queue label. Its pod sets and digest are those of the job as its author wrote it.
 *
 * @param asks what it wants besides its pods
 * @param unreadable why its pod sets cannot be told, in which case there are none
 */
public record HubJob(
        JobKind kind,
        Meta meta,
        ObjectNode object,
        List<Template> templates,
        List<PodSet> podSets,
        Asks asks,
        String digest,
        @Nullable Problem unreadable) {
    /**
     * The settings that a job has beside its pod sets.
     *
     * @param minCount the fewest pods that its first pod set can do with
     * @param residents by pod set, what keeps its pods apart
     * @param unsupported why it must not be admitted as it is
     */
    record Asks(
            OptionalInt minCount,
            OptionalInt maxSeconds,
            Map<String, Resident> residents,
            Optional<String> unsupported) {
        static final Asks NOTHING = new Asks(OptionalInt.empty(), OptionalInt.empty(), Map.of(), Optional.empty());

        static Asks of(JobKind kind, Meta meta, ObjectNode job, List<Template> templates) {
            String seconds = meta.labels().get(Names.MAX_EXECUTION_LABEL);
            return new Asks(
                    kind.minCount(job),
                    seconds == null
                            ? OptionalInt.empty()
                            : OptionalInt.of(Counts.positive("The label " + Names.MAX_EXECUTION_LABEL, seconds)),
                    Residents.of(kind, meta.key(), templates),
                    Unsupported.setting(job, templates).or(() -> Unsupported.devices(job, templates)));
        }
    }

    private static final int NAME_HASH_LENGTH = 5;
    private static final int MAX_NAME_LENGTH = 253;

    public static HubJob parse(JobKind kind, ObjectNode object, References references) {
        Meta meta = Meta.of(object);
        try {
            // A job made before its kind was described has not met the webhook.
            JsonLimits.checkJob(object);
            ObjectNode original = Injections.undo(kind, object);
            List<Template> templates = kind.templates(original, references);
            JobSize.checkStored(original, templates);
            return new HubJob(
                    kind,
                    meta,
                    object,
                    templates,
                    templates.stream().map(Template::podSet).toList(),
                    Asks.of(kind, meta, original, templates),
                    JobDigest.of(kind, original),
                    null);
        } catch (InvalidInputException | JacksonException e) {
            String message = "%s %s cannot be queued: %s".formatted(kind.type().kind(), meta.key(), Text.cause(e));
            return new HubJob(
                    kind,
                    meta,
                    object,
                    List.of(),
                    List.of(),
                    Asks.NOTHING,
                    "unreadable",
                    new Problem("Misconfigured", message));
        }
    }

    /** The same job, with its pod templates in whatever form this gives them. */
    public HubJob withTemplates(UnaryOperator<ObjectNode> form) {
        List<Template> formed = templates.stream()
                .map(template ->
                        new Template(template.name(), template.count(), form.apply(template.pod()), template.path()))
                .toList();
        return new HubJob(kind, meta, object, formed, podSets, asks, digest, unreadable);
    }

    /**
     * The name that Kueue gives the job's Workload. It is the only link between the two: a name cannot be edited,
     * so no Workload can be pointed at someone else's job.
     */
    public static ObjectKey workloadKey(ResourceType type, ObjectKey job, String uid) {
        String hash = Digests.sha1(String.join("\n", type.kind(), type.group(), job.name(), uid));
        String prefix = type.kind().toLowerCase(Locale.ROOT) + "-" + job.name();
        int room = MAX_NAME_LENGTH - 1 - NAME_HASH_LENGTH;
        return new ObjectKey(
                job.namespace(),
                prefix.substring(0, Math.min(prefix.length(), room)) + "-" + hash.substring(0, NAME_HASH_LENGTH));
    }

    ObjectKey localQueue() {
        return new ObjectKey(meta.key().namespace(), meta.labels().getOrDefault(Names.QUEUE_LABEL, ""));
    }

    PodSet withAntiAffinity(PodSet podSet) {
        return podSet.withResident(asks.residents().getOrDefault(podSet.name(), Resident.ANYONE));
    }

    /** These pod sets of the job, less the pods whose work is done. */
    List<PodSet> leftOf(List<PodSet> whole) {
        return capped(whole, kind.podsLeft(object));
    }

    private static List<PodSet> capped(List<PodSet> whole, OptionalInt most) {
        int pods = most.orElse(Integer.MAX_VALUE);
        return whole.isEmpty() || whole.get(0).count() <= pods
                ? whole
                : Stream.concat(
                                Stream.of(whole.get(0).withCount(pods)),
                                whole.stream().skip(1))
                        .toList();
    }

    /** The size by which the work that it has done was divided. With any other, its finished indexes would be other work. */
    private OptionalInt fixedSize() {
        if (!kind.dividesWorkBySize(object)
                || podSets.isEmpty()
                || kind.progress(object).finished() == 0) {
            return OptionalInt.empty();
        }
        String noted = meta.annotations().get(Names.ADMITTED_SIZE_ANNOTATION);
        int whole = podSets.get(0).count();
        return OptionalInt.of(
                noted == null
                        ? whole
                        : Math.min(whole, Counts.positive("The annotation " + Names.ADMITTED_SIZE_ANNOTATION, noted)));
    }

    /** What the job asks of the scheduler, with its own annotations over its queue's. */
    Resolved<Claim.Need> need(QuotaQueue queue, HubWorkload workload, List<PodSet> pods, Situation situation) {
        try {
            OptionalInt fixed = fixedSize();
            return new Resolved.Found<>(new Claim.Need(
                    queue.name(),
                    kind.name(),
                    meta.key().namespace(),
                    capped(pods, fixed).stream().map(this::withAntiAffinity).toList(),
                    asks.minCount().stream()
                            .filter(fewest -> fixed.isEmpty()
                                    && !pods.isEmpty()
                                    && fewest < pods.get(0).count())
                            .findFirst(),
                    !kind.progress(object).isEmpty(),
                    queue.placement().forJob(meta.annotations()),
                    Restraints.on(workload, situation.now()),
                    situation.allAvoided()));
        } catch (InvalidInputException malformed) {
            return Resolved.broken("Misconfigured", "%s cannot be queued. %s".formatted(this, malformed.getMessage()));
        }
    }

    /** While its class is missing a job has the default priority, and waits for the class. */
    Priority priorityOrDefault(Catalog catalog) {
        return priority(catalog).found().orElse(Priority.DEFAULT);
    }

    PodDefaults podDefaults(Catalog catalog) {
        return catalog.podDefaults(meta.key().namespace(), templates);
    }

    /** What keeps it out of every queue. None of this stops a job that runs. */
    Optional<Problem> obstacle(Catalog catalog) {
        return asks.unsupported()
                .map(cause -> new Problem("Misconfigured", "%s cannot be admitted. %s".formatted(this, cause)))
                .or(() -> AdmissionGates.hold(meta))
                .or(() -> catalog.limitRangeBreach(meta.key().namespace(), templates));
    }

    /** What it requires of its place, and would not get on the hub. */
    Optional<String> requiredPlacement() {
        if (meta.annotations().containsKey(Names.REQUIRED_CLUSTERS_ANNOTATION)) {
            return Optional.of(Names.REQUIRED_CLUSTERS_ANNOTATION);
        }
        return Optional.of(Names.REQUIRED_TOPOLOGY_ANNOTATION)
                .filter(key ->
                        podSets.stream().anyMatch(podSet -> podSet.closeness().mode() == Closeness.Mode.REQUIRED));
    }

    Resolved<Priority> priority(Catalog catalog) {
        return catalog.priority(
                meta.labels().getOrDefault(Names.PRIORITY_CLASS_LABEL, ""), kind.priorityClass(object, templates));
    }

    /** Whether the hub's own controller has been told to leave it alone. */
    boolean isManaged() {
        return kind.managedBy(object).equals(Names.MANAGED_BY);
    }

    /** Whether it is suspended, or of a kind that knows no such thing. */
    boolean isStill() {
        return !kind.canSuspend() || kind.isSuspended(object);
    }

    /** Whether it is as a waiting job should be: still, and not marked as running somewhere else. */
    boolean isAtRest() {
        return isStill() && !has(Names.HELD_ANNOTATION);
    }

    boolean isHeldByOwner() {
        return isAtRest() && has(Names.STARTED_ANNOTATION);
    }

    boolean hasStarted(Attempt attempt) {
        return attempt.id().equals(meta.annotations().get(Names.STARTED_ANNOTATION));
    }

    /** Whether it comes from the backup of another hub, on which its Workload was deactivated. */
    boolean wasRestoredInactive(String hub) {
        return !meta.annotations()
                .getOrDefault(Names.DEACTIVATED_ANNOTATION, hub)
                .equals(hub);
    }

    boolean isInjected() {
        return has(Names.INJECTED_ANNOTATION);
    }

    /** The controller on the hub, if any, that acts on a job which nothing tells it to ignore. */
    Optional<String> hubController() {
        return object.at("/metadata/managedFields")
                .valueStream()
                .filter(entry ->
                        kind.staysHeld() && Json.text(entry.path("subresource")).equals("status"))
                .map(entry -> Json.text(entry.path("manager")))
                .filter(manager -> !manager.equals(Names.FIELD_MANAGER) && !manager.startsWith("kubectl"))
                .findFirst();
    }

    Optional<JobKind.Outcome> outcome() {
        return kind.outcome(object);
    }

    private boolean has(String annotation) {
        return meta.annotations().containsKey(annotation);
    }

    @Override
    public String toString() {
        return kind.type().kind() + " " + meta.key();
    }
}
