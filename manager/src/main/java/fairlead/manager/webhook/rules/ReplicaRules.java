package fairlead.manager.webhook.rules;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.GatedKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.worker.PlacementRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Defaults and validates a queue-labelled Deployment, StatefulSet or LeaderWorkerSet. A Deployment is no job itself: its
 * template gets its settings, so that each replica is queued as a pod.
 */
public final class ReplicaRules {
    private static final String TEMPLATE = "/spec/template";
    private static final List<String> INHERITED_LABELS =
            List.of(Names.QUEUE_LABEL, Names.PRIORITY_CLASS_LABEL, Names.MAX_EXECUTION_LABEL);
    private static final List<String> INHERITED_ANNOTATIONS = Stream.concat(
                    PlacementRules.ANNOTATIONS.stream().sorted(),
                    Stream.of(Names.ON_WORKER_LOST_ANNOTATION, Names.MAX_NODE_RESTARTS_ANNOTATION))
            .distinct()
            .toList();

    private ReplicaRules() {}

    /** The verdict on a pod or an object with replicas; empty for anything else. On a create, {@code before} is absent. */
    public static Optional<Verdict> judge(JobKinds kinds, JsonNode before, ObjectNode object, JobContext context) {
        if (JobRules.hasQueueLabel(object)
                && ReplicatedKind.isPartOfALeaderWorkerSet(object)
                && (!JobRules.hasQueueLabel(before) || ReplicatedKind.isPartOfALeaderWorkerSet(before))) {
            ObjectNode part = object.deepCopy();
            part.withObject("/metadata/labels").remove(Names.QUEUE_LABEL);
            return Optional.of(Verdict.allow(part));
        }
        if (ResourceType.DEPLOYMENT.isTypeOf(object)) {
            return Optional.of(deployment(before, object, context));
        }
        return kinds.ofObject(object)
                .filter(GatedKind.class::isInstance)
                .map(kind -> kind instanceof ReplicatedKind replicated
                        ? replicated(replicated, before, object, context)
                        : PodRules.judge(before, object, context));
    }

    /** One of the pods that a Deployment would have. Any other object stays as it is. */
    public static ObjectNode replicaOf(ObjectNode object) {
        if (!ResourceType.DEPLOYMENT.isTypeOf(object)) {
            return object;
        }
        JsonNode template = inheriting(object, MissingNode.getInstance()).at(TEMPLATE);
        ObjectNode pod = ResourceType.POD.newObject(ObjectKey.of(object));
        template.path("metadata").forEachEntry(pod.withObjectProperty("metadata")::putIfAbsent);
        return pod.set("spec", template.path("spec").isObject() ? template.path("spec") : Json.object());
    }

    private static Verdict deployment(JsonNode before, ObjectNode deployment, JobContext context) {
        if (context.child() || Meta.of(deployment).deleting()) {
            return Verdict.allow(deployment);
        }
        if (!JobRules.hasQueueLabel(deployment)) {
            return JobRules.hasQueueLabel(before) ? cannotLeave(deployment) : Verdict.allow(deployment);
        }
        Meta meta = Meta.of(deployment);
        Optional<String> misplaced = Stream.of(Names.PREBUILT_WORKLOAD, AdmissionGates.ANNOTATION, Names.GROUP_NAME)
                .filter(key ->
                        meta.labels().containsKey(key) || meta.annotations().containsKey(key))
                .findFirst();
        if (misplaced.isPresent()) {
            return JobRules.deny(
                    deployment,
                    "has %s, but each of its pods has a Workload of its own. Put it in the pod template, or remove it."
                            .formatted(misplaced.get()));
        }
        ObjectNode queued = inheriting(deployment, before);
        Verdict ofReplica = PodRules.onCreate(replicaOf(queued), context);
        if (ofReplica instanceof Verdict.Allow allow) {
            return new Verdict.Allow(queued, allow.warnings());
        }
        return Verdict.deny(((Verdict.Deny) ofReplica).message().replaceFirst("^Pod", "A pod of Deployment"));
    }

    /** Writes what Kueue writes, so that a Deployment which Kueue has defaulted is not rolled out again. */
    private static ObjectNode inheriting(ObjectNode deployment, JsonNode before) {
        ObjectNode queued = deployment.deepCopy();
        if (!JobRules.hasQueueLabel(deployment)) {
            return queued;
        }
        Json.put(queued, TEMPLATE, PodRules.withoutClaimsOfAdmission(queued.withObject(TEMPLATE)));
        Map.of("labels", INHERITED_LABELS, "annotations", INHERITED_ANNOTATIONS).forEach((field, keys) -> {
            ObjectNode ofPods = queued.withObject(TEMPLATE + "/metadata/" + field);
            for (String key : keys) {
                JsonNode value = deployment.path("metadata").path(field).path(key);
                if (value.isString()) {
                    ofPods.set(key, value);
                } else if (before.path("metadata").path(field).has(key)) {
                    ofPods.remove(key);
                }
            }
        });
        queued.withObject(TEMPLATE + "/metadata/labels").put(PodNames.MANAGED, "true");
        queued.withObject(TEMPLATE + "/metadata/annotations").put(PodNames.PARENT_ANNOTATION, JobKinds.DEPLOYMENT);
        return queued;
    }

    private static Verdict replicated(ReplicatedKind kind, JsonNode before, ObjectNode job, JobContext context) {
        if (!JobRules.hasQueueLabel(before)) {
            if (!JobRules.hasQueueLabel(job)) {
                return Verdict.allow(job);
            }
            return !context.child() && before.at("/status/replicas").asInt(0) > 0
                    ? JobRules.deny(job, "cannot join a queue while it has pods. Scale it to zero first.")
                    : JobRules.onCreate(kind, job, context).andThen(allow -> {
                        ObjectNode marked = allow.object().deepCopy();
                        kind.markShape(MissingNode.getInstance(), marked);
                        return new Verdict.Allow(marked, allow.warnings());
                    });
        }
        Meta was = Meta.of(before);
        if (was.deleting()) {
            return Verdict.allow(job);
        }
        if (!JobRules.hasQueueLabel(job)) {
            return cannotLeave(job);
        }
        // A manifest that is applied again lacks the gate and the manager's annotations.
        ObjectNode held = ManagerAnnotations.replace(job, ManagerAnnotations.PROTECTED, was.annotations());
        Optional<String> refusal =
                JobRules.whyInvalid(kind, held, context).or(() -> whyNotEditable(kind, (ObjectNode) before, held));
        if (refusal.isPresent()) {
            return JobRules.deny(job, refusal.get());
        }
        if (kind.isSuspended(before)) {
            kind.setSuspended(held, true);
        }
        kind.markShape(before, held);
        return Verdict.allow(held);
    }

    private static Optional<String> whyNotEditable(ReplicatedKind kind, ObjectNode before, ObjectNode job) {
        Meta was = Meta.of(before);
        try {
            AdmissionGates.checkEdit(was, Meta.of(job));
        } catch (InvalidInputException refused) {
            return Optional.of("cannot take this edit. " + refused.getMessage());
        }
        if (!was.annotations().containsKey(Names.STARTED_ANNOTATION)) {
            return Optional.empty();
        }
        String refused = "is running, so %s. Scale it to zero, change it once it has stopped, and scale it up again.";
        List<String> edits = new ArrayList<>(JobRules.edits(kind, before, job));
        if (ReplicatedKind.replicas(job) == 0) {
            edits.remove("spec.replicas");
        }
        if (!edits.isEmpty()) {
            return Optional.of(refused.formatted("a change of %s cannot be applied, since it was admitted by that"
                    .formatted(String.join(", ", edits))));
        }
        // A rollout may be under way, and would surge at once.
        if (ReplicatedKind.surges(job) && !ReplicatedKind.surges(before)) {
            return Optional.of(
                    refused.formatted("it cannot be given a maxSurge, which starts more pods than were admitted"));
        }
        return kind.whyNoRollout(job)
                .filter(any -> kind.rollsOut(before, job))
                .map(cause -> refused.formatted("its new template cannot be rolled out: " + cause));
    }

    private static Verdict cannotLeave(ObjectNode object) {
        return JobRules.deny(
                object,
                "cannot leave its queue, since its pods would run without admission. Keep the label %s, or delete it."
                        .formatted(Names.QUEUE_LABEL));
    }
}
