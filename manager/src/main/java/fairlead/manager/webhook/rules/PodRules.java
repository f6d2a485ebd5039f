package fairlead.manager.webhook.rules;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.pods.Gates;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Syntax;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.pods.PodGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gates a queue-labelled pod, and judges the edits of a pod that Fairlead holds or has admitted. */
public final class PodRules {
    /** These say which job a pod belongs to, and what of it has been admitted. */
    private static final List<String> FIXED = List.of(
            PodNames.MANAGED,
            Names.GROUP_NAME,
            PodNames.GROUP_TOTAL_ANNOTATION,
            PodNames.PARENT_ANNOTATION,
            PodNames.ROLE_ANNOTATION,
            PodNames.SHAPE_ANNOTATION,
            Names.PREBUILT_WORKLOAD,
            Names.WORKLOAD_UID_LABEL,
            Names.ATTEMPT_LABEL,
            Names.POD_SET_LABEL,
            Names.ORIGIN_LABEL);

    private PodRules() {}

    /** On a create, {@code before} is absent. */
    public static Verdict judge(JsonNode before, ObjectNode pod, JobContext context) {
        return before instanceof ObjectNode stored ? onUpdate(stored, pod) : onCreate(pod, context);
    }

    static Verdict onCreate(ObjectNode pod, JobContext context) {
        if (!JobRules.hasQueueLabel(pod)) {
            return Verdict.allow(pod);
        }
        if (context.child()) {
            // The label stays, since the pod's controller may select by it. Without the other, the pod is not watched.
            ObjectNode part = pod.deepCopy();
            if (ReplicatedKind.ofPod(pod).isEmpty()) {
                part.withObject("/metadata/labels").remove(PodNames.MANAGED);
            }
            return Verdict.allow(part);
        }
        ObjectNode own = withoutClaimsOfAdmission(pod);
        if (ReplicatedKind.ofPod(own).isPresent()) {
            own.withObject("/metadata/annotations").remove(PodNames.PARENT_ANNOTATION);
        }
        Optional<String> invalid = whyInvalid(own);
        if (invalid.isPresent()) {
            return JobRules.deny(pod, invalid.get());
        }
        if (PodNames.groupOf(Meta.of(own)).isPresent()) {
            own.withObject("/metadata")
                    .set(
                            "finalizers",
                            Meta.of(own).addFinalizerPatch(PodNames.MANAGED).at("/metadata/finalizers"));
        }
        return JobRules.onCreate(PodKind.POD, own, context);
    }

    /** A pod or a template without the labels that would have it counted under another Workload, or not at all. */
    static ObjectNode withoutClaimsOfAdmission(ObjectNode pod) {
        ObjectNode own = pod.deepCopy();
        if (own.at("/metadata/labels") instanceof ObjectNode labels) {
            labels.remove(List.of(Names.WORKLOAD_UID_LABEL, Names.ATTEMPT_LABEL, Names.ORIGIN_LABEL));
        }
        return own;
    }

    private static Verdict onUpdate(ObjectNode before, ObjectNode pod) {
        Meta was = Meta.of(before);
        Meta is = Meta.of(pod);
        if (!was.labels().containsKey(PodNames.MANAGED)) {
            return JobRules.deny(
                    pod,
                    "cannot join a queue, because it has no scheduling gate. Create it again with the queue label.");
        }
        ObjectNode kept = ManagerAnnotations.replace(pod, ManagerAnnotations.PROTECTED, was.annotations());
        List<String> warnings = new ArrayList<>();
        if (Gates.holds(before) && !Gates.holds(pod)) {
            PodKind.POD.setSuspended(kept, true);
            warnings.add("The pod is queued, and only Fairlead lifts its scheduling gate.");
        }
        return whyNotEditable(before, kept, was, is)
                .map(why -> JobRules.deny(pod, why))
                .orElseGet(() -> new Verdict.Allow(kept, warnings));
    }

    private static Optional<String> whyNotEditable(ObjectNode before, ObjectNode pod, Meta was, Meta is) {
        for (String key : FIXED) {
            if (!Objects.equals(was.labels().get(key), is.labels().get(key))
                    || !Objects.equals(
                            was.annotations().get(key), is.annotations().get(key))) {
                return Optional.of("cannot change its %s. Create it again.".formatted(key));
            }
        }
        if (JobRules.hasQueueLabel(before) && !JobRules.hasQueueLabel(pod)) {
            return Optional.of("cannot leave its queue. Keep the label %s, or delete it.".formatted(Names.QUEUE_LABEL));
        }
        if ("false".equals(was.annotations().get(PodNames.RETRIABLE_ANNOTATION))
                && !"false".equals(is.annotations().get(PodNames.RETRIABLE_ANNOTATION))) {
            return Optional.of(
                    "has ended its group's retries, so %s must stay false.".formatted(PodNames.RETRIABLE_ANNOTATION));
        }
        if (Gates.holds(before)
                && !before.at("/spec/ephemeralContainers").equals(pod.at("/spec/ephemeralContainers"))) {
            return Optional.of("does not run on the hub, so it cannot be debugged there. Use \"fairlead exec\".");
        }
        List<String> edits = JobRules.edits(PodKind.POD, before, pod);
        // A member is admitted with its group, which the member itself does not show at once.
        boolean isFixed = !Gates.holds(before)
                || was.annotations().containsKey(Names.STARTED_ANNOTATION)
                || PodNames.groupOf(was).isPresent()
                || ReplicatedKind.ofPod(before).isPresent();
        if (isFixed && !edits.isEmpty()) {
            return Optional.of(
                    "has started, or is part of a larger job, so a change of %s cannot be applied. Create it again."
                            .formatted(String.join(", ", edits)));
        }
        try {
            AdmissionGates.checkEdit(was, is);
        } catch (InvalidInputException refused) {
            return Optional.of("cannot take this edit. " + refused.getMessage());
        }
        return ReplicatedKind.ofPod(before).isPresent() || (edits.isEmpty() && !JobSettings.hasLiveEdit(was, is))
                ? Optional.empty()
                : JobRules.whyInvalid(PodKind.POD, pod, JobContext.PLAIN);
    }

    /** What only a pod can get wrong, as the rest of a sentence that starts with its name. */
    private static Optional<String> whyInvalid(ObjectNode pod) {
        if (!Json.text(pod.at("/spec/nodeName")).isEmpty()) {
            return Optional.of(
                    "has spec.nodeName, so it cannot wait in a queue. Select the node with spec.nodeSelector.");
        }
        Meta meta = Meta.of(pod);
        Optional<String> group = PodNames.groupOf(meta);
        if (group.isPresent() != meta.annotations().containsKey(PodNames.GROUP_TOTAL_ANNOTATION)) {
            return Optional.of("has only one of %s and the annotation %s. Give it both, or neither."
                    .formatted(Names.GROUP_NAME, PodNames.GROUP_TOTAL_ANNOTATION));
        }
        if (group.isEmpty()) {
            return Optional.empty();
        }
        if (!Syntax.DNS_SUBDOMAIN.matches(group.get())) {
            return Optional.of("has \"%s\" as its %s. Use a name that a Workload could have."
                    .formatted(group.get(), Names.GROUP_NAME));
        }
        if (PodGroups.totalOf(meta) < 1 || PodGroups.totalOf(meta) > PodGroupKind.MAX_MEMBERS) {
            return Optional.of("has \"%s\" as its %s. Use a whole number from 1 to %d."
                    .formatted(
                            meta.annotations().get(PodNames.GROUP_TOTAL_ANNOTATION),
                            PodNames.GROUP_TOTAL_ANNOTATION,
                            PodGroupKind.MAX_MEMBERS));
        }
        return HubJob.prebuiltName(meta)
                .filter(prebuilt -> !prebuilt.equals(group.get()))
                .map(other -> "has a %s that differs from its %s. Make them the same."
                        .formatted(Names.PREBUILT_WORKLOAD, Names.GROUP_NAME));
    }
}
