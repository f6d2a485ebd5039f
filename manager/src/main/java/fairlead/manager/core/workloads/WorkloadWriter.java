package fairlead.manager.core.workloads;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.lifecycle.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Makes one workload's writes: one at a time, each after its debounce, and with a backoff after a failure. */
final class WorkloadWriter {
    /**
     * What came of a write.
     *
     * @param event of a write that was applied
     * @param warning what to tell the job's owner about a failure
     * @param isFinal whether a retry is unlikely to help, because the write was refused or has failed for long
     * @param provesNoneApplied whether it was a read, which shows that none of the unanswered writes was applied
     */
    record Outcome(Optional<JobEvent> event, Optional<Problem> warning, boolean isFinal, boolean provesNoneApplied) {}

    private final LatestVersion<HubJob> job;
    private final LatestVersion<HubWorkload> workload;
    private final JsonCompactor compactor;
    private final WriteDebouncer debouncer = new WriteDebouncer();
    private final WriteFailures failures = new WriteFailures(Thresholds.WORKLOAD_WRITES_PER_REMINDER);

    private Step.@Nullable Write inFlight;

    /** A write that got no answer, and whose event is still due if the write turns out to have been applied. */
    private Step.@Nullable Write unanswered;

    private List<Optional<String>> versionsAtLastWrite = List.of();
    private @Nullable Request ineffective;
    private boolean awaitsPermit;
    private int retries;
    private int preemptionsInVain;
    private Instant retryAt = Instant.MIN;
    private Instant admissionPausedUntil = Instant.MIN;
    private Instant preemptionPausedUntil = Instant.MIN;

    WorkloadWriter(LatestVersion<HubJob> job, LatestVersion<HubWorkload> workload, JsonCompactor compactor) {
        this.compactor = compactor;
        this.job = job;
        this.workload = workload;
    }

    boolean isWriting() {
        return inFlight != null;
    }

    ReconcileInput.WriteTrouble trouble() {
        return new ReconcileInput.WriteTrouble(
                ineffective, failures.anyBlocksTheWorkload(), admissionPausedUntil, preemptionPausedUntil);
    }

    /** A lasting failure of one of the step's writes, or of the admission for which the job is paused. */
    Optional<Problem> lastingFailure(Step step, Instant now) {
        return failures.lastingIn(step)
                .or(() -> failures.lastingAdmission().filter(any -> now.isBefore(admissionPausedUntil)));
    }

    /** When the next wanted write is due. Empty while a reply or a permit is awaited, since either makes the entry due. */
    Optional<Instant> alarm() {
        return inFlight != null || awaitsPermit
                ? Optional.empty()
                : debouncer.next().map(due -> isBackingOff(due) ? retryAt : due);
    }

    /**
     * Starts the step's next write that is due, and returns its request.
     *
     * @param permit is asked before a delayed write for a Workload without quota, since very many Workloads can be pending
     */
    Optional<Request> begin(Step step, boolean awaitsAdmission, BooleanSupplier permit, Instant now) {
        awaitsPermit = false;
        // A new write does not inherit the long backoff of a write that is no longer wanted.
        if (failures.retainOnly(step, awaitsAdmission)) {
            retries = 0;
        }
        Step.Write write = debouncer.due(step, now).orElse(null);
        if (write == null || inFlight != null || isBackingOff(now)) {
            return Optional.empty();
        }
        HubWorkload stored = workload.get();
        awaitsPermit =
                !write.delay().isZero() && stored != null && stored.admission() == null && !permit.getAsBoolean();
        if (awaitsPermit) {
            return Optional.empty();
        }
        inFlight = write;
        versionsAtLastWrite = versions();
        job.writing();
        workload.writing();
        return Optional.of(write.request());
    }

    Outcome finish(Reply reply, ReferencedObjects references, Instant now) {
        Step.Write write = Objects.requireNonNull(inFlight, "no write is in flight");
        inFlight = null;
        takeVersion(write.request(), reply, references);
        if (reply instanceof Reply.Ok && !versions().equals(versionsAtLastWrite)) {
            unanswered = write.event() == null ? unanswered : null;
            retries = 0;
            retryAt = Instant.MIN;
            debouncer.succeeded(write);
            failures.succeeded(write.request());
            return new Outcome(Optional.ofNullable(write.event()), Optional.empty(), false, false);
        }
        debouncer.failed(write);
        return reply instanceof Reply.Ok && write.request().verb() == Request.Verb.GET
                ? new Outcome(Optional.empty(), Optional.empty(), true, true)
                : failed(write, reply, now);
    }

    /** Starts the pause after an admission that was not stored. Returns why, if admissions have failed for long. */
    Optional<Problem> pauseAdmission(boolean hasPreempted, Instant now) {
        if (hasPreempted) {
            preemptionPausedUntil = now.plus(Timeouts.PAUSE_AFTER_UNSTORED_PREEMPTION.after(++preemptionsInVain));
        }
        admissionPausedUntil = now.plus(Timeouts.PAUSE_AFTER_UNSTORED_ADMISSION.after(failures.ofAdmissions()));
        return failures.lastingAdmission();
    }

    /** Hands over the event of a write that got no answer, once the watch shows that the write was applied. */
    Optional<JobEvent> takeLateEvent() {
        Step.Write write = unanswered;
        if (write == null || inFlight != null || !isApplied(write.request())) {
            return Optional.empty();
        }
        unanswered = null;
        return Optional.ofNullable(write.event());
    }

    private Outcome failed(Step.Write write, Reply reply, Instant now) {
        if (reply instanceof Reply.Unknown && write.event() != null) {
            unanswered = write;
        }
        if (reply instanceof Reply.Ok || (reply instanceof Reply.Refused invalid && invalid.code() == 422)) {
            ineffective = write.request();
        }
        boolean lasted = failures.anyLasts();
        Optional<Problem> refusal = failures.newRefusal(write.request(), reply);
        Optional<Problem> lasting = failures.failed(write.request(), reply);
        // Once a failure lasts, the phase offers another write, which need not wait out this write's backoff.
        retries = lasted == failures.anyLasts() ? retries + 1 : 1;
        retryAt = now.plus(Timeouts.RETRY_WRITE.after(retries));
        boolean refused = WriteFailures.isRefusal(reply);
        boolean isFinal = refused || lastingFailure(write, now).isPresent();
        return new Outcome(Optional.empty(), refused ? refusal : lasting, isFinal, false);
    }

    private boolean isBackingOff(Instant time) {
        return time.isBefore(retryAt) && versions().equals(versionsAtLastWrite);
    }

    /** Takes in the version that the reply to a write shows, if it shows one. */
    private void takeVersion(Request request, Reply reply, ReferencedObjects references) {
        HubJob current = job.get();
        if (!request.type().equals(HubTypes.WORKLOAD)) {
            // The answer for a pod that is only part of the job has been taken in with the job's other pods.
            if (reply instanceof Reply.Ok ok
                    && current != null
                    && request.verb() != Request.Verb.DELETE
                    && !current.isGroup()
                    && request.type().equals(current.kind().type())) {
                job.written(ok.body(), answer -> nextVersion(current, answer, references), false);
            }
        } else if (reply instanceof Reply.Ok ok && ok.body().has("spec")) {
            workload.written(ok.body(), compactor::workload, request.verb() == Request.Verb.CREATE);
        } else if (reply.isNotFound()) {
            workload.notFound();
        }
    }

    private HubJob nextVersion(HubJob current, ObjectNode answer, ReferencedObjects references) {
        HubJob next = compactor.job(current.kind(), answer, references);
        return current.kind() instanceof ReplicatedKind ? next.withPods(current.pods()) : next;
    }

    /** Whether the job and its Workload have the values that a patch sets. */
    private boolean isApplied(Request patch) {
        HubJob storedJob = job.get();
        HubWorkload stored = workload.get();
        if (storedJob == null || stored == null) {
            return false;
        }
        ObjectNode values = patch.body().deepCopy();
        values.withObjectProperty("metadata").remove("resourceVersion");
        boolean ofWorkload = patch.type().equals(HubTypes.WORKLOAD);
        return Json.isPatched(ofWorkload ? Json.object().set("status", stored.status()) : storedJob.object(), values);
    }

    private List<Optional<String>> versions() {
        Optional<String> ofPods = Optional.ofNullable(job.get())
                .map(HubJob::pods)
                .filter(pods -> !pods.isEmpty())
                .map(pods ->
                        pods.stream().map(pod -> pod.meta().resourceVersion()).collect(Collectors.joining(",")));
        return List.of(job.version(), workload.version(), ofPods);
    }
}
