package fairlead.manager.core.workers;

import fairlead.api.Problem;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Recognises the faults that are about credentials or rights. Such a fault does not suggest that the worker is dead or
 * that its jobs have stopped, so it must never lead to the worker being taken for lost.
 */
public final class AccessDenials {
    /** The condition of a WorkerCluster through which a denial outlasts the manager that saw it. */
    public static final String CONDITION = "AccessDenied";

    private static final Set<String> REASONS = Set.of("CredentialsRejected", "PermissionMissing", "BadKubeConfig");

    /** An agent that is refused in the middle of a session reports a lost Lease or watch, and quotes the 401 or 403. */
    private static final Pattern QUOTED_REFUSAL =
            Pattern.compile("\\b(unauthorized|forbidden|HTTP 40[13])\\b", Pattern.CASE_INSENSITIVE);

    private AccessDenials() {}

    static boolean isDenial(Problem fault) {
        return REASONS.contains(fault.reason())
                || QUOTED_REFUSAL.matcher(fault.message()).find();
    }
}
