package fairlead.agent.core.attempt;

import fairlead.agent.core.attempt.AttemptState.CauseInDoubt;
import fairlead.agent.core.attempt.AttemptState.Creating;
import fairlead.agent.core.attempt.AttemptState.Ended;
import fairlead.agent.core.attempt.AttemptState.Gone;
import fairlead.agent.core.attempt.AttemptState.Interrupted;
import fairlead.agent.core.attempt.AttemptState.Rejected;
import fairlead.agent.core.attempt.AttemptState.Removing;
import fairlead.agent.core.attempt.AttemptState.RestoringProgress;
import fairlead.agent.core.attempt.AttemptState.ResultInDoubt;
import fairlead.agent.core.attempt.AttemptState.Retained;
import fairlead.agent.core.attempt.AttemptState.Running;
import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.copy.ResultFinalizer;
import fairlead.agent.core.follow.FollowedObjects;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Drives one attempt on the worker. It records events and orders, classifies the attempt as an {@link AttemptState}, and
 * derives from that state the report and the next request. At most one request is in flight.
 */
public sealed class AttemptReconciler permits MirroringReconciler {
    private final Attempt attempt;
    private final String origin;
    private final AttemptPods pods;
    private final CopyTracker copy;
    private final CopyCreation creation;
    private final ResultFinalizer finalizer;
    private final ProgressRestorer restorer;
    private final ProgressSaver saver;
    private final LiveEdits edits;
    private final CopyResizer resizer;
    private final ReplacementDelay replacements;
    private final Removal removal;
    private final CopyLookUp lookUp;
    private final FailureInquiry inquiry;
    private final FollowedObjects followed;
    private final ObjectsInUse objects;
    /** Stops the pods that still run after the job has ended, such as an MPIJob's workers. */
    private final LeftoverPods lastPods;

    private @Nullable Exchange inFlight;
    private int failures;
    private Instant retryAt = Instant.MIN;
    private String lastError = "";

    public AttemptReconciler(Attempt attempt, String namespace, WorkerContext worker) {
        this.attempt = attempt;
        this.origin = worker.origin();
        this.followed = worker.followed();
        this.objects = new ObjectsInUse(attempt, followed, worker.devices());
        this.pods = new AttemptPods(worker.roomTakenBy(), worker.nodes());
        this.copy = new CopyTracker(attempt, origin, namespace, this::copySeen);
        this.creation = new CopyCreation(copy, worker.requestTimeout(), worker.fields(), worker.onSuspended());
        this.lookUp = new CopyLookUp(copy, creation, origin);
        this.finalizer = new ResultFinalizer(copy, worker.mayPatch());
        this.restorer = new ProgressRestorer(copy);
        this.saver = new ProgressSaver(copy, pods);
        this.edits = new LiveEdits(copy);
        this.resizer = new CopyResizer(copy, pods);
        this.replacements = new ReplacementDelay(attempt, copy, pods, worker.mayPatch());
        this.removal = new Removal(copy, pods, finalizer, worker.served());
        this.inquiry = new FailureInquiry(copy, pods, worker.mayPatch());
        this.lastPods = new LeftoverPods(copy, pods, Timeouts.LAST_PODS_GRACE);
    }

    public void assign(JobKind kind, ObjectNode prepared) {
        copy.expect(kind, ObjectKey.of(prepared));
        ObjectNode stamped = Copies.withAttemptLabels(kind, prepared, origin, attempt);
        finalizer.addTo(kind.type(), stamped);
        objects.learnFrom(Meta.of(stamped));
        creation.begin(kind, stamped);
    }

    public void reject(String why) {
        creation.reject(why);
    }

    public void startFrom(Progress progress) {
        restorer.startFrom(progress);
    }

    /** A new edit does not wait out, or go on reporting, the refusal of an earlier one. */
    public void amend(ObjectNode fields) {
        retryAtOnce(edits.order(fields));
    }

    public final void obey(Message.Amend order) {
        amend(order.job());
        retryAtOnce(resizer.order(order.size()));
    }

    private void retryAtOnce(boolean isNewEdit) {
        if (isNewEdit && state() instanceof Running) {
            retryAt = Instant.MIN;
            lastError = "";
        }
    }

    public void release() {
        copy.result().markStoredOnHub();
    }

    /** {@code storedOnHub} is null if the hub does not want the copy's progress. */
    public void remove(boolean keepResult, @Nullable Progress storedOnHub) {
        removal.order(keepResult, storedOnHub != null);
        saver.order(storedOnHub);
        creation.cancel();
    }

    public void copyStored(Copy seen) {
        copy.watched(seen);
    }

    public void copyDeleted(String uid) {
        copy.deleted(uid);
    }

    public void podStored(PodInfo pod, boolean isNew) {
        pods.put(pod);
        creation.podSeen();
        if (isNew) {
            removal.restartProof();
        }
    }

    /** Takes in the pods that Kueue started, and that were seen before the attempt was known to be this hub's. */
    public void claimAmong(Collection<PodInfo> seen) {
        seen.stream().filter(pod -> attempt.equals(pod.attempt())).forEach(pod -> podStored(pod, true));
    }

    public void podFailed(JsonNode pod) {
        pods.failed(pod);
    }

    public void podGone(ObjectKey key) {
        pods.remove(key);
    }

    private void copySeen(Copy latest) {
        objects.learnFrom(latest.meta());
        if (latest.kind() instanceof ReplicatedKind) {
            objects.followRollout(latest.meta());
        }
        pods.copyChanged(latest);
        creation.landed();
        saver.copySeen(latest);
        inquiry.copySeen(latest);
        removal.restartProof();
    }

    AttemptPods pods() {
        return pods;
    }

    CopyTracker tracker() {
        return copy;
    }

    /** The running copy, with the status that the manager is told. */
    Copy asReported(Copy running) {
        return running;
    }

    private AttemptState state() {
        if (copy.result().isInDoubt()) {
            return new ResultInDoubt();
        }
        if (inquiry.isUnderWay()) {
            return new CauseInDoubt();
        }
        if (removal.isOrdered()) {
            boolean mayChange = inFlight != null || creation.inDoubtUntil().isPresent() || saver.isUnderWay();
            return !mayChange && removal.isComplete() ? new Gone() : new Removing(observedState());
        }
        if (!copy.result().hasEnded() && creation.defect().isPresent()) {
            return new Rejected(creation.defect().get());
        }
        if (restorer.isUnderWay()) {
            return restorer.refusal().<AttemptState>map(Rejected::new).orElseGet(RestoringProgress::new);
        }
        return observedState();
    }

    private AttemptState observedState() {
        return copy.result()
                .get()
                .<AttemptState>map(result -> copy.result().isStoredOnHub() ? new Retained(result) : new Ended(result))
                .or(() -> copy.running().map(Running::new))
                .or(() -> creation.rejection().map(Rejected::new))
                .orElseGet(() -> creation.isPending() || creation.awaitsReply() ? new Creating() : new Interrupted());
    }

    /** Says which followed objects the attempt uses: its own, for as long as it has a pod or may get one. */
    public void declareUses() {
        AttemptState state = state();
        boolean isOver =
                state instanceof Gone || (pods.isEmpty() && (state instanceof Ended || state instanceof Retained));
        objects.declare(isOver, !pods.isEmpty(), copy.key().namespace());
        objects.overdraft().ifPresent(creation::condemn);
    }

    /** The next request, which the caller must send and answer through {@link #replied}. */
    public Optional<Request> takeRequest(Instant now) {
        if (inFlight != null || now.isBefore(retryAt)) {
            return Optional.empty();
        }
        inFlight = nextExchange(now).orElse(null);
        return Optional.ofNullable(inFlight).map(Exchange::request);
    }

    public void replied(Reply reply, Instant now) {
        Exchange answered = Objects.requireNonNull(inFlight);
        inFlight = null;
        boolean progressed = answered.handler().replied(reply, now);
        failures = progressed ? 0 : failures + 1;
        retryAt = progressed ? now : now.plus(Timeouts.RETRY.after(failures));
        lastError = progressed ? "" : reply.error();
    }

    private Optional<Exchange> nextExchange(Instant now) {
        AttemptState state = state();
        if (state instanceof ResultInDoubt) {
            return Optional.of(copy.result().readEarlierVersion());
        }
        if (state instanceof CauseInDoubt) {
            return inquiry.next(now);
        }
        if (lookUp.isDue(now)) {
            return lookUp.next();
        }
        // An unanswered create is waited out. If it were repeated both could land, with someone's deletion in between.
        if (creation.inDoubtUntil().isPresent()) {
            return Optional.empty();
        }
        if (state instanceof Creating) {
            followed.refusal(attempt).filter(any -> creation.isPending()).ifPresent(creation::reject);
            return followed.isReady(attempt) ? creation.next(now) : Optional.empty();
        }
        if (state instanceof RestoringProgress) {
            return restorer.next().or(() -> finalizer.guard(now));
        }
        if (state instanceof Retained) {
            return copy.latest().flatMap(finalizer::removeFrom).or(() -> lastPods.next(now));
        }
        if (state instanceof Removing || state instanceof Gone) {
            return saver.isUnderWay() ? saver.next() : removal.next(now);
        }
        if (state instanceof Running running) {
            return finalizer
                    .guard(now)
                    .or(inquiry::note)
                    .or(() -> replacements.next(running.copy(), now))
                    .or(() -> resizer.next(running.copy()))
                    .or(() -> edits.next(running.copy()));
        }
        return state instanceof Ended ? inquiry.note() : finalizer.guard(now);
    }

    /** A list of events, which the caller must send and answer through {@link #eventsListed}. */
    public Optional<Request> takeEventList(Instant now) {
        return state() instanceof Running running ? pods.takeEventList(running.copy(), now) : Optional.empty();
    }

    public void eventsListed(Reply reply) {
        pods.eventsListed(reply, copy.latest().orElse(null));
    }

    /** Whether time alone can bring no request, as for the many finished copies that are only retained. */
    public boolean isIdle() {
        return state() instanceof Retained
                && failures == 0
                && pods.isEmpty()
                && copy.lookUpAt().isEmpty()
                && creation.inDoubtUntil().isEmpty();
    }

    /**
     * Whether {@link #takeRequest} can change the report without making a request. Another attempt's dry run may rule
     * this copy out, a removal may find that there are no child jobs to look for, and an inquiry may stop waiting.
     */
    public boolean mayChangeWithoutRequest() {
        return creation.isPending() || removal.isOrdered() || inquiry.isUnderWay();
    }

    public boolean isResultInDoubt() {
        return copy.result().isInDoubt() || inquiry.isUnderWay();
    }

    public Optional<String> copyUid() {
        return copy.latest().map(seen -> seen.meta().uid());
    }

    public Set<String> deletedUids() {
        return copy.deletedUids();
    }

    /** Empty while the result is in doubt, since the manager would act on either answer. */
    public Optional<AttemptReport> report() {
        AttemptState state = state();
        if (isResultInDoubt()) {
            return Optional.empty();
        }
        if (state instanceof Gone) {
            return Optional.of(report(Phase.GONE, Json.object(), ""));
        }
        String provenance = copy.result()
                .get()
                .or(() -> copy.latest().filter(seen -> !seen.meta().deleting()))
                .map(seen -> seen.meta().annotations().get(Names.PROVENANCE_ANNOTATION))
                .orElse("");
        boolean noPodCanCome = (removal.noPodCanCome() || saver.awaitsLastPods())
                && creation.inDoubtUntil().isEmpty();
        return Optional.of(reportOf(state instanceof Removing removing ? removing.observed() : state)
                .withProvenance(provenance)
                .withNodeFault(pods.lost().fault().orElse(null))
                .withLastPods(noPodCanCome ? pods.allTerminating() : Map.of()));
    }

    private AttemptReport reportOf(AttemptState state) {
        if (state instanceof Creating) {
            return report(Phase.CREATING, Json.object(), followed.fault(attempt).orElse(lastError));
        }
        if (state instanceof RestoringProgress) {
            return report(Phase.CREATING, Json.object(), restorer.whyWaiting().orElse(lastError));
        }
        if (state instanceof Rejected rejected) {
            return report(Phase.REJECTED, Json.object(), rejected.reason());
        }
        if (state instanceof Running running) {
            return pods.runningReport(
                            attempt,
                            asReported(running.copy()),
                            followed.fault(attempt).orElse(lastError))
                    .withSize(resizer.report(running.copy()).orElse(null));
        }
        if (state instanceof Ended ended) {
            return endedReport(ended.result());
        }
        if (state instanceof Retained retained) {
            return endedReport(retained.result());
        }
        return report(Phase.INTERRUPTED, saver.progress().toStatus(), whatIsLeft());
    }

    /** A finished copy that someone has deleted stays Terminating, so the note says what holds it. */
    private AttemptReport endedReport(Copy result) {
        boolean isLeaving = removal.isOrdered()
                || copy.latest().filter(seen -> seen.meta().deleting()).isPresent();
        return report(Phase.ENDED, result.status(), isLeaving ? whatIsLeft() : "");
    }

    private AttemptReport report(Phase phase, ObjectNode status, String note) {
        return new AttemptReport(
                attempt, copy.key(), phase, status, Map.of(), pods.bound(), false, false, note, pods.failure());
    }

    private String whatIsLeft() {
        if (!lastError.isEmpty()) {
            return lastError;
        }
        return saver.isUnderWay() ? saver.whyWaiting() : removal.whatIsLeft();
    }
}
