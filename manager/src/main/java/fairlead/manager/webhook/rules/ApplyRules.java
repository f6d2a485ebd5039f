package fairlead.manager.webhook.rules;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.GoRoundTrip;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kube.Meta;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lets a manifest be reapplied without undoing Fairlead's changes to the job: its managedBy, its injected pod set info,
 * its refunded retries and its resumption. The rest of the update is judged by {@link JobRules}.
 */
public final class ApplyRules {
    private static final String RUNS_ON =
            "The manifest is not known to have changed to suspend: true, so the job runs on."
                    + " To stop it, set suspend with kubectl patch.";

    private static final String STILL_QUEUED =
            "A job that waits is suspended anyway, so this one still starts once it is admitted."
                    + " To hold it, set its Workload's spec.active to false.";

    /** Whether the manifest behind an update says {@code suspend: true}. */
    private enum Suspends {
        NO,
        /** The previous manifest said so too, so this is no request to stop the job. */
        AGAIN,
        NEWLY
    }

    private ApplyRules() {}

    /** Records a new job's suspend and gates in annotations. {@code written} is the job as its author sent it. */
    public static Verdict onCreate(JobKind kind, ObjectNode written, String writer, Verdict verdict) {
        if (!(verdict instanceof Verdict.Allow allow) || !JobRules.hasQueueLabel(allow.object())) {
            return verdict;
        }
        // A running job that is restored from a backup is not suspended, whatever its manifest says.
        boolean suspends = kind.isSuspended(written)
                || Boolean.parseBoolean(Meta.annotation(written, Names.MANIFEST_SUSPEND_ANNOTATION));
        boolean omitsLastApplied = AppliedManifest.omitsLastApplied(writer, MissingNode.getInstance(), written);
        ObjectNode annotated = ManagerAnnotations.replace(
                allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, suspendAnnotation(suspends, omitsLastApplied));
        String gates = Meta.of(written).annotations().get(AdmissionGates.ANNOTATION);
        if (gates != null) {
            annotated.withObject("/metadata/annotations").put(Names.MANIFEST_GATES_ANNOTATION, gates);
        }
        return new Verdict.Allow(annotated, allow.warnings());
    }

    public static Verdict onUpdate(
            JobKind kind, ObjectNode before, ObjectNode update, String writer, JobContext context) {
        ObjectNode job = RefundedRetries.keptIn(update, before);
        if (!JobRules.hasQueueLabel(before) || !JobRules.hasQueueLabel(job)) {
            return JobRules.onUpdate(kind, before, job, context);
        }
        Optional<AppliedManifest> manifest = AppliedManifest.behind(kind, writer, before, job);
        Map<String, String> stored = Meta.of(before).annotations();
        boolean held = stored.containsKey(Names.HELD_ANNOTATION);
        boolean resumed = stored.containsKey(Names.STARTED_ANNOTATION) && !kind.isSuspended(before);
        Suspends suspends = manifest.filter(applied -> applied.suspends() && kind.isSuspended(job))
                .map(applied -> applied.suspendedBefore() ? Suspends.AGAIN : Suspends.NEWLY)
                .orElse(Suspends.NO);

        // 1. Work out the update that the author meant, by putting back what the manifest merely lacks.

        // The stored spec also has the defaults of the operator's webhook, which may be called after this one.
        boolean sameManifest =
                (held || resumed) && manifest.filter(AppliedManifest::sameSpec).isPresent();
        ObjectNode meant =
                sameManifest || lacksOnlyInjections(kind, before, job) ? withSpecOf(kind, before, job) : job.deepCopy();
        keepManagedBy(kind, before, meant);
        if (resumed && suspends == Suspends.AGAIN) {
            copy(before, meant, kind.description().suspend());
        }

        if (AppliedManifest.isWhole(writer, before, job)) {
            meant = withStoredAnnotations(before, meant);
        }

        // 2. Judge that update.
        boolean serverSide = manifest.filter(AppliedManifest::serverSide).isPresent();
        Verdict verdict = serverSide && (held || (resumed && !kind.isSuspended(meant)))
                ? exceptForTheSpec(kind, before, meant, context)
                : JobRules.onUpdate(kind, before, meant, context);
        if (!(verdict instanceof Verdict.Allow allow)) {
            return verdict;
        }

        // 3. Record what the manifest said, and warn if that does not have the effect that it seems to.
        Optional<String> suspendValue = manifest.isPresent()
                ? suspendAnnotation(manifest.get().suspends(), AppliedManifest.omitsLastApplied(writer, before, job))
                : Optional.ofNullable(stored.get(Names.MANIFEST_SUSPEND_ANNOTATION));
        ObjectNode result = ManagerAnnotations.replace(allow.object(), Names.MANIFEST_SUSPEND_ANNOTATION, suspendValue);
        if (held && suspends == Suspends.NEWLY) {
            // The job is suspended already. Without the held annotation, that counts as a suspension by its owner.
            result = ManagerAnnotations.replace(result, Names.HELD_ANNOTATION, Optional.empty());
        }
        List<String> warnings = new ArrayList<>(allow.warnings());
        if (resumed && suspends == Suspends.AGAIN && kind.outcome(before).isEmpty()) {
            warnings.add(RUNS_ON);
        } else if (suspends == Suspends.NEWLY && !stored.containsKey(Names.STARTED_ANNOTATION)) {
            warnings.add(STILL_QUEUED);
        }
        boolean clientSide = manifest.isPresent() && !serverSide;
        return new Verdict.Allow(clientSide ? unlessOnlyOwnersDiffer(before, result) : result, warnings);
    }

    /**
     * Judges everything but the spec. A later mutating webhook may default the applied spec as it did at creation,
     * which leaves no edit, so the spec is left to the validating webhook, which sees the final object.
     */
    private static Verdict exceptForTheSpec(JobKind kind, ObjectNode before, ObjectNode job, JobContext context) {
        return JobRules.onUpdate(kind, before, withSpecOf(kind, before, job), context)
                .andThen(allow -> {
                    ObjectNode result = allow.object().deepCopy();
                    copy(job, result, "/spec");
                    if (kind.canSuspend()) {
                        copy(allow.object(), result, kind.description().suspend());
                    }
                    return new Verdict.Allow(PodSetInjection.reapply(kind, result), allow.warnings());
                });
    }

    /** The job with Fairlead's stored annotations, and without the gates that were removed since the first apply. */
    private static ObjectNode withStoredAnnotations(ObjectNode before, ObjectNode job) {
        Meta was = Meta.of(before);
        ObjectNode result = ManagerAnnotations.replace(job, ManagerAnnotations.RESTORABLE, was.annotations());
        Meta is = Meta.of(job);
        if (!AdmissionGates.areRepeated(was, is)) {
            return result;
        }
        List<String> gates = new ArrayList<>(AdmissionGates.of(was));
        gates.retainAll(AdmissionGates.of(is));
        return ManagerAnnotations.replace(
                result,
                AdmissionGates.ANNOTATION,
                gates.isEmpty() ? Optional.empty() : Optional.of(String.join(",", gates)));
    }

    /** Without a last-applied manifest "false" is stored too, since an absent annotation then means unknown. */
    private static Optional<String> suspendAnnotation(boolean suspends, boolean omitsLastApplied) {
        return suspends || omitsLastApplied ? Optional.of(Boolean.toString(suspends)) : Optional.empty();
    }

    /** Whether the only edit is the loss of injected info, which happens because an apply replaces most lists whole. */
    private static boolean lacksOnlyInjections(JobKind kind, ObjectNode before, ObjectNode job) {
        Optional<String> injected =
                Optional.ofNullable(Meta.of(before).annotations().get(Names.INJECTED_ANNOTATION));
        if (injected.isEmpty() || GoRoundTrip.editedFields(kind, before, job).isEmpty()) {
            return false;
        }
        try {
            ObjectNode written =
                    PodSetInjection.restore(kind, ManagerAnnotations.replace(job, Names.INJECTED_ANNOTATION, injected));
            // A job that was started without a gate cannot be resized, although it is elastic as written.
            boolean keepsSize = kind.sizeFields(written).stream()
                    .allMatch(path -> before.at(path).equals(job.at(path)));
            return (keepsSize || kind.resizerOf(before).isPresent())
                    && GoRoundTrip.editedFields(kind, PodSetInjection.restore(kind, before), written)
                            .isEmpty();
        } catch (InvalidInputException unreadable) {
            // Treat it as an edit, so that JobRules reports what is wrong.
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
        kind.liveFields().forEach(path -> copy(job, result, path));
        kind.sizeFields(before).forEach(path -> copy(job, result, path));
        return result;
    }

    /** Keeps Fairlead's managedBy if the manifest names the kind's own controller or none, as some kinds allow. */
    private static void keepManagedBy(JobKind kind, ObjectNode before, ObjectNode job) {
        if (kind.managedBy(before).equals(Names.MANAGED_BY)
                && List.of("", kind.description().ownController()).contains(kind.managedBy(job))) {
            copy(before, job, kind.description().managedBy());
        }
    }

    /** If nothing but managedFields differs, restores those too, so that the API server writes nothing. */
    private static ObjectNode unlessOnlyOwnersDiffer(ObjectNode before, ObjectNode job) {
        ObjectNode same = job.deepCopy();
        copy(before, same, ManagedFields.PATH);
        return same.equals(before) ? same : job;
    }

    private static void copy(JsonNode from, ObjectNode to, String path) {
        Json.put(to, path, from.at(path));
    }
}
