package fairlead.manager.lifecycle.pods;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.Gates;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.review.FollowedObject;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.MemberPod;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Puts the members of a pod group together as one job, by Kueue's rules. */
public final class PodGroups {
    private static final Pattern GENERATED_NAME = Pattern.compile("(%s)-.+-[0-9a-f]{5}"
            .formatted(JobKinds.BUILT_IN.all().stream()
                    .map(kind -> kind.type().kind().toLowerCase(Locale.ROOT))
                    .collect(Collectors.joining("|"))));

    /** These say something of one pod, and not of its group. */
    private static final Set<String> OF_ONE_POD = Set.of(Names.INJECTED_ANNOTATION, Names.WORKLOAD_ANNOTATION);

    private final ObjectKey key;
    private final List<MemberPod> all;
    private final List<MemberPod> members;
    private final int total;
    private final List<MemberPod> succeeded;
    private final List<MemberPod> active;

    private PodGroups(ObjectKey key, Collection<MemberPod> pods) {
        this.key = key;
        this.all = pods.stream().sorted(MemberPod.OLDEST_FIRST).toList();
        // A member keeps its finalizer until its group has ended, so an ended pod without it is of an earlier group.
        this.members = all.stream().anyMatch(MemberPod::isActive)
                ? all.stream()
                        .filter(pod -> !pod.hasEnded() || pod.hasFinalizer())
                        .toList()
                : all;
        this.total = totalOf(members.get(0).meta());
        this.succeeded = isServing()
                ? List.of()
                : members.stream().filter(MemberPod::hasSucceeded).toList();
        this.active = members.stream().filter(MemberPod::isActive).toList();
    }

    /** Empty if the pods are only what is left of a group that has ended. */
    public static Optional<HubJob> assemble(ObjectKey key, Collection<MemberPod> pods) {
        PodGroups group = new PodGroups(key, pods);
        boolean isRemnant =
                group.outcome().isEmpty() && pods.stream().allMatch(pod -> pod.hasEnded() && !pod.hasFinalizer());
        return isRemnant ? Optional.empty() : Optional.of(group.toJob());
    }

    /**
     * As in Kueue, the Workload has the group's name. A name that another job's Workload could have is not taken, and a
     * prebuilt Workload is taken over like any other.
     */
    public static ObjectKey workloadKey(HubJob group) {
        ObjectKey key = group.meta().key();
        boolean isGenerated = GENERATED_NAME.matcher(key.name()).matches();
        return isGenerated || group.prebuiltWorkload().isPresent() ? group.ownWorkloadKey() : key;
    }

    /** Zero if the annotation is missing or malformed. */
    public static int totalOf(Meta pod) {
        String text = pod.annotations().getOrDefault(PodNames.GROUP_TOTAL_ANNOTATION, "");
        return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    }

    /** The newest active members beyond the total count, of a group that has no admission to go by. */
    static List<MemberPod> surplus(HubJob group) {
        PodGroupKind.Facts facts = PodGroupKind.facts(group.object());
        return facts.fault().isEmpty()
                ? group.pods().stream()
                        .filter(MemberPod::isActive)
                        .skip(facts.toRun())
                        .toList()
                : List.of();
    }

    /** By role, the members that have succeeded under this attempt, and whose place no other pod takes. */
    private Map<String, Integer> done(String attempt) {
        return succeeded.stream()
                .filter(pod -> pod.isOf(attempt))
                .collect(Collectors.toMap(pod -> pod.inGroup().role(), pod -> 1, Integer::sum, TreeMap::new));
    }

    private HubJob toJob() {
        ObjectNode metadata = metadata();
        String attempt = Json.text(metadata.path("annotations").path(Names.STARTED_ANNOTATION));
        Optional<String> fault = fault();
        List<PodSetTemplate> roles = fault.isPresent() ? List.of() : roles();
        var facts = new PodGroupKind.Facts(
                toRun(), done(attempt), fault.orElse(""), waitReason().orElse(null));
        long ready = active.stream()
                .filter(pod -> !pod.isGated() && pod.conditions().isTrue("Ready"))
                .count();
        ObjectNode group = PodGroupKind.object(key, roles, facts, (int) ready);
        group.withObjectProperty("metadata").setAll(metadata);
        outcome()
                .ifPresent(phase -> group.withObjectProperty("status")
                        .put("phase", phase)
                        .put("message", "Pods succeeded: %d/%d.".formatted(succeeded.size(), total)));
        FollowedObject.noteOn(
                group,
                active.stream()
                        .flatMap(pod -> pod.inGroup().refersTo().stream())
                        .distinct()
                        .toList());
        return HubJob.parse(PodGroupKind.GROUP, group, ReferencedObjects.NONE).withPods(all);
    }

    /** The group has each setting, and each of the manager's marks, of the oldest member that has it. */
    private ObjectNode metadata() {
        Meta oldest = members.get(0).meta();
        ObjectNode metadata = Json.object()
                .put("uid", PodGroupKind.uidOf(key))
                .put("resourceVersion", oldest.resourceVersion())
                .put("creationTimestamp", Conditions.timestamp(oldest.created()));
        if (all.stream().allMatch(pod -> pod.meta().deleting())) {
            metadata.set("deletionTimestamp", all.get(0).object().at("/metadata/deletionTimestamp"));
        }
        for (MemberPod pod : members) {
            addSettings(metadata.withObjectProperty("labels"), pod.meta().labels());
            addSettings(metadata.withObjectProperty("annotations"), pod.meta().annotations());
        }
        return metadata;
    }

    private static void addSettings(ObjectNode settings, Map<String, String> ofPod) {
        ofPod.forEach((name, value) -> {
            if (PodNames.isSetting(name)
                    && !OF_ONE_POD.contains(name)
                    && !PodNames.isAboutThePodSet(name)
                    && !settings.has(name)) {
                settings.put(name, value);
            }
        });
    }

    /** One pod set for each role, of the members that have yet to run. */
    private List<PodSetTemplate> roles() {
        List<MemberPod> waiting = active.stream().limit(toRun()).toList();
        if (waiting.isEmpty()) {
            MemberPod any = members.get(0);
            return List.of(any.template(any.inGroup().role()).withCount(0));
        }
        Map<String, List<MemberPod>> byRole = waiting.stream()
                .collect(Collectors.groupingBy(pod -> pod.inGroup().role(), TreeMap::new, Collectors.toList()));
        return byRole.entrySet().stream()
                .map(role -> role.getValue()
                        .get(0)
                        .template(role.getKey())
                        .withCount(isAdmittedFast() ? toRun() : role.getValue().size()))
                .toList();
    }

    private Optional<String> outcome() {
        if (total > 0 && succeeded.size() >= total) {
            return Optional.of("Succeeded");
        }
        // A member that is being deleted may still run, and the group's quota must wait for it.
        boolean isOver = !isRetried()
                && members.stream().allMatch(MemberPod::hasEnded)
                && members.stream().anyMatch(pod -> !pod.meta().deleting());
        return Optional.of("Failed").filter(any -> isOver);
    }

    private Optional<Problem> waitReason() {
        if (active.isEmpty() || (active.size() < toRun() && !isAdmittedFast())) {
            boolean needsReplacements = members.size() > active.size() + succeeded.size();
            String text = "The group has %d of the %d pods that it needs. Create the others, with the same %s."
                    .formatted(active.size() + succeeded.size(), total, Names.GROUP_NAME);
            return Optional.of(new Problem(needsReplacements ? "WaitingForReplacementPods" : "WaitingForPods", text));
        }
        return active.stream()
                .flatMap(pod -> Gates.waitReason(pod.object()).stream())
                .findFirst();
    }

    private Optional<String> fault() {
        if (total < 1 || total > PodGroupKind.MAX_MEMBERS) {
            return Optional.of("Its annotation %s is not a count from 1 to %d. Create its pods again with one."
                    .formatted(PodNames.GROUP_TOTAL_ANNOTATION, PodGroupKind.MAX_MEMBERS));
        }
        Map<String, MemberPod> firstOfRole = new HashMap<>();
        String text = "Pods %s and %s differ in %s. Delete the one that is wrong, and create it again.";
        Meta first = members.get(0).meta();
        for (MemberPod pod : members) {
            MemberPod peer = firstOfRole.computeIfAbsent(pod.inGroup().role(), role -> pod);
            Meta meta = pod.meta();
            if (!pod.inGroup().fault().isEmpty()) {
                return Optional.of(pod.inGroup().fault());
            } else if (!Objects.equals(
                    first.labels().get(Names.QUEUE_LABEL), meta.labels().get(Names.QUEUE_LABEL))) {
                return Optional.of(text.formatted(first.name(), meta.name(), Names.QUEUE_LABEL));
            } else if (totalOf(meta) != total) {
                return Optional.of(text.formatted(first.name(), meta.name(), PodNames.GROUP_TOTAL_ANNOTATION));
            } else if (!peer.inGroup().shape().equals(pod.inGroup().shape())) {
                String what = "their resources or nodes, although they have the same " + PodNames.ROLE_ANNOTATION;
                return Optional.of(text.formatted(peer.meta().name(), meta.name(), what));
            }
        }
        return Optional.empty();
    }

    /** A group that is not retried does not wait for the replacements of its failed members. */
    private int toRun() {
        int places = Math.max(0, total - succeeded.size());
        int ended = (int) members.stream().filter(MemberPod::hasEnded).count();
        return isRetried() ? places : Math.min(places, Math.max(active.size(), total - ended));
    }

    private boolean isRetried() {
        return isServing() || !anySays(PodNames.RETRIABLE_ANNOTATION, "false");
    }

    /** The first pod stands for all only while all are alike. */
    private boolean isAdmittedFast() {
        return anySays(PodNames.FAST_ADMISSION_ANNOTATION, "true")
                && active.stream().map(pod -> pod.inGroup().role()).distinct().count() == 1;
    }

    private boolean isServing() {
        return anySays(PodNames.SERVING_ANNOTATION, "true");
    }

    private boolean anySays(String annotation, String value) {
        return members.stream()
                .anyMatch(pod -> value.equals(pod.meta().annotations().get(annotation)));
    }
}
