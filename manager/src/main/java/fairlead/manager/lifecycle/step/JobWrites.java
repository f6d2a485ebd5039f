package fairlead.manager.lifecycle.step;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.progress.CarriedOver;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.LastAttempt;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The writes that Fairlead makes to a hub job. */
public final class JobWrites {
    private JobWrites() {}

    /**
     * Notes that the job's copy exists. The job is resumed only where {@code managedBy} keeps the hub's own
     * controller from running it too.
     */
    public static Step.Write dispatched(HubJob job, Attempt attempt, String cluster, String hub) {
        boolean held = job.kind().staysSuspendedOnHub();
        String text = "Dispatched to cluster %s (attempt %d)".formatted(cluster, attempt.number());
        return mark(job, held, attempt, held, new LastAttempt(hub, job.meta().uid(), cluster, attempt.id()))
                .withEvent(JobEvent.normal(job, new Problem("Dispatched", text)));
    }

    public static Step.Write startOnHub(HubJob job, Attempt attempt, String hub) {
        String text = "Started on the hub (attempt %d)".formatted(attempt.number());
        return mark(job, false, attempt, false, new LastAttempt(hub, job.meta().uid(), "", attempt.id()))
                .withEvent(JobEvent.normal(job, new Problem("Started", text)));
    }

    public static Step.Write suspend(HubJob job) {
        return mark(job, true, null, false, null);
    }

    /** Suspends a job that runs without admission. The note of its last attempt stays, since that may still run. */
    public static Step.Write suspendUnadmitted(HubJob job) {
        Problem why = new Problem("NotAdmitted", job + " was running without admission, and has been suspended.");
        Step.Write write =
                mark(job, true, null, false, LastAttempt.of(job.meta()).orElse(null));
        return job.isSuspended() ? write : write.withEvent(JobEvent.warning(job, why));
    }

    /** Notes on the job whether its Workload is deactivated, so that a restored job stays deactivated. */
    public static Optional<Step.Write> recordDeactivation(HubJob job, boolean active, String hub) {
        return annotate(job, Names.DEACTIVATED_ANNOTATION, active ? null : hub);
    }

    /** Empty if the job has that value already. Null removes the annotation. */
    public static Optional<Step.Write> annotate(HubJob job, String key, @Nullable String wanted) {
        if (Objects.equals(wanted, job.meta().annotations().get(key))) {
            return Optional.empty();
        }
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/annotations").put(key, wanted);
        return Optional.of(Step.Write.of(Request.patch(job.kind().type(), job.meta(), patch)));
    }

    /** The next write towards a suspended job with these pod templates. */
    public static Step.Write edit(HubJob job, ObjectNode wanted) {
        ResourceType type = job.kind().type();
        return Step.Write.of(job.kind()
                .statusPatchBeforeEdit(job.object())
                .map(patch -> Request.patchStatus(type, job.meta(), patch))
                .orElseGet(() -> Request.patch(type, job.meta(), Json.mergePatch(job.object(), wanted))));
    }

    public static Optional<Step.Write> mirror(HubJob job, AttemptReport report, Instant now) {
        return status(job, job.kind().mirroredStatus(job.object(), report.status(), now));
    }

    public static Optional<Step.Write> progress(HubJob job, Progress progress) {
        return status(job, job.kind().statusWith(job.object(), progress));
    }

    public static Optional<Step.Write> idle(HubJob job, Instant now) {
        return status(job, job.kind().idleStatus(job.object(), now));
    }

    private static Optional<Step.Write> status(HubJob job, ObjectNode wanted) {
        JsonNode stored = job.object().get("status") instanceof ObjectNode status ? status : Json.object();
        if (Json.canonical(stored).equals(Json.canonical(wanted))) {
            return Optional.empty();
        }
        // A CRD may refuse an empty status, as TrainJob's does, but every CRD accepts an object without a status.
        return Optional.of(Step.Write.of(Request.patchStatus(
                job.kind().type(),
                job.meta(),
                wanted.isEmpty() ? NullNode.getInstance() : Json.mergePatch(stored, wanted))));
    }

    private static Step.Write mark(
            HubJob job, boolean suspended, @Nullable Attempt started, boolean held, @Nullable LastAttempt last) {
        ObjectNode patch = Json.object();
        job.kind().setSuspended(patch, suspended);
        patch.withObject("/metadata/annotations")
                .put(Names.STARTED_ANNOTATION, started == null ? null : started.id())
                .put(Names.LAST_ATTEMPT_ANNOTATION, last == null ? null : last.toAnnotation())
                .put(
                        Names.CARRIED_OVER_ANNOTATION,
                        CarriedOver.annotation(job.kind().progress(job.object()))
                                .filter(carried -> started != null)
                                .orElse(null))
                .put(Names.HELD_ANNOTATION, held ? "true" : null);
        return Step.Write.of(Request.patch(job.kind().type(), job.meta(), patch));
    }
}
