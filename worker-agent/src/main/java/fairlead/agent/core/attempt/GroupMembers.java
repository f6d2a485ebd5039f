package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.devices.ClaimTemplate;
import fairlead.api.kinds.pods.GroupOrder;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.PodStatuses;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.review.FollowedObject;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The members of a pod group's attempt. The hub says which members there should be, and decides when the group has ended,
 * since only the hub knows whether a member that has failed will be replaced.
 */
final class GroupMembers {
    private record Stop(boolean keepsResults) {}

    private final Attempt attempt;
    private final ObjectKey key;
    private final WorkerContext worker;
    private final Predicate<String> isStoredOnHub;
    private final Map<List<String>, GroupMember> members = new LinkedHashMap<>();
    private final Set<String> deletedUids = new HashSet<>();
    private Map<String, Integer> admitted = Map.of();
    private @Nullable GroupOrder order;
    private @Nullable Stop stop;
    private @Nullable GroupMember inFlight;
    private boolean isReleased;
    private String defect = "";

    /** {@code isStoredOnHub} says of a member's id whether the hub has stored its result. */
    GroupMembers(Attempt attempt, ObjectKey key, WorkerContext worker, Predicate<String> isStoredOnHub) {
        this.attempt = attempt;
        this.key = key;
        this.worker = worker;
        this.isStoredOnHub = isStoredOnHub;
    }

    void obey(GroupOrder latest) {
        if (stop != null || isReleased) {
            return;
        }
        order = latest;
        admitted = latest.admitted();
        Set<List<String>> unwanted = new HashSet<>(members.keySet());
        for (GroupOrder.Member wanted : latest.members()) {
            List<String> id = List.of(wanted.name(), wanted.key());
            unwanted.remove(id);
            GroupMember known = members.get(id);
            if (known == null && wanted.pod() != null) {
                create(wanted, wanted.pod());
            } else if (known != null && wanted.live() != null) {
                known.copy.amend(wanted.live());
            }
        }
        unwanted.forEach(id -> Objects.requireNonNull(members.get(id)).drop());
    }

    /** The pod gets the group's namespace whatever the order says, since the owner's limits were checked for that. */
    private void create(GroupOrder.Member wanted, ObjectNode prepared) {
        ObjectNode pod = prepared.deepCopy();
        pod.withObjectProperty("metadata").put("namespace", key.namespace()).put("name", wanted.name());
        pod.withObject("/metadata/annotations")
                .put(PodNames.MEMBER_OF_ANNOTATION, key.name())
                .put(PodNames.MEMBER_KEY_ANNOTATION, wanted.key());
        GroupMember member = member(wanted.name(), wanted.key());
        member.describe(pod);
        try {
            worker.refusal()
                    .apply(ResourceType.POD, key.namespace())
                    .ifPresentOrElse(member.copy::reject, () -> member.copy.assign(PodKind.POD, pod));
        } catch (InvalidInputException unreadable) {
            member.copy.reject("its agent cannot read the pod: " + Text.cause(unreadable));
        }
    }

    void remove(boolean keepResults, @Nullable Progress storedOnHub) {
        boolean keeps = keepResults && storedOnHub != null && (stop == null || stop.keepsResults());
        stop = new Stop(keeps);
        members.values().forEach(member -> member.copy.remove(keeps, null));
    }

    /** The group has ended on the hub. The members that have ended stay for their logs. */
    void release() {
        isReleased = true;
    }

    void stored(Copy pod) {
        if (deletedUids.contains(pod.meta().uid())) {
            return;
        }
        GroupMember member =
                member(pod.meta().name(), pod.meta().annotations().getOrDefault(PodNames.MEMBER_KEY_ANNOTATION, ""));
        member.describe(pod.object());
        member.copy.copyStored(pod);
        if (stop != null) {
            member.copy.remove(stop.keepsResults(), null);
        }
    }

    void deleted(String uid) {
        deletedUids.add(uid);
        members.values().forEach(member -> member.copy.copyDeleted(uid));
    }

    void podStored(PodInfo pod) {
        members.values().stream()
                .filter(member -> member.copy.copyUid().equals(Optional.of(pod.uid())))
                .forEach(member -> member.copy.podStored(pod, false));
    }

    void podGone(ObjectKey pod) {
        members.values().forEach(member -> member.copy.podGone(pod));
    }

    /** Whether the group is to be removed, and no member is left. */
    boolean areRemoved() {
        return stop != null && members.isEmpty();
    }

    boolean awaitsReply() {
        return inFlight != null;
    }

    Optional<Request> takeRequest(Instant now) {
        settle();
        // A replacement takes the quota, and perhaps the name, of a member that is dropped, so it waits for that to go.
        boolean anyLeaves = members.values().stream().anyMatch(member -> member.isDropped);
        for (GroupMember member : members.values()) {
            Optional<Request> request = anyLeaves && !member.isDropped && stop == null && member.is(Phase.CREATING)
                    ? Optional.empty()
                    : member.copy.takeRequest(now);
            if (request.isPresent()) {
                inFlight = member;
                return request;
            }
        }
        return Optional.empty();
    }

    void replied(Reply reply, Instant now) {
        Objects.requireNonNull(inFlight).copy.replied(reply, now);
        inFlight = null;
    }

    /** Forgets the members that have gone, and lets go of the results that the hub has stored. */
    private void settle() {
        boolean anyGone = members.values().removeIf(member -> {
            boolean isGone = member.is(Phase.GONE);
            if (isGone) {
                deletedUids.addAll(member.copy.deletedUids());
            }
            return isGone;
        });
        if (anyGone && order != null) {
            obey(order);
        }
        List<GroupMember> present = present().toList();
        if (isReleased) {
            present.forEach(member -> {
                if (member.is(Phase.ENDED)) {
                    member.copy.release();
                } else if (!member.copy.isResultInDoubt()) {
                    member.drop();
                }
            });
        }
        if (stop != null
                && present.stream().allMatch(member -> member.is(Phase.ENDED) && isStoredOnHub.test(member.id()))) {
            present.forEach(GroupMember::drop);
        }
    }

    boolean isIdle() {
        return isReleased && stop == null && members.values().stream().allMatch(member -> member.copy.isIdle());
    }

    boolean isResultInDoubt() {
        return members.values().stream().anyMatch(member -> member.copy.isResultInDoubt());
    }

    Set<String> deletedUids() {
        return deletedUids;
    }

    /** Says which followed objects the members use, and stops the group if a pod has claimed devices beyond its charge. */
    void declareUses() {
        Set<FollowedObject> objects = new HashSet<>();
        Map<String, ClaimTemplate> templates = new TreeMap<>();
        members.values().stream().filter(member -> !member.is(Phase.ENDED)).forEach(member -> {
            objects.addAll(member.refersTo);
            templates.putAll(member.claimTemplates);
        });
        worker.followed().use(attempt, objects, templates);
        if (!templates.isEmpty() && defect.isEmpty()) {
            defect = worker.devices().overdraft(attempt, templates).orElse("");
        }
    }

    /** The members as one copy, by which the attempt's pods are judged. */
    Copy asCopy() {
        Map<String, Integer> done = new TreeMap<>();
        int ready = 0;
        for (GroupMember member : present().toList()) {
            ObjectNode status = member.status();
            if (PodStatuses.phase(status).equals("Succeeded")) {
                done.merge(member.podSet, 1, Integer::sum);
            } else if (Conditions.of(status).isTrue("Ready")) {
                ready++;
            }
        }
        // After a restart, the members tell the size of the group until the next order does.
        Map<String, Integer> counts = order != null
                ? admitted
                : present().collect(Collectors.toMap(member -> member.podSet, member -> 1, Integer::sum));
        int toRun = sum(counts) - sum(done);
        ObjectNode group = PodGroupKind.object(key, List.of(), new PodGroupKind.Facts(toRun, done, "", null), ready);
        ObjectNode annotations = group.withObject("/metadata/annotations");
        present().findFirst().ifPresent(member -> member.annotations.forEach(annotations::put));
        annotations.put(Names.POD_SETS_ANNOTATION, Json.tree(counts).toString());
        present()
                .flatMap(member -> member.images.stream())
                .distinct()
                .forEach(image -> group.withArray("/spec/images").addObject().put("image", image));
        return new Copy(PodGroupKind.GROUP, Meta.of(group), group);
    }

    /** Empty while a member's result is in doubt. */
    Optional<AttemptReport> report(AttemptPods pods) {
        if (isResultInDoubt()) {
            return Optional.empty();
        }
        Copy whole = asCopy();
        ObjectNode status = ReportedPod.addTo(
                whole.status(), present().map(GroupMember::toReport).toList());
        Phase phase = phase();
        AttemptReport report = phase == Phase.RUNNING
                ? pods.runningReport(
                        attempt,
                        new Copy(whole.kind(), whole.meta(), whole.object().set("status", status)),
                        note(phase))
                : new AttemptReport(
                        attempt, key, phase, status, Map.of(), pods.bound(), false, false, note(phase), pods.failure());
        return Optional.of(report.withNodeFault(pods.lost().fault().orElse(null))
                .withProvenance(whole.meta().annotations().getOrDefault(Names.PROVENANCE_ANNOTATION, "")));
    }

    boolean isRunning() {
        return phase() == Phase.RUNNING;
    }

    private Phase phase() {
        if (isReleased && present().allMatch(member -> member.is(Phase.ENDED))) {
            return Phase.ENDED;
        }
        if (stop != null || present().anyMatch(member -> member.is(Phase.INTERRUPTED))) {
            return Phase.INTERRUPTED;
        }
        if (!defect.isEmpty() || present().anyMatch(member -> member.is(Phase.REJECTED))) {
            return Phase.REJECTED;
        }
        boolean isFirstCreation = !members.isEmpty()
                && deletedUids.isEmpty()
                && members.values().stream().allMatch(member -> member.is(Phase.CREATING));
        return isFirstCreation ? Phase.CREATING : Phase.RUNNING;
    }

    /** What holds a member up. One that runs has nothing to add to what the attempt's pods say. */
    private String note(Phase phase) {
        return members.values().stream()
                .flatMap(member -> member
                        .copy
                        .report()
                        .filter(report -> phase == Phase.REJECTED
                                ? report.phase() == Phase.REJECTED
                                : report.phase() != Phase.RUNNING)
                        .map(AttemptReport::note)
                        .stream())
                .filter(note -> !note.isEmpty())
                .findFirst()
                .orElse(defect);
    }

    private Stream<GroupMember> present() {
        return members.values().stream().filter(member -> !member.isDropped);
    }

    private GroupMember member(String name, String memberKey) {
        return members.computeIfAbsent(
                List.of(name, memberKey),
                first -> new GroupMember(name, memberKey, new AttemptReconciler(attempt, key.namespace(), worker)));
    }

    private static int sum(Map<String, Integer> counts) {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }
}
