package fairlead.agent.core.copy;

import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.time.Instant;

/** A request for an attempt, and what to do with its reply. */
public record Exchange(Request request, Handler handler) {
    public interface Handler {
        /** Returns whether the attempt made progress. If it did not, its next request waits for a backoff. */
        boolean replied(Reply reply, Instant now);
    }
}
