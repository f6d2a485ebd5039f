package fairlead.agent.core;

import fairlead.api.kube.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The making of an attempt's copy, which must happen only once, whatever answers are lost. */
final class Creation {
    /** Creates without a clear answer before the manager is told to try another cluster. */
    private static final int MAX_UNANSWERED = 3;

    /** How long a create waits for the copy of an earlier job of the same name to be removed. */
    private static final Duration NAME_PATIENCE = Duration.ofSeconds(30);

    private @Nullable ObjectNode job;
    private @Nullable String rejection;
    private @Nullable Instant doubtUntil;
    private @Nullable Instant nameTakenSince;
    private boolean mayHaveLeftPods;
    private boolean hasHadPods;
    private int unanswered;

    void begin(ObjectNode stamped) {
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
        rejection = null;
    }

    /** The job that is still to be created. */
    Optional<ObjectNode> pending() {
        return Optional.ofNullable(job);
    }

    Optional<String> rejection() {
        return Optional.ofNullable(rejection);
    }

    /** Until then a create that got no clear answer may still land. */
    @Nullable
    Instant doubtUntil() {
        return doubtUntil;
    }

    void doubtSettled() {
        doubtUntil = null;
    }

    /** A copy may have landed unanswered and been deleted unseen. Then only its pods tell, and are listed first. */
    boolean awaitsPodList() {
        return job != null && mayHaveLeftPods;
    }

    /** Proof that a create has landed, although its answer may still be on its way. */
    void podSeen() {
        hasHadPods = true;
    }

    void podsListed(boolean foundAny) {
        mayHaveLeftPods = false;
        if (foundAny || hasHadPods) {
            landed();
        }
    }

    /** Takes an answer that is neither a copy nor a conflict, and returns whether it is final. */
    boolean failed(Reply reply, Instant timesOutAt) {
        if (reply instanceof Reply.Unknown) {
            doubtUntil = timesOutAt;
            mayHaveLeftPods = true;
            unanswered++;
        }
        boolean denied = reply instanceof Reply.Refused refused && refused.code() != 401 && refused.code() != 429;
        if (job != null && (denied || unanswered >= MAX_UNANSWERED)) {
            reject(reply.error());
        }
        return denied;
    }

    /** Notes that the name is taken, and returns whether it is too early to give up on it. */
    boolean keepsWaitingForName(Instant now) {
        nameTakenSince = Objects.requireNonNullElse(nameTakenSince, now);
        return now.isBefore(nameTakenSince.plus(NAME_PATIENCE));
    }
}
