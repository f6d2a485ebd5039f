package fairlead.manager.login;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.HubToken;
import java.time.Instant;

/** What the WorkerCluster says of a renewal. Each message follows the name of the Secret. */
final class RenewalResults {
    private static final String NOT_RENEWED = "TokenNotRenewed";
    private static final String JOIN_AGAIN = "Run \"fairlead join\" for this cluster again.";

    private RenewalResults() {}

    static Problem renewed(HubToken token) {
        return new Problem(HubToken.RENEWED, "The token was renewed, and lasts until %s.".formatted(end(token)));
    }

    /** {@code code} is the worker's HTTP status, or zero if it gave none. */
    static Problem notGranted(HubToken token, int code, String cause, Instant now) {
        if (code == 401) {
            String why = now.isBefore(token.expires())
                    ? "The worker rejects the token before its end, so it was revoked."
                    : "The token expired at %s, before a manager could renew it.".formatted(end(token));
            return new Problem(Login.REJECTED, why + " " + JOIN_AGAIN);
        }
        String remedy = code == 403
                ? "Grant it the roles of deploy/agent-rbac.yaml on the worker."
                : "Check that the manager can reach the worker's API server.";
        return notRenewed(token, "the worker gave no new one (%s). %s".formatted(cause, remedy));
    }

    static Problem notStored(HubToken stored, Reply reply) {
        String remedy = reply.isDenial() ? "Apply deploy/manager-rbac.yaml." : "Check the hub's API server.";
        return notRenewed(stored, "the new one cannot be stored (%s). %s".formatted(reply.error(), remedy));
    }

    static Problem badLifetime(HubToken stored) {
        return notRenewed(
                stored,
                "the annotation %s is not a number from %d to %d. Correct it."
                        .formatted(
                                Names.TOKEN_SECONDS_ANNOTATION,
                                HubToken.SHORTEST.toSeconds(),
                                HubToken.LONGEST.toSeconds()));
    }

    private static Problem notRenewed(HubToken token, String why) {
        return new Problem(NOT_RENEWED, "The token lasts until %s, and %s".formatted(end(token), why));
    }

    private static String end(HubToken token) {
        return Conditions.timestamp(token.expires());
    }
}
