package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.fields.FieldCheck;
import fairlead.agent.core.fields.FieldSupport;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The making of an attempt's copy, which must happen only once, whatever answers are lost. */
public final class CopyCreation {
    /** Creates without a clear answer before the manager is told to try another cluster. */
    private static final int MAX_UNANSWERED = 3;

    /** How long a create waits for the copy of an earlier job of the same name to be removed. */
    private static final Duration NAME_PATIENCE = Duration.ofSeconds(30);

    private final CopyTracker copy;
    private final Duration requestTimeout;
    private final FieldSupport fields;

    private @Nullable ObjectNode job;
    private @Nullable FieldCheck check;
    private @Nullable String flaw;
    private @Nullable String rejection;
    private @Nullable Instant doubtUntil;
    private @Nullable Instant nameTakenSince;
    private boolean mayHaveLeftPods;
    private boolean hasHadPods;
    private int unanswered;

    CopyCreation(CopyTracker copy, Duration requestTimeout, FieldSupport fields) {
        this.copy = copy;
        this.requestTimeout = requestTimeout;
        this.fields = fields;
    }

    void begin(JobKind kind, ObjectNode stamped) {
        check = new FieldCheck(fields, kind, stamped);
        job = stamped;
    }

    void cancel() {
        job = null;
    }

    void reject(String why) {
        job = null;
        rejection = why;
    }

    /** A copy exists, or did. */
    void landed() {
        job = null;
        check = null;
        rejection = null;
    }

    /** The job that is still to be created. */
    Optional<ObjectNode> pending() {
        return Optional.ofNullable(job);
    }

    Optional<String> rejection() {
        return Optional.ofNullable(rejection);
    }

    /** Why the copy that the worker made must not run. */
    Optional<String> flaw() {
        return Optional.ofNullable(flaw);
    }

    /** Until then a create that got no clear answer may still land. */
    Optional<Instant> doubtUntil() {
        return Optional.ofNullable(doubtUntil);
    }

    void doubtSettled() {
        doubtUntil = null;
    }

    /** Proof that a create has landed, although its answer may still be on its way. */
    void podSeen() {
        hasHadPods = true;
    }

    Optional<Exchange> next(Instant now) {
        ObjectNode sent = job;
        FieldCheck fieldCheck = check;
        if (sent == null || fieldCheck == null) {
            return Optional.empty();
        }
        // A copy may have landed unanswered and been deleted unseen. Then only its pods tell, and are listed first.
        if (mayHaveLeftPods) {
            return Optional.of(new Exchange(copy.listPods(), (reply, at) -> podsListed(reply)));
        }
        FieldCheck.Verdict verdict = fieldCheck.next(sent, now);
        if (verdict instanceof FieldCheck.Verdict.Open open) {
            return open.dryRun();
        }
        if (verdict instanceof FieldCheck.Verdict.Failed failed) {
            reject(failed.why());
            return Optional.empty();
        }
        // Otherwise the worker would prune the fields that it does not know, and run the rest.
        Request create = Request.create(copy.kind().orElseThrow().type(), sent).with("fieldValidation", "Strict");
        return Optional.of(new Exchange(create, (reply, at) -> created(sent, fieldCheck, reply, at)));
    }

    /** Another object has the copy's name. Returns whether that is final, as opposed to worth waiting out. */
    boolean nameTakenBy(Copy holder, String origin, Instant now) {
        // The hub job of such a copy is gone, since this one has its name, so the order to remove it is on its way.
        boolean isLeaving =
                Copies.attemptOf(holder.kind(), holder.meta(), origin).isPresent()
                        && holder.kind().outcome(holder.object()).isPresent();
        nameTakenSince = Objects.requireNonNullElse(nameTakenSince, now);
        if (isLeaving && now.isBefore(nameTakenSince.plus(NAME_PATIENCE))) {
            return false;
        }
        reject("it already has a %s named %s. Delete that one, or give this one another name."
                .formatted(holder.kind().type().kind(), copy.key()));
        return true;
    }

    private boolean podsListed(Reply reply) {
        if (reply instanceof Reply.Ok ok) {
            mayHaveLeftPods = false;
            if (job != null && (hasHadPods || !ok.body().path("items").isEmpty())) {
                landed();
            }
        }
        return reply instanceof Reply.Ok;
    }

    private boolean created(ObjectNode sent, FieldCheck fieldCheck, Reply reply, Instant now) {
        if (reply instanceof Reply.Ok ok) {
            flaw = fieldCheck.flawIn(ok.body()).orElse(null);
            // The webhook of an older release drops what was injected without a word.
            if (labelledPodSets(ok.body()) < labelledPodSets(sent)) {
                flaw = "its operator drops the fields that Fairlead injects through. Upgrade the operator there.";
            }
            return copy.learn(ok.body(), now);
        }
        if (reply.isConflict()) {
            copy.lookUpAt(now);
            return true;
        }
        if (reply instanceof Reply.Unknown) {
            doubtUntil = now.plus(requestTimeout);
            mayHaveLeftPods = true;
            unanswered++;
        }
        if (job != null && (isDenial(reply) || unanswered >= MAX_UNANSWERED)) {
            reject(
                    reply.error().contains("strict decoding error")
                            ? reply.error() + ". Upgrade that cluster or its operator, or do without the field."
                            : reply.error());
        }
        return isDenial(reply);
    }

    /** Whether the worker would say the same again. */
    public static boolean isDenial(Reply reply) {
        return reply instanceof Reply.Refused refused && refused.code() != 401 && refused.code() != 429;
    }

    private static int labelledPodSets(JsonNode job) {
        return job.path("spec").findValues(Names.WORKLOAD_UID_LABEL).size();
    }
}
