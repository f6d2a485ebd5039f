package fairlead.manager.lifecycle.model;

import fairlead.api.Attempt;
import fairlead.api.Counts;
import fairlead.api.Digests;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.CreatedPods;
import fairlead.api.kinds.ElasticRules;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.JobSize;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.UnsupportedSettings;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.pods.GatedKind;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.PodSet;
import fairlead.api.protocol.JsonLimits;
import fairlead.api.review.FollowedObject;
import fairlead.api.review.ReviewRequest;
import fairlead.manager.queues.PodDefaults;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueCatalog.Priority;
import fairlead.manager.queues.Resolved;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A job on the hub that has a queue label. Its pod sets and digest are those of the job as its author wrote it.
 *
 * @param pods for a {@link GatedKind}, its pods on the hub, oldest first
 * @param unreadable why its pod sets cannot be worked out, in which case it has none
 */
public record HubJob(
        JobKind kind,
        Meta meta,
        ObjectNode object,
        List<PodSetTemplate> templates,
        List<PodSet> podSets,
        Settings settings,
        String digest,
        @Nullable Problem unreadable,
        List<MemberPod> pods) {
    /**
     * The settings that a job has beside its pod sets.
     *
     * @param minCount the fewest pods that its first pod set can do with
     * @param additions by pod set, what its controller adds to the pods
     * @param review the id of the request with which workers review its pods
     * @param refersTo the ConfigMaps and Secrets that would follow it from the hub
     * @param unsupported a setting for which the job must not be admitted
     */
    public record Settings(
            OptionalInt minCount,
            OptionalInt maxSeconds,
            Map<String, CreatedPods.Additions> additions,
            String review,
            List<FollowedObject> refersTo,
            Optional<String> unsupported) {
        static final Settings NOTHING = new Settings(
                OptionalInt.empty(), OptionalInt.empty(), Map.of(), "unreadable", List.of(), Optional.empty());

        static Settings of(JobKind kind, Meta meta, ObjectNode job, List<PodSetTemplate> templates) {
            String seconds = meta.labels().get(Names.MAX_EXECUTION_LABEL);
            return new Settings(
                    kind.minCount(job),
                    seconds == null
                            ? OptionalInt.empty()
                            : OptionalInt.of(Counts.positive("The label " + Names.MAX_EXECUTION_LABEL, seconds)),
                    CreatedPods.additions(kind, job, templates),
                    ReviewRequest.of(kind, job, templates).id(),
                    FollowedObject.namedBy(kind, job, templates),
                    UnsupportedSettings.setting(job, templates)
                            .or(() -> ElasticRules.refusal(kind, job, templates))
                            .or(() -> UnsupportedSettings.devices(job, templates)));
        }
    }

    private static final int NAME_HASH_LENGTH = 5;
    private static final int MAX_NAME_LENGTH = 253;

    public static HubJob parse(JobKind kind, ObjectNode object, ReferencedObjects references) {
        Meta meta = Meta.of(object);
        List<MemberPod> pods = kind instanceof PodKind ? List.of(new MemberPod(meta, object, null)) : List.of();
        try {
            // A job that was created before its kind was described has not passed the webhook.
            JsonLimits.checkJob(object);
            ObjectNode original = PodSetInjection.restore(kind, object);
            List<PodSetTemplate> templates = kind.templates(original, references);
            JobSize.checkStored(original, templates);
            List<PodSet> podSets =
                    templates.stream().map(PodSetTemplate::podSet).toList();
            Settings settings = Settings.of(kind, meta, original, templates);
            return new HubJob(
                    kind,
                    meta,
                    object,
                    templates,
                    podSets,
                    settings,
                    JobDigest.of(kind, RefundedRetries.asWritten(original)),
                    null,
                    pods);
        } catch (InvalidInputException | JacksonException e) {
            String message = "%s %s cannot be queued: %s".formatted(kind.type().kind(), meta.key(), Text.cause(e));
            Problem why = new Problem("Misconfigured", message);
            return new HubJob(kind, meta, object, List.of(), List.of(), Settings.NOTHING, "unreadable", why, pods);
        }
    }

    /** The same job with each pod template replaced, as by a compact copy of it. */
    public HubJob withTemplates(UnaryOperator<ObjectNode> form) {
        List<PodSetTemplate> formed = templates.stream()
                .map(template -> new PodSetTemplate(
                        template.name(), template.count(), form.apply(template.pod()), template.path()))
                .toList();
        return new HubJob(kind, meta, object, formed, podSets, settings, digest, unreadable, pods);
    }

    public HubJob withPods(List<MemberPod> own) {
        return new HubJob(kind, meta, object, templates, podSets, settings, digest, unreadable, own);
    }

    /** The UID of the owner that would be queued in the job's stead. A pod covers nothing, and a gate is never lifted for an owner. */
    public Optional<String> possibleParent() {
        JsonNode owner = Meta.controllerOf(object);
        return isGated() || ResourceType.POD.isTypeOf(owner)
                ? Optional.empty()
                : Optional.of(Json.text(owner.path("uid")));
    }

    public boolean isGated() {
        return kind instanceof GatedKind;
    }

    public boolean isGroup() {
        return kind instanceof PodGroupKind;
    }

    /** The object that gets the job's events. A group is no object, so its oldest member does. */
    public Meta subject() {
        return isGroup() ? pods.get(0).meta() : meta;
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

    /** The inverse of {@link #workloadKey}, for a job that has gone. A name of over 230 characters may come back cut short. */
    public static String nameBehind(ObjectKey workload) {
        return workload.name().replaceFirst("^[^-]*-(.*)-[^-]*$", "$1");
    }

    public ObjectKey ownWorkloadKey() {
        return workloadKey(kind.type(), meta.key(), meta.uid());
    }

    /** The Workload that the job is to use, in place of one made for it. */
    public Optional<ObjectKey> prebuiltWorkload() {
        return prebuiltName(meta).map(name -> new ObjectKey(meta.key().namespace(), name));
    }

    /** As in Kueue, the annotation wins over the label. */
    public static Optional<String> prebuiltName(Meta job) {
        return Optional.ofNullable(job.annotations().get(Names.PREBUILT_WORKLOAD))
                .or(() -> Optional.ofNullable(job.labels().get(Names.PREBUILT_WORKLOAD)));
    }

    public ObjectKey localQueue() {
        return new ObjectKey(meta.key().namespace(), meta.labels().getOrDefault(Names.QUEUE_LABEL, ""));
    }

    /** The pod set as the job's controller creates it. */
    public PodSet asCreated(PodSet podSet) {
        return settings.additions()
                .getOrDefault(podSet.name(), CreatedPods.Additions.NONE)
                .applyTo(podSet);
    }

    /** These pod sets of the job, less the pods whose work is done. Slices stay whole, since each rank has its place in them. */
    public List<PodSet> remaining(List<PodSet> whole) {
        boolean isSliced = !whole.isEmpty() && whole.get(0).topologyRequest().isSliced();
        return capped(whole, isSliced ? OptionalInt.empty() : kind.podsLeft(object));
    }

    private static List<PodSet> capped(List<PodSet> whole, OptionalInt most) {
        List<PodSet> capped = new ArrayList<>(whole);
        if (most.isPresent() && !whole.isEmpty() && whole.get(0).count() > most.getAsInt()) {
            capped.set(0, whole.get(0).withCount(most.getAsInt()));
        }
        return List.copyOf(capped);
    }

    /** The size by which the job has divided the work that is done. At another size, its indexes would mean other work. */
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

    /** These pod sets as the scheduler must place them: at the job's fixed size, and as its controller creates them. */
    public List<PodSet> toPlace(List<PodSet> pods) {
        return capped(pods, fixedSize()).stream().map(this::asCreated).toList();
    }

    /** The fewest pods that the first pod set can do with, if partial admission could give it fewer than these. */
    public OptionalInt minCountBelow(List<PodSet> pods) {
        int asked = pods.isEmpty() || fixedSize().isPresent() ? 0 : pods.get(0).count();
        return settings.minCount().stream().filter(fewest -> fewest < asked).findFirst();
    }

    /** A job whose priority class is missing has the default priority, and waits for the class. */
    public Priority priorityOrDefault(QueueCatalog catalog) {
        return priority(catalog).found().orElse(Priority.DEFAULT);
    }

    public PodDefaults podDefaults(QueueCatalog catalog) {
        return catalog.podDefaults(meta.key().namespace(), templates);
    }

    /** What keeps the job out of every queue. None of these reasons stops a job that is running. */
    public Optional<Problem> obstacle(QueueCatalog catalog) {
        return settings.unsupported()
                .map(cause -> new Problem("Misconfigured", "%s cannot be admitted. %s".formatted(this, cause)))
                .or(() -> AdmissionGates.waitReason(meta))
                .or(() -> kind instanceof GatedKind gated ? gated.waitReason(object) : Optional.empty())
                .or(() -> catalog.limitRangeBreach(meta.key().namespace(), templates));
    }

    public Resolved<Priority> priority(QueueCatalog catalog) {
        return catalog.priority(
                meta.labels().getOrDefault(Names.PRIORITY_CLASS_LABEL, ""), kind.priorityClass(object, templates));
    }

    /** Whether {@code managedBy} tells the hub's own controller to leave the job alone. */
    public boolean isManaged() {
        return kind.managedBy(object).equals(Names.MANAGED_BY);
    }

    /** Whether the job is suspended, or of a kind that cannot be suspended. */
    public boolean isSuspended() {
        if (isGated()) {
            // Between two pods, only the mark of its start shows that the job may run on the hub.
            return (!has(Names.STARTED_ANNOTATION) || has(Names.HELD_ANNOTATION))
                    && pods.stream().noneMatch(MemberPod::isReleased)
                    && (kind instanceof PodKind || kind.isSuspended(object));
        }
        return !kind.canSuspend() || kind.isSuspended(object);
    }

    /** Whether the job is as a pending job should be: suspended, and not marked as running on a worker. */
    public boolean isStopped() {
        return isSuspended() && !has(Names.HELD_ANNOTATION);
    }

    /** Whether someone suspended the job after its start. Fairlead removes the mark of the start when it suspends. */
    public boolean isHeldByOwner() {
        return isStopped() && has(Names.STARTED_ANNOTATION);
    }

    public boolean hasStarted(Attempt attempt) {
        return attempt.id().equals(meta.annotations().get(Names.STARTED_ANNOTATION));
    }

    /** Whether it has a note of an attempt of its own, here or on the hub that it was restored from. */
    public boolean hasStartedBefore(String hub) {
        return LastAttempt.of(meta)
                .filter(last -> !last.hub().equals(hub) || last.jobUid().equals(meta.uid()))
                .isPresent();
    }

    /** Whether it comes from the backup of another hub, on which its Workload was deactivated. */
    public boolean wasRestoredInactive(String hub) {
        return !meta.annotations()
                .getOrDefault(Names.DEACTIVATED_ANNOTATION, hub)
                .equals(hub);
    }

    public boolean isInjected() {
        return has(Names.INJECTED_ANNOTATION);
    }

    /** The controller on the hub that writes the job's status, for a kind without {@code managedBy}. */
    public Optional<String> hubController() {
        return object.at("/metadata/managedFields")
                .valueStream()
                .filter(entry -> kind.staysSuspendedOnHub()
                        && !(kind instanceof PodKind)
                        && Json.text(entry.path("subresource")).equals("status"))
                .map(entry -> Json.text(entry.path("manager")))
                .filter(manager -> !manager.equals(Names.FIELD_MANAGER) && !manager.startsWith("kubectl"))
                // MultiKueue mirrored the status of a job that Fairlead has adopted since.
                .filter(manager -> !manager.equals("kueue"))
                .findFirst();
    }

    public Optional<JobKind.Outcome> outcome() {
        return kind.outcome(object);
    }

    private boolean has(String annotation) {
        return meta.annotations().containsKey(annotation);
    }

    @Override
    public String toString() {
        return kind.type().kind() + (isGroup() ? " group " : " ") + meta.key();
    }
}
