package fairlead.manager.core.workers;

import fairlead.api.Problem;
import java.util.regex.Pattern;

/** Why a worker is out of reach. Agents and stored conditions give the reason as text, which only this type reads. */
enum OutageCause {
    /** Credentials or rights are missing. The worker's jobs probably run on, so it is never taken for lost. */
    ACCESS_DENIED,
    /** A new agent is reading the worker, or waits for its predecessor's Lease to expire. */
    HANDOVER,
    /** The worker's name now leads to another cluster, which no outage on the hub's side can explain. */
    CLUSTER_CHANGED,
    OTHER;

    /** An agent that is refused in the middle of a session reports a lost Lease or watch, and quotes the 401 or 403. */
    private static final Pattern QUOTED_REFUSAL =
            Pattern.compile("\\b(unauthorized|forbidden|HTTP 40[13])\\b", Pattern.CASE_INSENSITIVE);

    static OutageCause of(Problem fault) {
        if (QUOTED_REFUSAL.matcher(fault.message()).find()) {
            return ACCESS_DENIED;
        }
        return switch (fault.reason()) {
            case "CredentialsRejected", "PermissionMissing", "BadKubeConfig" -> ACCESS_DENIED;
            case "Connecting", "LeaseNotHeld" -> HANDOVER;
            case "ClusterChanged" -> CLUSTER_CHANGED;
            default -> OTHER;
        };
    }
}
