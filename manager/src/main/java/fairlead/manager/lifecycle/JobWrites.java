package fairlead.manager.lifecycle;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import java.time.Instant;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The writes that Fairlead makes to a hub job. Its pod templates are never touched: only the copy's are. */
final class JobWrites {
    private JobWrites() {}

    /** No pod starts on the hub when the job is resumed: {@code managedBy} keeps its controller away. */
    static Step.Write resume(HubJob job, Attempt attempt, String cluster) {
        ObjectNode patch = suspension(job, false);
        patch.withObject("/metadata/annotations").put(Names.STARTED_ANNOTATION, attempt.id());
        Problem news =
                new Problem("Dispatched", "Dispatched to cluster %s (attempt %d)".formatted(cluster, attempt.number()));
        return Step.Write.of(Request.patch(job.kind().type(), job.meta(), patch))
                .telling(new Notice(job, false, news));
    }

    static Step.Write suspend(HubJob job) {
        ObjectNode patch = suspension(job, true);
        patch.withObject("/metadata/annotations").putNull(Names.STARTED_ANNOTATION);
        return Step.Write.of(Request.patch(job.kind().type(), job.meta(), patch));
    }

    static Optional<Step.Write> mirror(HubJob job, AttemptReport report, Instant now) {
        return status(job, job.kind().mirroredStatus(job.object(), report.status(), now));
    }

    static Optional<Step.Write> idle(HubJob job, Instant now) {
        return status(job, job.kind().idleStatus(job.object(), now));
    }

    private static Optional<Step.Write> status(HubJob job, ObjectNode wanted) {
        JsonNode stored = job.object().path("status");
        if (Json.canonical(stored).equals(Json.canonical(wanted))) {
            return Optional.empty();
        }
        return Optional.of(
                Step.Write.of(Request.patchStatus(job.kind().type(), job.meta(), Json.mergePatch(stored, wanted))));
    }

    private static ObjectNode suspension(HubJob job, boolean suspended) {
        ObjectNode patch = Json.object();
        Json.put(patch, job.kind().suspendPath(), suspended);
        return patch;
    }
}
