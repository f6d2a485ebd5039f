package fairlead.manager.webhook.jobs;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.GoRoundTrip;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.validation.AdmissionGates;
import fairlead.api.kube.Meta;
import fairlead.manager.webhook.Verdict;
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
public final class ApplyRules {
    private static final String RUNS_ON =
            "The manifest is not known to have changed to suspend: true, so the job runs on."
                    + " To stop it, set suspend with kubectl patch.";

    private static final String STILL_QUEUED =
            "A job that waits is suspended anyway, so this one still starts once it is admitted."
                    + " To hold it, set its Workload's spec.active to false.";

    private ApplyRules() {}

    /** Notes on a new job what its manifest says. {@code written} is the job before Fairlead suspended it. */
    public static Verdict onCreate(JobKind kind, ObjectNode written, String writer, Verdict verdict) {
        if (!(verdict instanceof Verdict.Allow allow) || !isQueued(allow.object())) {
            return verdict;
        }
        // A running job that is restored from a backup is not suspended, whatever its manifest says.
        boolean suspends = kind.isSuspended(written)
                || Boolean.parseBoolean(Meta.of(written).annotations().get(Names.MANIFEST_SUSPEND_ANNOTATION));
        boolean leavesNoCopy = AppliedManifest.leavesNoCopy(writer, MissingNode.getInstance(), written);
        ObjectNode noted = annotated(allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, note(suspends, leavesNoCopy));
        String gates = Meta.of(written).annotations().get(AdmissionGates.ANNOTATION);
        if (gates != null) {
            noted.withObject("/metadata/annotations").put(Names.MANIFEST_GATES_ANNOTATION, gates);
        }
        return new Verdict.Allow(noted, allow.warnings());
    }

    public static Verdict onUpdate(JobKind kind, ObjectNode before, ObjectNode job, String writer, JobContext facts) {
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

        if (AppliedManifest.isWhole(writer, before, job)) {
            meant = withNotesOf(before, meant);
        }
        boolean serverSide = manifest.filter(AppliedManifest::serverSide).isPresent();
        Verdict verdict = serverSide && (held || (resumed && !kind.isSuspended(meant)))
                ? exceptForTheSpec(kind, before, meant, facts)
                : JobRules.onUpdate(kind, before, meant, facts);
        if (!(verdict instanceof Verdict.Allow allow)) {
            return verdict;
        }
        Optional<String> note = manifest.isPresent()
                ? note(manifest.get().suspends(), AppliedManifest.leavesNoCopy(writer, before, job))
                : Optional.ofNullable(marks.get(Names.MANIFEST_SUSPEND_ANNOTATION));
        ObjectNode result = annotated(allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, note);
        if (held && suspends && !repeats) {
            // It is suspended already. Without the mark, that counts as its owner's wish.
            result = annotated(result, Names.HELD_ANNOTATION, Optional.empty());
        }
        List<String> warnings = new ArrayList<>(allow.warnings());
        if (resumed && repeats && kind.outcome(before).isEmpty()) {
            warnings.add(RUNS_ON);
        } else if (suspends && !repeats && !marks.containsKey(Names.STARTED_ANNOTATION)) {
            warnings.add(STILL_QUEUED);
        }
        boolean clientSide = manifest.isPresent() && !serverSide;
        return new Verdict.Allow(clientSide ? unlessOnlyOwnersDiffer(before, result) : result, warnings);
    }

    /**
     * A later webhook may change the applied spec just as it did when the job was created, and then nothing is edited. So
     * the spec is left to the validating webhook, which sees the outcome.
     */
    private static Verdict exceptForTheSpec(JobKind kind, ObjectNode before, ObjectNode job, JobContext facts) {
        Verdict verdict = JobRules.onUpdate(kind, before, withSpecOf(kind, before, job), facts);
        if (!(verdict instanceof Verdict.Allow allow)) {
            return verdict;
        }
        ObjectNode result = allow.object().deepCopy();
        copy(job, result, "/spec");
        if (kind.canSuspend()) {
            copy(allow.object(), result, kind.description().suspend());
        }
        return new Verdict.Allow(PodSetInjection.reapply(kind, result), allow.warnings());
    }

    /** With the stored notes, and without the gates that have been lifted since the manifest was first applied. */
    private static ObjectNode withNotesOf(ObjectNode before, ObjectNode job) {
        Meta was = Meta.of(before);
        ObjectNode result = job;
        for (String key : JobRules.NOTES) {
            result =
                    annotated(result, key, Optional.ofNullable(was.annotations().get(key)));
        }
        if (!AdmissionGates.areRepeated(was, Meta.of(job))) {
            return result;
        }
        List<String> gates = new ArrayList<>(AdmissionGates.of(was));
        gates.retainAll(AdmissionGates.of(Meta.of(job)));
        return annotated(
                result,
                AdmissionGates.ANNOTATION,
                gates.isEmpty() ? Optional.empty() : Optional.of(String.join(",", gates)));
    }

    /** Where the job has no copy of its manifest, a missing note means that nothing is known. */
    private static Optional<String> note(boolean suspends, boolean leavesNoCopy) {
        return suspends || leavesNoCopy ? Optional.of(Boolean.toString(suspends)) : Optional.empty();
    }

    /** An apply replaces most lists whole, and with them what was injected into their items. */
    private static boolean lacksOnlyInjections(JobKind kind, ObjectNode before, ObjectNode job) {
        Optional<String> injected =
                Optional.ofNullable(Meta.of(before).annotations().get(Names.INJECTED_ANNOTATION));
        if (injected.isEmpty() || GoRoundTrip.editedFields(kind, before, job).isEmpty()) {
            return false;
        }
        try {
            ObjectNode written = PodSetInjection.restore(kind, annotated(job, Names.INJECTED_ANNOTATION, injected));
            return GoRoundTrip.editedFields(kind, PodSetInjection.restore(kind, before), written)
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
        copy(before, same, ManagedFields.PATH);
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
