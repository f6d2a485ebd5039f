package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.Backoff;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.Copies;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One attempt on this worker: what is known of it, what the manager wants of it, and the next request to make. */
final class Run {
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(10));
    /** A copy that came and went during a gap in the watch raises no event, so it is looked up after this. */
    private static final Duration WATCH_PATIENCE = Duration.ofSeconds(30);

    private enum Order {
        NONE,
        REMOVE_UNLESS_ENDED,
        REMOVE
    }

    private final Attempt attempt;
    private final String origin;
    private final Creation creation = new Creation();
    private final RunPods pods = new RunPods();
    private final Set<String> deletedUids = new HashSet<>();

    private ObjectKey job;
    private Order order = Order.NONE;
    private @Nullable JobKind kind;

    private @Nullable Copy copy;
    private boolean watched;
    /** Outlives the copy, in case someone deletes that before the hub has stored it. */
    private @Nullable ObjectNode result;

    private @Nullable Instant lookUpAt;
    /** Whether the worker's CRD dropped what was injected, as one of an older release does without a word. */
    private boolean pruned;

    private boolean podsConfirmedGone;
    /** Whether the job has failed, and its pods have not been listed for the cause. */
    private boolean inquestIsOpen;

    private boolean inFlight;
    private int failures;
    private Instant retryAt = Instant.MIN;
    private String lastError = "";

    Run(Attempt attempt, String origin, String namespace) {
        this.attempt = attempt;
        this.origin = origin;
        this.job = new ObjectKey(namespace, "");
    }

    void assign(JobKind jobKind, ObjectNode prepared) {
        kind = jobKind;
        job = ObjectKey.of(prepared);
        creation.begin(Copies.stamp(jobKind, prepared, origin, attempt));
    }

    void reject(String why) {
        creation.reject(why);
    }

    void remove(boolean keepResult) {
        order = keepResult && order != Order.REMOVE ? Order.REMOVE_UNLESS_ENDED : Order.REMOVE;
        creation.cancel();
    }

    void copyStored(Copy seen) {
        if (observe(seen)) {
            watched = true;
            lookUpAt = null;
        }
    }

    void copyDeleted(String uid) {
        deletedUids.add(uid);
        if (copy != null && copy.meta().uid().equals(uid)) {
            copy = null;
        }
    }

    void podStored(PodFacts pod) {
        pods.put(pod);
        creation.podSeen();
        podsConfirmedGone = false;
    }

    void podFailed(JsonNode pod) {
        pods.failed(pod);
    }

    void podGone(ObjectKey key) {
        pods.remove(key);
    }

    /** Replies and the watch overtake each other, so only news counts. */
    private boolean observe(Copy seen) {
        if (deletedUids.contains(seen.meta().uid())) {
            return false;
        }
        if (copy == null || !seen.meta().isOlderThan(copy.meta())) {
            copy = seen;
            pods.copyChanged(seen);
        }
        kind = seen.kind();
        job = seen.meta().key();
        creation.landed();
        podsConfirmedGone = false;
        if (seen.hasResult()) {
            inquestIsOpen |= result == null
                    && !seen.kind().outcome(seen.object()).orElseThrow().succeeded();
            result = seen.status();
        }
        return true;
    }

    /** The next request, which the caller must send and answer through {@link #replied}. */
    Optional<Request> next(Instant now) {
        if (inFlight || now.isBefore(retryAt)) {
            return Optional.empty();
        }
        Optional<Request> request = decide(now);
        inFlight = request.isPresent();
        return request;
    }

    /** A list of events, which the caller must send and answer through {@link #searched}. */
    Optional<Request> nextSearch(Instant now) {
        return runningCopy()
                .filter(running -> result == null && !mustGo())
                .flatMap(running -> pods.nextSearch(running, now));
    }

    void searched(Reply reply) {
        pods.searched(reply, copy);
    }

    private Optional<Request> decide(Instant now) {
        if (kind != null && (isDue(lookUpAt, now) || isDue(creation.doubtUntil(), now))) {
            return Optional.of(Request.get(kind.type(), job));
        }
        // A create in doubt is waited out. Were it repeated, both could land, with someone's deletion in between.
        if (creation.doubtUntil() != null) {
            return Optional.empty();
        }
        if (creation.awaitsPodList()) {
            return Optional.of(listPods());
        }
        if (kind != null && creation.pending().isPresent()) {
            return Optional.of(Request.create(kind.type(), creation.pending().get()));
        }
        if (!mustGo()) {
            return Optional.empty();
        }
        // The watch of failed pods may lag behind, and the pods go with the copy.
        if (inquestIsOpen && pods.failure() == null) {
            return Optional.of(listPods());
        }
        if (copy != null) {
            return deletion(copy);
        }
        if (!pods.isEmpty()) {
            return pods.stream()
                    .filter(pod -> !pod.deleting() && !deletedUids.contains(pod.uid()))
                    .findFirst()
                    .map(pod -> Request.delete(ResourceType.POD, pod.key(), pod.uid()));
        }
        // The pod watch may lag behind, and another attempt starts on the strength of this answer.
        return isGone() ? Optional.empty() : Optional.of(listPods());
    }

    private Request listPods() {
        return Request.list(ResourceType.POD, job.namespace(), attempt.labels(origin));
    }

    /** A running copy is deleted only as last seen: if it has ended meanwhile, its result wins. */
    private Optional<Request> deletion(Copy target) {
        if (target.meta().deleting()) {
            return Optional.empty();
        }
        ResourceType type = target.kind().type();
        return Optional.of(
                result != null
                        ? Request.delete(type, job, target.meta().uid())
                        : Request.deleteUnchanged(type, target.meta()));
    }

    void replied(Request request, Reply reply, Instant now, Duration requestTimeout) {
        inFlight = false;
        boolean progressed = switch (request.verb()) {
            case CREATE -> created(request, reply, now, requestTimeout);
            case GET -> lookedUp(reply, now);
            case DELETE -> deleted(request, reply, now);
            case LIST -> listed(reply);
            case PATCH, PATCH_STATUS -> throw new IllegalArgumentException("a copy is never patched");
        };
        failures = progressed ? 0 : failures + 1;
        retryAt = progressed ? now : now.plus(RETRY.after(failures));
        lastError = progressed ? "" : reply.error();
    }

    private boolean created(Request request, Reply reply, Instant now, Duration requestTimeout) {
        if (reply instanceof Reply.Ok ok) {
            pruned = labelledPodSets(ok.body()) < labelledPodSets(request.body());
            return learn(ok.body(), now);
        }
        if (reply.isConflict()) {
            lookUpAt = now;
            return true;
        }
        return creation.failed(reply, now.plus(requestTimeout));
    }

    private boolean lookedUp(Reply reply, Instant now) {
        if (!(reply instanceof Reply.Ok) && !reply.isNotFound()) {
            return false;
        }
        // Only a look-up that set out after the doubt ended settles it.
        if (lookUpAt == null && isDue(creation.doubtUntil(), now)) {
            creation.doubtSettled();
        }
        lookUpAt = null;
        if (reply instanceof Reply.Ok ok && learn(ok.body(), now)) {
            return true;
        }
        if (copy != null) {
            copyDeleted(copy.meta().uid());
        } else if (creation.pending().isPresent() && kind != null && reply instanceof Reply.Ok taken) {
            if (awaitsName(new Copy(kind, Meta.of(taken.body()), taken.body()), now)) {
                return false;
            }
            reject("it already has a %s named %s. Delete that one, or give this one another name."
                    .formatted(kind.type().kind(), job));
        }
        return true;
    }

    /** The hub job of such a copy is gone, since this one has its name, so the order to remove it is on its way. */
    private boolean awaitsName(Copy holder, Instant now) {
        return Copies.attemptOf(holder.kind(), holder.meta(), origin).isPresent()
                && holder.kind().outcome(holder.object()).isPresent()
                && creation.keepsWaitingForName(now);
    }

    private boolean deleted(Request request, Reply reply, Instant now) {
        boolean answered = reply instanceof Reply.Ok || reply.isNotFound() || reply.isConflict();
        boolean unconditional = !request.body().path("preconditions").has("resourceVersion");
        if (answered && (unconditional || reply.isNotFound())) {
            copyDeleted(Json.text(request.body().at("/preconditions/uid")));
        } else if (answered && !(reply instanceof Reply.Ok ok && learn(ok.body(), now))) {
            lookUpAt = now;
        }
        return answered;
    }

    private boolean listed(Reply reply) {
        if (creation.awaitsPodList()) {
            if (reply instanceof Reply.Ok ok) {
                creation.podsListed(!ok.body().path("items").isEmpty());
            }
            return reply instanceof Reply.Ok;
        }
        if (inquestIsOpen) {
            // Asked once: the cause is not worth holding a removal up for.
            inquestIsOpen = false;
            if (reply instanceof Reply.Ok ok) {
                ok.body().path("items").forEach(pods::failed);
            }
            return true;
        }
        podsConfirmedGone = reply instanceof Reply.Ok ok
                && ok.body().path("items").valueStream().allMatch(PodFacts::isFinished);
        return podsConfirmedGone;
    }

    /** Takes in an object from a reply, if it is this attempt's copy. */
    private boolean learn(ObjectNode object, Instant now) {
        Meta meta = Meta.of(object);
        if (kind == null || !Copies.attemptOf(kind, meta, origin).equals(Optional.of(attempt))) {
            return false;
        }
        if (observe(new Copy(kind, meta, object)) && !watched) {
            lookUpAt = now.plus(WATCH_PATIENCE);
        }
        return true;
    }

    private boolean mustGo() {
        return order == Order.REMOVE || (order == Order.REMOVE_UNLESS_ENDED && result == null);
    }

    /** A job that ended by itself makes no more pods, so there the cache is proof enough. */
    boolean isGone() {
        return mustGo()
                && !inFlight
                && creation.doubtUntil() == null
                && copy == null
                && pods.isEmpty()
                && (podsConfirmedGone || result != null);
    }

    Set<String> deletedUids() {
        return deletedUids;
    }

    AttemptReport report() {
        if (isGone()) {
            return report(Phase.GONE, Json.object(), "");
        }
        if (result != null) {
            return report(Phase.ENDED, result, mustGo() ? remains() : "");
        }
        if (pruned && !mustGo()) {
            return report(
                    Phase.REJECTED,
                    Json.object(),
                    "its CRD drops the fields that Fairlead injects through. Upgrade the operator there.");
        }
        Optional<Copy> running = runningCopy();
        if (running.isPresent()) {
            return pods.running(attempt, running.get(), lastError);
        }
        if (creation.pending().isPresent()) {
            return report(Phase.CREATING, Json.object(), lastError);
        }
        return creation.rejection()
                .map(why -> report(Phase.REJECTED, Json.object(), why))
                .orElseGet(() -> report(Phase.INTERRUPTED, Json.object(), remains()));
    }

    private AttemptReport report(Phase phase, ObjectNode status, String note) {
        return new AttemptReport(
                attempt, job, phase, status, Map.of(), pods.bound(), false, false, note, pods.failure());
    }

    private Optional<Copy> runningCopy() {
        return Optional.ofNullable(copy)
                .filter(seen -> !seen.meta().deleting() && !seen.kind().isSuspended(seen.object()));
    }

    private String remains() {
        if (!lastError.isEmpty()) {
            return lastError;
        }
        if (!pods.isEmpty()) {
            return pods.lingering();
        }
        return copy == null || !copy.meta().deleting()
                ? ""
                : "the copy is held by finalizers: " + Text.few(copy.meta().finalizers(), ", ");
    }

    private static int labelledPodSets(JsonNode job) {
        return job.path("spec").findValues(Names.WORKLOAD_UID_LABEL).size();
    }

    private static boolean isDue(@Nullable Instant time, Instant now) {
        return time != null && !now.isBefore(time);
    }
}
