package fairlead.manager.webhook.jobs;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.GoRoundTrip;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.validation.AdmissionGates;
import fairlead.api.kinds.validation.JobSize;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.model.LastAttempt;
import fairlead.manager.webhook.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What happens to a queue-labelled job when anyone but the manager creates or changes it. Pure. */
public final class JobRules {
    private static final Pattern QUEUE_NAME =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
    /** The manager's own record. A manifest that lacks it, or was cloned with it, changes nothing. */
    static final List<String> RECORD = List.of(
            Names.STARTED_ANNOTATION, Names.HELD_ANNOTATION, Names.INJECTED_ANNOTATION, Names.CARRIED_OVER_ANNOTATION);

    /** Notes that must come back with a backup. A person may remove one, but no manifest does so by lacking it. */
    static final List<String> NOTES = List.of(
            Names.LAST_ATTEMPT_ANNOTATION,
            Names.DEACTIVATED_ANNOTATION,
            Names.MANIFEST_GATES_ANNOTATION,
            Names.ADMITTED_SIZE_ANNOTATION);

    private JobRules() {}

    public static Verdict onCreate(JobKind kind, ObjectNode job, JobContext facts) {
        if (facts.child()) {
            return asChild(job);
        }
        String manager = kind.managedBy(job);
        if (!Set.of("", Names.MANAGED_BY).contains(manager)
                && !manager.equals(kind.description().ownController())) {
            return deny(
                    kind,
                    job,
                    "is managed by %s, so Fairlead cannot dispatch it. Remove managedBy, or the label %s."
                            .formatted(manager, Names.QUEUE_LABEL));
        }
        return invalid(kind, job, facts).orElseGet(() -> {
            // A clone of a job that ran on the hub would otherwise keep that run's flavor and labels.
            ObjectNode queued = withRecord(PodSetInjection.restore(kind, job), Map.of());
            // The job may come from a backup, and its attempt may still run or have ended.
            LastAttempt.of(Meta.of(job))
                    .ifPresent(last -> queued.withObject("/metadata/annotations")
                            .put(Names.LAST_ATTEMPT_ANNOTATION, last.toAnnotation()));
            kind.setSuspended(queued, true);
            // Also when its queue does not exist yet: the field cannot be added later.
            if (kind.hasManagedBy() && !facts.hubLocal()) {
                Json.put(queued, JsonPointer.compile(kind.description().managedBy()), Names.MANAGED_BY);
            }
            return new Verdict.Allow(queued, JobSettings.ignored(kind, queued));
        });
    }

    public static Verdict onUpdate(JobKind kind, ObjectNode before, ObjectNode job, JobContext facts) {
        Meta was = Meta.of(before);
        if (facts.child()) {
            return asChild(job);
        }
        if (kind.outcome(before).isPresent() || was.deleting()) {
            return new Verdict.Allow(job, List.of());
        }
        boolean managed = kind.managedBy(before).equals(Names.MANAGED_BY);
        if (!Meta.of(job).labels().containsKey(Names.QUEUE_LABEL)) {
            return managed || RECORD.stream().anyMatch(was.annotations()::containsKey)
                    ? deny(
                            kind,
                            job,
                            "cannot leave its queue: %s. Keep the label %s, or delete it."
                                    .formatted(
                                            managed ? "nothing else would run it" : "it has been admitted",
                                            Names.QUEUE_LABEL))
                    : new Verdict.Allow(job, List.of());
        }
        if (!was.labels().containsKey(Names.QUEUE_LABEL)) {
            return !managed && kind.hasManagedBy() && !facts.hubLocal()
                    ? deny(
                            kind,
                            job,
                            "cannot join a queue, because managedBy cannot be added. Create it again with the label.")
                    : onCreate(kind, job, facts);
        }
        try {
            AdmissionGates.checkEdit(was, Meta.of(job));
            JobSize.checkEdit(before, job);
        } catch (InvalidInputException refused) {
            return deny(kind, job, "cannot take this edit. " + refused.getMessage());
        }
        // Only what has changed is judged, so that a job which has become unreadable can still be suspended.
        List<String> edits = edits(kind, before, job);
        boolean unchanged = edits.isEmpty() && !JobSettings.hasLiveEdit(was, Meta.of(job));
        return (unchanged ? Optional.<Verdict>empty() : invalid(kind, job, facts))
                .orElseGet(() -> edited(kind, before, job, edits));
    }

    private static Verdict edited(JobKind kind, ObjectNode before, ObjectNode job, List<String> edits) {
        Meta was = Meta.of(before);
        Map<String, String> record = new HashMap<>(was.annotations());
        List<String> warnings = new ArrayList<>(JobSettings.ignored(kind, job));
        warnings.removeAll(JobSettings.ignored(kind, before));
        boolean held = record.containsKey(Names.HELD_ANNOTATION);
        boolean resuming = kind.canSuspend()
                && !kind.isSuspended(job)
                && (kind.isSuspended(before) || !record.containsKey(Names.STARTED_ANNOTATION));
        boolean running = held || (record.containsKey(Names.STARTED_ANNOTATION) && !resuming && !kind.isSuspended(job));

        if (running && !edits.isEmpty()) {
            String how = held
                    ? "Deactivate its Workload, change it and activate that again"
                    : "Suspend it, change it and resume it";
            return deny(
                    kind,
                    job,
                    "is running, so a change of %s cannot be applied. %s; it then %s."
                            .formatted(
                                    String.join(", ", edits),
                                    how,
                                    kind.carriesProgress() ? "does the work that is left" : "starts over"));
        }
        if (running
                && !record.containsKey(Names.INJECTED_ANNOTATION)
                && !was.labels().equals(Meta.of(job).labels())) {
            warnings.add("The copy on the worker keeps the labels that it was created with.");
        }
        if (resuming && held) {
            warnings.add("The job runs on a worker. It stays suspended here, or it would run on the hub too.");
        } else if (resuming) {
            warnings.add("The job is queued; it stays suspended until Fairlead admits it.");
            record.remove(Names.STARTED_ANNOTATION);
        }
        ObjectNode result = withRecord(job, record);
        if (resuming) {
            kind.setSuspended(result, true);
        }
        return new Verdict.Allow(result, warnings);
    }

    /** Only the topmost job is queued. Some controllers hand all their labels down, so the child's is taken off. */
    private static Verdict asChild(ObjectNode job) {
        ObjectNode child = withRecord(job, Map.of());
        child.withObject("/metadata/labels").remove(Names.QUEUE_LABEL);
        return new Verdict.Allow(child, List.of());
    }

    private static ObjectNode withRecord(ObjectNode job, Map<String, String> annotations) {
        ObjectNode result = job.deepCopy();
        for (String key : RECORD) {
            if (annotations.containsKey(key)) {
                result.withObject("/metadata/annotations").put(key, annotations.get(key));
            } else if (result.at("/metadata/annotations") instanceof ObjectNode present) {
                present.remove(key);
            }
        }
        return result;
    }

    private static List<String> edits(JobKind kind, ObjectNode before, ObjectNode after) {
        return Stream.concat(
                        GoRoundTrip.editedFields(kind, before, after).stream().map(field -> "spec." + field),
                        JobSettings.changed(kind, before, after))
                .toList();
    }

    private static Optional<Verdict> invalid(JobKind kind, ObjectNode job, JobContext facts) {
        String queue = label(job, Names.QUEUE_LABEL);
        if (!QUEUE_NAME.matcher(queue).matches()) {
            return Optional.of(deny(
                    kind,
                    job,
                    "has \"%s\" as its label %s. Use the name of a LocalQueue in its namespace."
                            .formatted(queue, Names.QUEUE_LABEL)));
        }
        if (facts.hubLocal() && !kind.canSuspend()) {
            return Optional.of(deny(
                    kind,
                    job,
                    "cannot be suspended, so it cannot wait in %s, which runs jobs on the hub. Use a queue that dispatches."
                            .formatted(queue)));
        }
        try {
            ObjectNode written = PodSetInjection.restore(kind, job);
            kind.validate(written);
            JobLimits.check(kind, written);
            JobSettings.validate(kind, written);
        } catch (InvalidInputException unreadable) {
            return Optional.of(deny(kind, job, "cannot be queued. " + unreadable.getMessage()));
        }
        return facts.forbidden()
                .map(component -> deny(
                        kind,
                        job,
                        "has a %s in %s, which you may not create in this namespace. Ask for that right, or remove it."
                                .formatted(component.kind(), component.field())));
    }

    private static String label(JsonNode job, String key) {
        return Json.text(job.at("/metadata/labels").path(key));
    }

    private static Verdict deny(JobKind kind, JsonNode job, String predicate) {
        ObjectKey key = ObjectKey.of(job);
        String name = key.name().isEmpty() ? Json.text(job.at("/metadata/generateName")) : key.name();
        return new Verdict.Deny(Text.oneLine(kind.type().kind() + " " + name + " " + predicate));
    }
}
