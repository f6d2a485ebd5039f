package fairlead.manager.webhook;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.GoRoundTrip;
import fairlead.api.kinds.Injections;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lets a manifest be applied again without undoing what Fairlead has done to the job: taken it from the hub's
 * controller, injected into it and resumed it. What is left of the update goes to {@link JobRules}. Pure.
 */
final class ApplyRules {
    private static final String RUNS_ON = "The manifest said suspend: true before, so the job runs on."
            + " To stop it, set suspend with kubectl patch.";

    private ApplyRules() {}

    /** Notes on a new job what its manifest says. {@code written} is the job before Fairlead suspended it. */
    static Verdict onCreate(JobKind kind, ObjectNode written, String writer, Verdict verdict) {
        if (!(verdict instanceof Verdict.Allow allow) || !isQueued(allow.object())) {
            return verdict;
        }
        // A running job that is restored from a backup is not suspended, whatever its manifest says.
        boolean suspends = kind.isSuspended(written)
                || Boolean.parseBoolean(Meta.of(written).annotations().get(Names.MANIFEST_SUSPEND_ANNOTATION));
        boolean serverSide = AppliedManifest.isServerSide(writer, MissingNode.getInstance(), written);
        return new Verdict.Allow(
                annotated(allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, note(suspends, serverSide)),
                allow.warnings());
    }

    static Verdict onUpdate(JobKind kind, ObjectNode before, ObjectNode job, String writer, Facts facts) {
        if (!isQueued(before) || !isQueued(job)) {
            return JobRules.onUpdate(kind, before, job, facts);
        }
        Optional<AppliedManifest> manifest = AppliedManifest.behind(kind, writer, before, job);
        Map<String, String> marks = Meta.of(before).annotations();
        boolean held = marks.containsKey(Names.HELD_ANNOTATION);
        boolean resumed = marks.containsKey(Names.STARTED_ANNOTATION) && !kind.isSuspended(before);
        boolean suspends = kind.isSuspended(job)
                && manifest.filter(AppliedManifest::suspends).isPresent();
        boolean repeats = suspends && manifest.get().suspendedBefore();

        // The stored spec also has the defaults of the operator's webhook, which may be called after this one.
        boolean sameManifest =
                (held || resumed) && manifest.filter(AppliedManifest::sameSpec).isPresent();
        ObjectNode meant =
                sameManifest || lacksOnlyInjections(kind, before, job) ? withSpecOf(kind, before, job) : job.deepCopy();
        keepManagedBy(kind, before, meant);
        if (resumed && repeats) {
            copy(before, meant, kind.description().suspend());
        }

        Verdict verdict = JobRules.onUpdate(kind, before, meant, facts);
        if (!(verdict instanceof Verdict.Allow allow)) {
            return verdict;
        }
        Optional<String> note = manifest.isPresent()
                ? note(manifest.get().suspends(), manifest.get().serverSide())
                : Optional.ofNullable(marks.get(Names.MANIFEST_SUSPEND_ANNOTATION));
        ObjectNode result = annotated(allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, note);
        if (held && suspends && !repeats) {
            // It is suspended already. Without the mark, that counts as its owner's wish.
            result = annotated(result, Names.HELD_ANNOTATION, Optional.empty());
        }
        List<String> warnings = new ArrayList<>(allow.warnings());
        if (resumed && repeats && kind.outcome(before).isEmpty()) {
            warnings.add(RUNS_ON);
        }
        boolean clientSide = manifest.filter(applied -> !applied.serverSide()).isPresent();
        return new Verdict.Allow(clientSide ? unlessOnlyOwnersDiffer(before, result) : result, warnings);
    }

    /** A server-side apply leaves no copy of the manifest, so there a missing note means that nothing is known. */
    private static Optional<String> note(boolean suspends, boolean serverSide) {
        return suspends || serverSide ? Optional.of(Boolean.toString(suspends)) : Optional.empty();
    }

    /** An apply replaces most lists whole, and with them what was injected into their items. */
    private static boolean lacksOnlyInjections(JobKind kind, ObjectNode before, ObjectNode job) {
        Optional<String> injected =
                Optional.ofNullable(Meta.of(before).annotations().get(Names.INJECTED_ANNOTATION));
        if (injected.isEmpty() || GoRoundTrip.editedFields(kind, before, job).isEmpty()) {
            return false;
        }
        try {
            ObjectNode written = Injections.undo(kind, annotated(job, Names.INJECTED_ANNOTATION, injected));
            return GoRoundTrip.editedFields(kind, Injections.undo(kind, before), written)
                    .isEmpty();
        } catch (InvalidInputException unreadable) {
            // Then it has been edited, and JobRules says what is wrong.
            return false;
        }
    }

    /** The job with the stored spec, except for the fields that may change while it runs. */
    private static ObjectNode withSpecOf(JobKind kind, ObjectNode before, ObjectNode job) {
        ObjectNode result = job.deepCopy();
        copy(before, result, "/spec");
        Stream.concat(Stream.of(kind.description().suspend()), kind.description().hubOnly().stream())
                .filter(path -> !path.isEmpty())
                .forEach(path -> copy(job, result, path));
        return result;
    }

    /** The manifest may name the job's own controller, or none. Not every kind refuses that change by itself. */
    private static void keepManagedBy(JobKind kind, ObjectNode before, ObjectNode job) {
        if (kind.managedBy(before).equals(Names.MANAGED_BY)
                && List.of("", kind.description().ownController()).contains(kind.managedBy(job))) {
            copy(before, job, kind.description().managedBy());
        }
    }

    /** An update that was undone in full takes no fields either, so nothing is written. */
    private static ObjectNode unlessOnlyOwnersDiffer(ObjectNode before, ObjectNode job) {
        ObjectNode same = job.deepCopy();
        copy(before, same, FieldOwners.PATH);
        return same.equals(before) ? same : job;
    }

    private static void copy(JsonNode from, ObjectNode to, String path) {
        if (from.at(path).isMissingNode()) {
            Json.remove(to, JsonPointer.compile(path));
        } else {
            Json.put(to, JsonPointer.compile(path), from.at(path).deepCopy());
        }
    }

    private static ObjectNode annotated(ObjectNode job, String key, Optional<String> value) {
        ObjectNode result = job.deepCopy();
        if (value.isPresent()) {
            result.withObject("/metadata/annotations").put(key, value.get());
        } else if (result.at("/metadata/annotations") instanceof ObjectNode annotations) {
            annotations.remove(key);
        }
        return result;
    }

    private static boolean isQueued(JsonNode job) {
        return Meta.of(job).labels().containsKey(Names.QUEUE_LABEL);
    }
}
