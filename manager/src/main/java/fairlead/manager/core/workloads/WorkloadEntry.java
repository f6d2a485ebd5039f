package fairlead.manager.core.workloads;

import fairlead.api.Digests;
import fairlead.api.Problem;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.ReconcileInput;
import fairlead.manager.lifecycle.elastic.GrowthAnswers;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.Observations;
import fairlead.manager.lifecycle.model.SchedulerAnswer;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.GrowthKeys;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One job and its Workload, with what the leader remembers between steps. All of that memory can be lost safely. */
public final class WorkloadEntry {

    /** Only a digest is kept, since an order may hold the whole job. */
    private record SentOrder(long inventory, String digest) {}

    record HeldEvent(Request event, Instant due) {}

    final ObjectKey key;
    final long arrival;
    final LatestVersion<HubJob> job = new LatestVersion<>(HubJob::meta);
    final LatestVersion<HubWorkload> workload = new LatestVersion<>(HubWorkload::meta);
    final WorkloadWriter writer;
    final MilestoneTracker milestones = new MilestoneTracker();

    // Where the cache has indexed this entry.
    Optional<String> indexedUid = Optional.empty();
    Optional<String> indexedWorker = Optional.empty();
    Optional<String> takenOverBy = Optional.empty();
    Instant alarm = Instant.MAX;

    /** Present if its last claim was a place in a queue. */
    OptionalInt queuedPriority = OptionalInt.empty();

    SchedulerAnswer answer = SchedulerAnswer.NONE;
    GrowthAnswers growth = GrowthAnswers.NONE;

    /** The pod sets for whose growth the scheduler has a claim. */
    Set<String> growing = Set.of();

    Observations observations = Observations.NONE;
    Optional<HeldEvent> heldEvent = Optional.empty();

    private @Nullable SentOrder lastOrder;
    private final Map<String, Problem> lastWarningByReason = new HashMap<>();

    WorkloadEntry(ObjectKey key, long arrival, JsonCompactor compactor) {
        this.writer = new WorkloadWriter(job, workload, compactor);
        this.key = key;
        this.arrival = arrival;
    }

    public @Nullable HubJob job() {
        return job.get();
    }

    public @Nullable HubWorkload workload() {
        return workload.get();
    }

    /** The worker that has a copy of the job, or may be about to get one. */
    public Optional<String> worker() {
        return assumedOrStored(stored -> !stored.isReleased()).flatMap(Admission::worker);
    }

    /** The quota that the workload holds, or may be about to. On the hub, pods hold it even after their job has ended. */
    Optional<Admission> admission() {
        return assumedOrStored(stored -> stored.worker().isPresent() ? !stored.isFinished() : !stored.isReleased());
    }

    /** Takes in the scheduler's decision, and returns whether it is new. */
    public boolean place(Placement decision) {
        boolean isNew = !decision.equals(answer.placement());
        answer = answer.after(decision, workload());
        return isNew;
    }

    /** Passes on the claims for growth, by pod set, and withdraws those that are no longer made. */
    void claimGrowth(Map<String, Claim> wanted, BiConsumer<ObjectKey, Claim> claims) {
        growing.stream()
                .filter(podSet -> !wanted.containsKey(podSet))
                .sorted()
                .forEach(podSet -> claims.accept(GrowthKeys.of(key, podSet), new Claim.None()));
        wanted.forEach((podSet, claim) -> claims.accept(GrowthKeys.of(key, podSet), claim));
        growing = Set.copyOf(wanted.keySet());
        growth = growth.map((podSet, known) ->
                growing.contains(podSet) || known.assumed().isPresent() ? known : SchedulerAnswer.NONE);
    }

    /** Whether a change of its admission is wanted, or is paused after failures. Those failures then still count. */
    boolean isResizing(Step step, ReconcileInput input) {
        return !growing.isEmpty()
                || input.isAdmissionPaused()
                || step.writes().stream()
                        .anyMatch(write ->
                                write.request().body().at("/status/admission").isObject());
    }

    /** As {@link #place}, for the growth of a pod set. */
    boolean placeGrowth(String podSet, Placement decision) {
        SchedulerAnswer before = growth.of(podSet);
        growth = growth.with(podSet, before.after(decision, workload()));
        return !decision.equals(before.placement());
    }

    /** As {@link #explain}, for the growth of a pod set. */
    public boolean explainGrowth(String podSet, Problem why, boolean figuresToo) {
        boolean isKnown = growth.of(podSet)
                .whyWaits()
                .filter(known -> !figuresToo && known.reason().equals(why.reason()))
                .isPresent();
        return !isKnown && placeGrowth(podSet, new Placement.Wait(why));
    }

    /**
     * Takes in why the workload waits, and returns whether that changes what is to be written.
     *
     * @param figuresToo whether a new message is worth a write when the stored reason is the same
     */
    public boolean explain(Problem why, boolean figuresToo) {
        HubWorkload stored = workload();
        Placement before = answer.placement();
        boolean isStored = stored != null
                && (figuresToo
                        ? stored.storedWait().equals(why)
                        : stored.storedWait().reason().equals(why.reason()));
        answer = answer.waiting(isStored ? Optional.empty() : Optional.of(why));
        return !Objects.equals(before, answer.placement());
    }

    public boolean hasUnstoredReason() {
        HubWorkload stored = workload();
        return stored != null
                && answer.whyWaits()
                        .filter(why -> !why.equals(stored.storedWait()))
                        .isPresent();
    }

    /** The request as one of this workload's steps, ranked by what depends on it. */
    Effect.Write toWrite(Request request) {
        return new Effect.Write(request, key, urgency(), objectBytes(request));
    }

    private int objectBytes(Request request) {
        HubJob job = job();
        HubWorkload stored = workload();
        if (!request.type().equals(HubTypes.WORKLOAD)) {
            return job != null && request.type().equals(job.kind().type()) ? Bulk.sizeOf(job.object()) : 0;
        }
        return stored == null
                ? Bulk.sizeOf(request.body())
                : stored.spec().podSets().stream()
                        .flatMap(podSet -> Stream.ofNullable(podSet.template()))
                        .mapToInt(Bulk::sizeOf)
                        .sum();
    }

    private Effect.Urgency urgency() {
        HubJob job = job();
        HubWorkload stored = workload();
        if (stored == null) {
            return Effect.Urgency.ARRIVAL;
        }
        if (admission().isPresent()) {
            return Effect.Urgency.QUOTA;
        }
        boolean isJobGone = job == null ? stored.isOurs() : job.meta().deleting();
        return stored.isFinished() || isJobGone ? Effect.Urgency.TIDYING : Effect.Urgency.WAITING;
    }

    /** Returns false if the order was sent since that inventory. An agent forgets no order until its next inventory. */
    boolean markSent(Message order, long inventory) {
        SentOrder before = lastOrder;
        lastOrder = new SentOrder(inventory, Digests.sha256(Wire.encode(order)));
        return !lastOrder.equals(before);
    }

    /** Returns false if the warning is the last that was given for its reason. Several reasons can apply at once. */
    boolean markWarned(Problem warning) {
        return !warning.equals(lastWarningByReason.put(warning.reason(), warning));
    }

    /** Takes in the reply to a write, and takes back an assumed admission that the hub has evidently not stored. */
    WorkloadWriter.Outcome replied(Reply reply, ReferencedObjects references, Instant now) {
        WorkloadWriter.Outcome outcome = writer.finish(reply, references, now);
        answer = reply instanceof Reply.Unknown ? answer.doubted() : answer;
        if (answer.placement() instanceof Placement.Dispatch dispatch
                && (outcome.provesNoneApplied() || (outcome.isFinal() && !answer.inDoubt()))) {
            answer = answer.waiting(writer.pauseAdmission(dispatch.hasEvicted(), now));
        }
        growth = growth.map((podSet, pending) -> {
            if (reply instanceof Reply.Unknown) {
                return pending.doubted();
            }
            boolean isRefused = pending.assumed().isPresent() && outcome.isFinal() && !pending.inDoubt();
            return isRefused ? pending.waiting(writer.pauseAdmission(false, now)) : pending;
        });
        return outcome;
    }

    private Optional<Admission> assumedOrStored(Predicate<HubWorkload> counts) {
        return answer.assumed()
                .or(() -> Optional.ofNullable(workload()).filter(counts).map(HubWorkload::admission));
    }
}
