package fairlead.manager.core.workloads;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.history.MilestoneTracker;
import fairlead.manager.lifecycle.input.Observations;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.input.SchedulerAnswer;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One job and its Workload, with what the leader remembers between steps. All of that memory can be lost safely. */
public final class WorkloadEntry {

    private record SentOrder(long inventory, Message message) {}

    final ObjectKey key;
    final long arrival;
    final HubObjects objects = new HubObjects();
    final WorkloadWriter writer = new WorkloadWriter(objects);
    final MilestoneTracker milestones = new MilestoneTracker();

    /** The Workload UID under which the cache has indexed this entry. */
    @Nullable
    String indexedUid;

    private SchedulerAnswer answer = SchedulerAnswer.NONE;
    private Observations observations = Observations.NONE;
    private @Nullable SentOrder lastOrder;
    private @Nullable Problem lastWarning;

    WorkloadEntry(ObjectKey key, long arrival) {
        this.key = key;
        this.arrival = arrival;
    }

    public @Nullable HubJob job() {
        return objects.job.get();
    }

    public @Nullable HubWorkload workload() {
        return objects.workload.get();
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

    SchedulerAnswer answer() {
        return answer;
    }

    Observations observations() {
        return observations;
    }

    /** Keeps the state that an input has brought up to date. */
    void remember(ReconcileInput input) {
        answer = input.answer();
        observations = input.observations();
    }

    /** Returns false if the order was sent since that inventory. An agent forgets no order until its next inventory. */
    boolean markSent(Message order, long inventory) {
        SentOrder before = lastOrder;
        lastOrder = new SentOrder(inventory, order);
        return !lastOrder.equals(before);
    }

    /** Returns false if this is the warning that was given last. */
    boolean markWarned(Problem warning) {
        Problem before = lastWarning;
        lastWarning = warning;
        return !warning.equals(before);
    }

    /** Takes back an assumed admission once a failed write shows that the hub has not stored it. */
    void writeFailed(WorkloadWriter.Failed failure, Instant now) {
        answer = failure.reply() instanceof Reply.Unknown ? answer.doubted() : answer;
        if (answer.placement() instanceof Placement.Dispatch dispatch
                && (failure.provesNoneApplied() || (failure.isFinal() && !answer.inDoubt()))) {
            answer = answer.waiting(writer.pauseAdmission(dispatch.hasEvicted(), now));
        }
    }

    private Optional<Admission> assumedOrStored(Predicate<HubWorkload> counts) {
        return answer.assumed()
                .or(() -> Optional.ofNullable(workload()).filter(counts).map(HubWorkload::admission));
    }
}
