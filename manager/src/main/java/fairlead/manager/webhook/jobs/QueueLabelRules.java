package fairlead.manager.webhook.jobs;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.manager.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Refuses an object that has gained the queue label but would run without admission. It judges the final object, after
 * every mutating webhook, and only those that {@link MatchConditions} has not already let pass. Pure.
 */
public final class QueueLabelRules {
    private QueueLabelRules() {}

    public static Verdict judge(JobKinds kinds, JsonNode before, ObjectNode object, JobContext facts) {
        Optional<JobKind> kind = kinds.ofObject(object);
        if (kind.isPresent() && isLabelled(object)) {
            return labelledJob(kind.get(), before, object, facts);
        }
        return facts.child() ? new Verdict.Allow(object, List.of()) : deny(object, whyNotQueued(kinds, object));
    }

    /** A job that {@link JobRules} has seen is already as those rules would make it. */
    private static Verdict labelledJob(JobKind kind, JsonNode before, ObjectNode job, JobContext facts) {
        Verdict verdict = before instanceof ObjectNode stored
                ? JobRules.onUpdate(kind, stored, job, facts)
                : JobRules.onCreate(kind, job, facts);
        if (!(verdict instanceof Verdict.Allow allow)) {
            return verdict;
        }
        ObjectNode wanted = allow.object();
        if (!isLabelled(wanted)) {
            return deny(
                    job,
                    "is part of a job that is queued already, but another webhook gives it the label %s. Have that webhook skip objects with a controller."
                            .formatted(Names.QUEUE_LABEL));
        }
        if (kind.isSuspended(wanted) != kind.isSuspended(job)
                || !kind.managedBy(wanted).equals(kind.managedBy(job))) {
            return deny(
                    job,
                    "was changed by another webhook after Fairlead's had been called, and would run without admission. Create it with the label %s in its manifest, and let no webhook set suspend or managedBy."
                            .formatted(Names.QUEUE_LABEL));
        }
        return new Verdict.Allow(job, List.of());
    }

    private static String whyNotQueued(JobKinds kinds, ObjectNode object) {
        String apiVersion = Json.text(object.path("apiVersion"));
        String group = ResourceType.groupOf(apiVersion);
        String kind = Json.text(object.path("kind"));
        if (kinds.ofObject(object).isPresent()) {
            return "has the label %s only in its pod template, so it would run outside the queues. Move the label to the job's own metadata."
                    .formatted(Names.QUEUE_LABEL);
        }
        String cause = "has the label %s%s, but Fairlead queues no %s of %s, so it would run outside the queues. "
                .formatted(Names.QUEUE_LABEL, isLabelled(object) ? "" : " in its pod template", kind, apiVersion);
        Optional<ResourceType> otherVersion = kinds.all().stream()
                .map(JobKind::type)
                .filter(type -> type.group().equals(group) && type.kind().equals(kind))
                .findFirst();
        if (otherVersion.isPresent()) {
            return cause
                    + "Use %s, or remove the label."
                            .formatted(otherVersion.get().apiVersion());
        }
        if (group.equals("batch")) {
            return cause + "Put the label in spec.jobTemplate.metadata.labels, which queues each of its Jobs.";
        }
        if (!group.contains(".")) {
            return cause + "Run it as a Job or inside an AppWrapper with that label, or remove the label.";
        }
        return cause
                + "Remove the label, or have the kind described (docs/job-kinds.md). If it makes no pods, annotate it with %s: \"true\"."
                        .formatted(Names.NO_PODS_ANNOTATION);
    }

    private static boolean isLabelled(JsonNode object) {
        return Meta.of(object).labels().containsKey(Names.QUEUE_LABEL);
    }

    private static Verdict deny(JsonNode object, String predicate) {
        return new Verdict.Deny(Text.oneLine(
                Json.text(object.path("kind")) + " " + Meta.of(object).name() + " " + predicate));
    }
}
