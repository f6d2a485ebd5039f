package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Starts a copy from the progress of earlier attempts. The copy is created suspended, its status is written, and then
 * it is resumed. The copy itself shows which step is next, and the manager repeats the progress to a restarted agent.
 */
final class ProgressRestorer {
    private final CopyTracker copy;

    private @Nullable Progress progressToRestore;
    private @Nullable String refusal;

    ProgressRestorer(CopyTracker copy) {
        this.copy = copy;
    }

    void startFrom(Progress progress) {
        progressToRestore = progress;
    }

    boolean isUnderWay() {
        return waitingCopy().isPresent();
    }

    /** Why the copy cannot be started here. */
    Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** A note for the report, on which the manager repeats its order with the progress. */
    Optional<String> whyWaiting() {
        return progressToRestore == null
                ? Optional.of("the copy waits for the job's progress from the hub.")
                : Optional.empty();
    }

    Optional<Exchange> next() {
        Progress progress = progressToRestore;
        if (progress == null || refusal != null) {
            return Optional.empty();
        }
        return waitingCopy()
                .map(waiting ->
                        waiting.progress().includes(progress) ? resume(waiting) : writeStatus(waiting, progress));
    }

    private Optional<Copy> waitingCopy() {
        return copy.latest()
                .filter(seen -> seen.meta().annotations().containsKey(Names.AWAITS_PROGRESS_ANNOTATION)
                        && seen.kind().isSuspended(seen.object())
                        && !seen.meta().deleting());
    }

    private Exchange writeStatus(Copy waiting, Progress progress) {
        ObjectNode patch = Json.mergePatch(waiting.status(), waiting.kind().statusWith(waiting.object(), progress));
        return new Exchange(Request.patchStatus(waiting.kind().type(), waiting.meta(), patch), (reply, now) -> {
            boolean answered = patched(waiting, reply, now);
            Progress stored = waitingCopy().map(Copy::progress).orElse(progress);
            if (reply instanceof Reply.Ok && !stored.includes(progress)) {
                refusal = "its API server drops part of the job's progress from the status. Upgrade Kubernetes there.";
            }
            return answered;
        });
    }

    /** The same write removes the annotation, so that a later suspension is not mistaken for this wait. */
    private Exchange resume(Copy waiting) {
        ObjectNode patch = Json.object();
        waiting.kind().setSuspended(patch, false);
        patch.withObject("/metadata/annotations").putNull(Names.AWAITS_PROGRESS_ANNOTATION);
        return new Exchange(waiting.patch(patch), (reply, now) -> patched(waiting, reply, now));
    }

    private boolean patched(Copy version, Reply reply, Instant now) {
        if (reply.forbidsChange()) {
            refusal = "the copy cannot continue from the job's progress: " + reply.error();
            return true;
        }
        return copy.changed(version, reply, now);
    }
}
