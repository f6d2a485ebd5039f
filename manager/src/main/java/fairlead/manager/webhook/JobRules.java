package fairlead.manager.webhook;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.Copies;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What happens to a queue-labelled job when anyone but the manager creates or changes it. Pure. */
final class JobRules {
    private static final Pattern QUEUE_NAME =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
    private static final Set<String> HONOURED =
            Set.of(Names.QUEUE_LABEL, Names.PRIORITY_CLASS_LABEL, Names.STARTED_ANNOTATION);

    private JobRules() {}

    static Verdict onCreate(JobKind kind, ObjectNode job) {
        String manager = kind.managedBy(job);
        if (!Set.of("", Names.MANAGED_BY).contains(manager) && !manager.equals(kind.ownController())) {
            return deny(
                    kind,
                    job,
                    "is managed by %s, so Fairlead cannot dispatch it. Remove managedBy, or the label %s."
                            .formatted(manager, Names.QUEUE_LABEL));
        }
        ObjectNode held = queued(kind, job);
        // Also when its queue does not exist yet: the field cannot be added later.
        Json.put(held, kind.managedByPath(), Names.MANAGED_BY);
        return invalid(kind, job).orElseGet(() -> new Verdict.Allow(held, ignored(kind, job)));
    }

    static Verdict onUpdate(JobKind kind, ObjectNode before, ObjectNode job) {
        Meta was = Meta.of(before);
        Meta is = Meta.of(job);
        if (kind.outcome(before).isPresent() || was.deleting()) {
            return new Verdict.Allow(job, List.of());
        }
        boolean managed = kind.managedBy(before).equals(Names.MANAGED_BY);
        if (!is.labels().containsKey(Names.QUEUE_LABEL)) {
            return managed
                    ? deny(
                            kind,
                            job,
                            "cannot leave its queue: nothing else would run it. Keep the label %s, or delete it."
                                    .formatted(Names.QUEUE_LABEL))
                    : new Verdict.Allow(job, List.of());
        }
        if (!managed && !was.labels().containsKey(Names.QUEUE_LABEL)) {
            return deny(
                    kind,
                    job,
                    "cannot join a queue, because managedBy cannot be added. Create it again with the label.");
        }
        Optional<Verdict> invalid = invalid(kind, job);
        if (invalid.isPresent()) {
            return invalid.get();
        }

        List<String> warnings = new ArrayList<>(ignored(kind, job));
        warnings.removeAll(ignored(kind, before));
        String started = was.annotations().get(Names.STARTED_ANNOTATION);
        if (!kind.isSuspended(job) && (kind.isSuspended(before) || started == null)) {
            warnings.add("The job is queued; it stays suspended until Fairlead admits it.");
            return new Verdict.Allow(queued(kind, job), warnings);
        }
        if (!kind.isSuspended(job)) {
            List<String> edits = edits(kind, before, job);
            if (!edits.isEmpty()) {
                return deny(
                        kind,
                        job,
                        ("runs on a worker, where a change of %s cannot be applied."
                                        + " Suspend it, change it and resume it; it then starts over.")
                                .formatted(String.join(", ", edits)));
            }
            if (!was.labels().equals(is.labels())) {
                warnings.add("The copy on the worker keeps the labels that it was created with.");
            }
        }
        return new Verdict.Allow(withStarted(job, started), warnings);
    }

    private static ObjectNode queued(JobKind kind, ObjectNode job) {
        ObjectNode queued = withStarted(job, null);
        Json.put(queued, kind.suspendPath(), true);
        return queued;
    }

    /** The annotation is the manager's record. A manifest that lacks it, or was cloned with it, changes nothing. */
    private static ObjectNode withStarted(ObjectNode job, @Nullable String attempt) {
        ObjectNode result = job.deepCopy();
        if (attempt != null) {
            result.withObject("/metadata/annotations").put(Names.STARTED_ANNOTATION, attempt);
        } else if (result.at("/metadata/annotations") instanceof ObjectNode annotations) {
            annotations.remove(Names.STARTED_ANNOTATION);
        }
        return result;
    }

    private static List<String> edits(JobKind kind, ObjectNode before, ObjectNode after) {
        ObjectNode patch = Json.mergePatch(
                Json.canonical(Copies.portableSpec(kind, before)), Json.canonical(Copies.portableSpec(kind, after)));
        return Stream.concat(
                        patch.propertyNames().stream().map(field -> "spec." + field),
                        Stream.of(Names.QUEUE_LABEL, Names.PRIORITY_CLASS_LABEL)
                                .filter(label -> !label(before, label).equals(label(after, label)))
                                .map(label -> "the label " + label))
                .toList();
    }

    private static Optional<Verdict> invalid(JobKind kind, ObjectNode job) {
        String queue = label(job, Names.QUEUE_LABEL);
        if (!QUEUE_NAME.matcher(queue).matches()) {
            return Optional.of(deny(
                    kind,
                    job,
                    "has \"%s\" as its label %s. Use the name of a LocalQueue in its namespace."
                            .formatted(queue, Names.QUEUE_LABEL)));
        }
        try {
            kind.podSets(job);
            return Optional.empty();
        } catch (InvalidInputException unreadable) {
            return Optional.of(deny(kind, job, "cannot be queued. " + unreadable.getMessage()));
        }
    }

    /** Settings of Kueue's or Fairlead's that have no effect, on the job and on its pod templates. */
    private static List<String> ignored(JobKind kind, ObjectNode job) {
        return Stream.concat(Stream.of(job), kind.templates(job).stream().map(template -> job.at(template.path())))
                .flatMap(object -> Stream.of(object.at("/metadata/labels"), object.at("/metadata/annotations")))
                .flatMap(settings -> settings.propertyNames().stream())
                .filter(key ->
                        (key.startsWith(Names.KUEUE_PREFIX) || key.startsWith(Names.PREFIX)) && !HONOURED.contains(key))
                .distinct()
                .map(key -> Text.oneLine("Fairlead does not act on " + key + "."))
                .toList();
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
