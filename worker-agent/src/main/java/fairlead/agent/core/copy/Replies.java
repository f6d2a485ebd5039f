package fairlead.agent.core.copy;

import fairlead.api.kube.Reply;

/** Classifies an API server's replies by what the agent should do next. */
public final class Replies {
    private Replies() {}

    /** Whether the same request may succeed later: it got no clear answer, was throttled, or met expired credentials. */
    public static boolean isTransient(Reply reply) {
        return reply instanceof Reply.Unknown
                || (reply instanceof Reply.Refused refused && (refused.code() == 401 || refused.code() == 429));
    }

    /** Whether the worker refused the request, and would refuse it again. */
    public static boolean isDenial(Reply reply) {
        return reply instanceof Reply.Refused && !isTransient(reply);
    }

    /** Whether a write was applied, or found its object changed or gone. */
    public static boolean isAppliedOrStale(Reply reply) {
        return reply instanceof Reply.Ok || reply.isNotFound() || reply.isConflict();
    }

    /** Whether the worker does not allow this change to an object, whatever version it is applied to. */
    public static boolean forbidsChange(Reply reply) {
        return isDenial(reply) && !isAppliedOrStale(reply);
    }
}
