package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.copy.ResultFinalizer;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.core.removal.LeftoverPods;
import fairlead.agent.core.removal.ProgressSaver;
import fairlead.agent.core.removal.Removal;
import fairlead.api.Attempt;
import fairlead.api.Backoff;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One attempt on this worker. It passes news and orders to its parts, and makes their requests one at a time. */
public final class AttemptReconciler {
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(10));

    /** A pod that ends by itself within this time after its job is not deleted, and so keeps its log. */
    private static final Duration LAST_PODS_PATIENCE = Duration.ofSeconds(5);

    private final Attempt attempt;
    private final String origin;
    private final AttemptPods pods = new AttemptPods();
    private final CopyTracker copy;
    private final CopyCreation creation;
    private final ResultFinalizer finalizer;
    private final ProgressRestorer seeding;
    private final ProgressSaver handover;
    private final Removal removal;
    /** Stops the pods that still run after the job has ended, such as an MPIJob's workers. */
    private final LeftoverPods lastPods;

    private boolean resultIsStored;
    private @Nullable Exchange inFlight;
    private int failures;
    private Instant retryAt = Instant.MIN;
    private String lastError = "";

    public AttemptReconciler(Attempt attempt, String namespace, WorkerContext worker) {
        this.attempt = attempt;
        this.origin = worker.origin();
        this.copy = new CopyTracker(attempt, origin, namespace, this::copySeen);
        this.creation = new CopyCreation(copy, worker.requestTimeout(), worker.fields());
        this.finalizer = new ResultFinalizer(copy, worker.mayPatch());
        this.seeding = new ProgressRestorer(copy);
        this.handover = new ProgressSaver(copy, pods);
        this.removal = new Removal(copy, pods, finalizer, worker.served());
        this.lastPods = new LeftoverPods(copy, pods, LAST_PODS_PATIENCE);
    }

    public void assign(JobKind kind, ObjectNode prepared) {
        copy.expect(kind, ObjectKey.of(prepared));
        ObjectNode stamped = Copies.withAttemptLabels(kind, prepared, origin, attempt);
        finalizer.addTo(kind.type(), stamped);
        creation.begin(kind, stamped);
    }

    public void release() {
        resultIsStored = copy.ended().isPresent();
    }

    public void startFrom(Progress progress) {
        seeding.startFrom(progress);
    }

    public void handOver(@Nullable Progress storedOnHub) {
        handover.order(storedOnHub);
    }

    public void reject(String why) {
        creation.reject(why);
    }

    public void remove(boolean keepResult) {
        removal.order(keepResult);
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
            removal.somethingSeen();
        }
    }

    public void podFailed(JsonNode pod) {
        pods.failed(pod);
    }

    public void podGone(ObjectKey key) {
        pods.remove(key);
    }

    private void copySeen(Copy latest) {
        pods.copyChanged(latest);
        creation.landed();
        handover.copySeen(latest);
        removal.somethingSeen();
    }

    /** The next request, which the caller must send and answer through {@link #replied}. */
    public Optional<Request> next(Instant now) {
        if (inFlight != null || now.isBefore(retryAt)) {
            return Optional.empty();
        }
        inFlight = decide(now).orElse(null);
        return Optional.ofNullable(inFlight).map(Exchange::request);
    }

    public void replied(Reply reply, Instant now) {
        Exchange answered = Objects.requireNonNull(inFlight);
        inFlight = null;
        boolean progressed = answered.handler().replied(reply, now);
        failures = progressed ? 0 : failures + 1;
        retryAt = progressed ? now : now.plus(RETRY.after(failures));
        lastError = progressed ? "" : reply.error();
    }

    /** A list of events, which the caller must send and answer through {@link #searched}. */
    public Optional<Request> nextSearch(Instant now) {
        return copy.running()
                .filter(running -> copy.ended().isEmpty() && !removal.isOrdered())
                .flatMap(running -> pods.nextSearch(running, now));
    }

    public void searched(Reply reply) {
        pods.searched(reply, copy.latest().orElse(null));
    }

    private Optional<Exchange> decide(Instant now) {
        if (isDue(copy.lookUpAt(), now) || isDue(creation.doubtUntil(), now)) {
            return copy.kind().map(kind -> new Exchange(Request.get(kind.type(), copy.key()), this::lookedUp));
        }
        // A create in doubt is waited out. Were it repeated, both could land, with someone's deletion in between.
        if (creation.doubtUntil().isPresent()) {
            return Optional.empty();
        }
        if (removal.isOrdered()) {
            return handover.isUnderWay() ? handover.next() : removal.next(now);
        }
        return creation.next(now)
                .or(() -> creation.flaw().isEmpty() ? seeding.next() : Optional.empty())
                .or(() -> finalizer.next(resultIsStored, now))
                .or(() -> resultIsStored ? lastPods.next(now) : Optional.empty());
    }

    private boolean lookedUp(Reply reply, Instant now) {
        if (!(reply instanceof Reply.Ok) && !reply.isNotFound()) {
            return false;
        }
        // Only a look-up that set out after the doubt ended settles it.
        if (copy.lookUpAt().isEmpty() && isDue(creation.doubtUntil(), now)) {
            creation.doubtSettled();
        }
        copy.lookedUp();
        if (reply instanceof Reply.Ok ok && copy.learn(ok.body(), now)) {
            return true;
        }
        if (copy.latest().isPresent()) {
            copy.deleted(copy.latest().get().meta().uid());
        } else if (creation.pending().isPresent() && reply instanceof Reply.Ok taken) {
            Copy holder = new Copy(copy.kind().orElseThrow(), Meta.of(taken.body()), taken.body());
            return creation.nameTakenBy(holder, origin, now);
        }
        return true;
    }

    public boolean isCreating() {
        return creation.pending().isPresent();
    }

    /** Whether time alone brings no request, as for the many finished copies that are only kept. */
    public boolean isAtRest() {
        return resultIsStored
                && failures == 0
                && pods.isEmpty()
                && !removal.isOrdered()
                && copy.lookUpAt().isEmpty()
                && creation.doubtUntil().isEmpty();
    }

    public boolean isBeingRemoved() {
        return removal.isOrdered();
    }

    public boolean isGone() {
        return inFlight == null && creation.doubtUntil().isEmpty() && !handover.isUnderWay() && removal.isComplete();
    }

    public Set<String> deletedUids() {
        return copy.deletedUids();
    }

    public AttemptReport report() {
        AttemptReporter report =
                new AttemptReporter(attempt, copy, creation, seeding, handover, removal, pods, lastError);
        return isGone() ? report.gone() : report.present();
    }

    private static boolean isDue(Optional<Instant> time, Instant now) {
        return time.isPresent() && !now.isBefore(time.get());
    }
}
