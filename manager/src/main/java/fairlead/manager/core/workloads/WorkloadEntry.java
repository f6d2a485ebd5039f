package fairlead.manager.core.workloads;

import fairlead.api.Attempt;
import fairlead.api.Backoff;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.FailingWrites;
import fairlead.manager.lifecycle.Lifecycle;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.EarlierRuns;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.input.UnreadyPods;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubPod;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One job and its Workload, with the little that is remembered between steps. All of it can be lost safely. */
public final class WorkloadEntry {
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(30));

    /** What the rest of the core knows about an entry. {@code isChild} says that its job is part of another. */
    public record Surroundings(
            boolean isChild,
            boolean kindIsWatched,
            CopyState sighting,
            EarlierRuns earlier,
            List<HubPod> hubPods,
            @Nullable PodHealth health,
            Map<String, String> failing) {}

    private record Preemption(Attempt attempt, Problem why) {}

    private record SentOrder(long inventory, Message message) {}

    private final ObjectKey key;
    private final long arrival;
    private final LatestVersion<HubJob> job = new LatestVersion<>(HubJob::meta);
    private final LatestVersion<HubWorkload> workload = new LatestVersion<>(HubWorkload::meta);
    private final AvoidedClusters avoided = new AvoidedClusters();
    private final WriteDebouncer debouncer = new WriteDebouncer();
    private final WriteFailures writeFailures = new WriteFailures();

    private @Nullable Placement placement;
    /** The version of the Workload that a dispatch was decided for, and is written against. */
    private String dispatchedAt = "";

    private @Nullable Preemption preemption;
    private boolean admissionInDoubt;

    private boolean isHeldBack;

    private Step.@Nullable Write inFlight;
    private Step.@Nullable Write unanswered;
    private @Nullable SentOrder sent;
    private @Nullable Request futile;
    private @Nullable Problem told;
    private @Nullable Instant inSightSince;
    private UnreadyPods unwell = UnreadyPods.NONE;
    private int failures;
    private Instant retryAt = Instant.MIN;
    private String failedAt = "";

    public WorkloadEntry(ObjectKey key, long arrival) {
        this.key = key;
        this.arrival = arrival;
    }

    public LatestVersion<HubJob> job() {
        return job;
    }

    public LatestVersion<HubWorkload> workload() {
        return workload;
    }

    boolean isEmpty() {
        return job.get() == null && workload.get() == null && inFlight == null;
    }

    /** The cluster that has, or may be about to get, a copy of its job. */
    public Optional<String> cluster() {
        if (placement instanceof Placement.Dispatch dispatch) {
            return Optional.of(dispatch.reservation().admission().cluster());
        }
        return Optional.ofNullable(workload.get())
                .filter(stored -> !stored.isReleased())
                .map(HubWorkload::admission)
                .map(Admission::cluster);
    }

    /** The quota that it holds, or may be about to. On the hub, pods hold it even after their job has ended. */
    Optional<Admission> admission() {
        if (placement instanceof Placement.Dispatch dispatch) {
            return Optional.of(dispatch.reservation().admission());
        }
        return Optional.ofNullable(workload.get())
                .filter(stored -> stored.cluster().isEmpty() ? !stored.isReleased() : !stored.isFinished())
                .map(HubWorkload::admission);
    }

    /** Takes the scheduler's answer, and returns whether it is news. */
    public boolean place(Placement answer) {
        HubWorkload stored = workload.get();
        if (answer instanceof Placement.Preempted preempted && stored != null) {
            preemption = new Preemption(stored.attempt(), preempted.why());
            return true;
        }
        boolean isNews = !answer.equals(placement);
        placement = answer;
        dispatchedAt = version();
        admissionInDoubt = false;
        return isNews;
    }

    /** Takes why it waits for quota, and returns whether that is news. New figures count only if they are wanted. */
    public boolean explain(Problem why, boolean figuresToo) {
        HubWorkload stored = workload.get();
        Placement before = placement;
        boolean isStored = stored != null
                && (figuresToo
                        ? stored.storedWait().equals(why)
                        : stored.storedWait().reason().equals(why.reason()));
        placement = isStored ? null : new Placement.Wait(why);
        return !Objects.equals(before, placement);
    }

    public boolean hasUnstoredReason() {
        HubWorkload stored = workload.get();
        return placement instanceof Placement.Wait wait
                && stored != null
                && !wait.why().equals(stored.storedWait());
    }

    public ReconcileInput situation(Surroundings around, ExpectedNodes forecast, QueueCatalog catalog, Instant now) {
        HubWorkload stored = workload.get();
        // The admission was written against one version. Once another is known it has landed or never can, so
        // a write that timed out keeps its reservation until exactly then.
        if (placement instanceof Placement.Dispatch && !dispatchedAt.equals(version())) {
            placement = null;
        }
        // A dispatch that was not sent yet can be taken back, if its queue has stopped since.
        if (placement instanceof Placement.Dispatch dispatch
                && inFlight == null
                && !admissionInDoubt
                && catalog.clusterQueue(dispatch.reservation().admission().clusterQueue())
                        .found()
                        .isEmpty()) {
            placement = null;
        }
        boolean holdsQuota = stored != null && (stored.admission() != null || placement instanceof Placement.Dispatch);
        if (preemption != null
                && (stored == null || !holdsQuota || !preemption.attempt().equals(stored.attempt()))) {
            preemption = null;
        }
        avoided.follow(job.get(), stored, now);
        boolean inSight = job.get() != null && !(around.sighting() instanceof CopyState.OutOfReach);
        inSightSince = inSight ? Objects.requireNonNullElse(inSightSince, now) : null;
        unwell = unwell.after(around.health(), now);
        return new ReconcileInput(
                key,
                around.isChild() ? null : job.get(),
                stored,
                around.kindIsWatched(),
                placement,
                preemption == null ? null : preemption.why(),
                around.sighting(),
                around.earlier(),
                Objects.requireNonNullElse(inSightSince, now),
                forecast,
                around.hubPods(),
                unwell,
                avoided.at(now),
                around.failing(),
                futile,
                arrival,
                catalog,
                now);
    }

    /** A workload whose admission cannot be stored sits out its backoff, so that others can use the quota. */
    public Claim claim(ReconcileInput situation) {
        boolean benched = writeFailures.isBenched(situation.now());
        Claim claim = writeFailures.anyLasts()
                ? FailingWrites.claimOnceStopped(situation).orElseGet(() -> Lifecycle.claim(situation))
                : Lifecycle.claim(situation);
        if (claim instanceof Claim.ChecksPassed cleared && benched) {
            claim = cleared.reservation();
        }
        if (claim instanceof Claim.Reserved holding && preemption != null) {
            return holding.leaving();
        }
        if (writeFailures.isRestrained(situation.now())) {
            claim = claim.evictingNobody();
        }
        return benched && claim instanceof Claim.Pending ? new Claim.None() : claim;
    }

    /** The step to take instead, if one of its writes keeps failing. */
    public Step inViewOfFailures(Step step, ReconcileInput situation) {

        return writeFailures
                .lastingIn(step, situation.now())
                .map(why -> FailingWrites.next(situation, step, why, admissionInDoubt))
                .orElse(step);
    }

    /** Whether an order is new to the agent, who forgets nothing until its next inventory. */
    public boolean isNews(Message order, long inventory) {
        SentOrder before = sent;
        sent = new SentOrder(inventory, order);
        return !sent.equals(before);
    }

    /** Whether a warning has not been given yet. */
    public boolean isNews(Problem warning) {
        boolean isNews = !warning.equals(told);
        told = warning;
        return isNews;
    }

    /** The write to make now, if it is due. Writes for one workload go one at a time. One that only says why it waits needs leave. */
    public Optional<Request> begin(Step step, Instant now, BooleanSupplier leave) {
        isHeldBack = false;
        boolean awaitsAdmission = placement instanceof Placement.Dispatch
                || admission().filter(held -> !held.awaitsChecks()).isEmpty();
        // A new write does not inherit the long backoff of one that is no longer wanted.
        if (writeFailures.keepOnly(step, awaitsAdmission)) {
            failures = 0;
        }
        Step.Write write = debouncer.due(step, now).orElse(null);
        boolean backingOff = now.isBefore(retryAt) && failedAt.equals(versions());
        if (write == null || inFlight != null || backingOff) {
            return Optional.empty();
        }
        HubWorkload stored = workload.get();
        isHeldBack = !write.delay().isZero() && stored != null && stored.admission() == null && !leave.getAsBoolean();
        if (isHeldBack) {
            return Optional.empty();
        }
        inFlight = write;

        failedAt = versions();
        job.writing();
        workload.writing();
        return Optional.of(write.request());
    }

    /** Takes in the answer to the write in flight, and returns what the job's owner should be told. */
    public Optional<JobEvent> finish(Reply reply, ReferencedObjects references, Instant now) {
        Step.Write write = Objects.requireNonNull(inFlight, "no write is in flight");
        inFlight = null;
        if (reply instanceof Reply.Unknown && write.notice() != null) {
            unanswered = write;
        }
        if (reply instanceof Reply.Ok ok && adopt(write.request(), ok.body(), references)) {
            unanswered = write.notice() == null ? unanswered : null;
            failures = 0;
            retryAt = Instant.MIN;
            debouncer.succeeded(write);
            writeFailures.succeeded(write.request());

            return Optional.ofNullable(write.notice());
        }
        debouncer.failed(write);
        if (reply instanceof Reply.Ok && write.request().verb() == Request.Verb.GET) {
            bench(now);
            return Optional.empty();
        }
        if (reply.isNotFound() && write.request().type().equals(HubTypes.WORKLOAD)) {
            workload.notFound();
        }
        if (reply instanceof Reply.Ok || (reply instanceof Reply.Refused invalid && invalid.code() == 422)) {
            futile = write.request();
        }
        boolean lasted = writeFailures.anyLasts();
        Optional<Problem> news = writeFailures.failed(write.request(), reply);
        // A failure that begins to last brings another step, which need not wait out this one's backoff.
        failures = lasted == writeFailures.anyLasts() ? failures : 0;
        // The same step would only fail again, so wait for the watch to bring news, or for the backoff.
        retryAt = now.plus(RETRY.after(++failures));
        admissionInDoubt |= reply instanceof Reply.Unknown;

        if (!admissionInDoubt
                && (WriteFailures.isRefusal(reply)
                        || writeFailures.lastingIn(write, now).isPresent())) {
            bench(now);
        }
        HubJob owner = job.get();
        return owner == null
                ? Optional.ofNullable(workload.get())
                        .flatMap(stored -> news.map(why -> JobEvent.warning(null, stored, why)))
                : news.map(why -> new JobEvent(owner, true, why));
    }

    /** Takes back a dispatch that is known not to be stored. */
    private void bench(Instant now) {
        if (placement instanceof Placement.Dispatch dispatch) {
            placement = writeFailures
                    .bench(dispatch.hasEvicted(), now)
                    .map(Placement.Wait::new)
                    .orElse(null);
        }
    }

    /** When time alone may next bring a step, by what is remembered here. */
    public Optional<Instant> alarm(CopyState sighting, Instant now) {
        boolean atAnyTime = writeFailures.isBenched(now)
                || writeFailures.isRestrained(now)
                || !avoided.isEmpty()
                || (sighting instanceof CopyState.Reported reported
                        && (reported.report().stalled() || reported.report().lacking()));
        if (atAnyTime) {
            return Optional.of(now);
        }
        return inFlight != null || isHeldBack ? Optional.empty() : debouncer.next();
    }

    /** What is yet to be told of a write that got no answer, once the watch shows that it has landed. */
    public Optional<JobEvent> lateNotice() {
        Step.Write write = unanswered;
        HubJob storedJob = job.get();
        HubWorkload stored = workload.get();
        if (write == null || inFlight != null || storedJob == null || stored == null) {
            return Optional.empty();
        }
        ObjectNode patch = write.request().body().deepCopy();
        patch.withObjectProperty("metadata").remove("resourceVersion");
        JsonNode object = write.request().type().equals(HubTypes.WORKLOAD)
                ? Json.object().set("status", stored.status())
                : storedJob.object();
        if (!Json.isPatched(object, patch)) {
            return Optional.empty();
        }
        unanswered = null;
        return Optional.ofNullable(write.notice());
    }

    /** Returns false if the answer does not show the new state, which then only the watch can. */
    private boolean adopt(Request request, ObjectNode answer, ReferencedObjects references) {
        String before = versions();
        HubJob current = job.get();
        if (!request.type().equals(HubTypes.WORKLOAD)) {
            if (current != null) {
                job.written(HubJob.parse(current.kind(), answer, references), false);
            }
        } else if (answer.has("spec")) {
            workload.written(HubWorkload.parse(answer), request.verb() == Request.Verb.CREATE);
        }
        return !before.equals(versions()) || !failedAt.equals(before);
    }

    private String version() {
        HubWorkload stored = workload.get();
        return stored == null ? "" : stored.meta().resourceVersion();
    }

    private String versions() {
        HubJob stored = job.get();
        return version() + "/" + (stored == null ? "" : stored.meta().resourceVersion());
    }
}
