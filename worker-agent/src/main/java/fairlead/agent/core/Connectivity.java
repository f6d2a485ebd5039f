package fairlead.agent.core;

import fairlead.api.Problem;
import java.util.Optional;

/**
 * The state of everything that connects an {@link AgentSession} to the worker and the manager, at one moment.
 *
 * @param leaseTrouble why the agent may not write to the worker, if it may not
 * @param ownerLimits the watch of the ConfigMap that says what the worker's owner allows
 * @param linkCongested whether earlier messages to the manager are still waiting to leave
 */
public record Connectivity(
        Optional<Problem> missingPermissions,
        Optional<String> leaseTrouble,
        WatchStatus nodes,
        WatchStatus pods,
        WatchStatus namespaces,
        WatchStatus ownerLimits,
        boolean linkCongested) {

    /**
     * The state of one watch on the worker.
     *
     * @param listed whether the watch has delivered every object of its first list
     * @param trouble why the watch may be missing changes; a first list that is going well is no trouble
     * @param listing whether objects of a list are arriving
     */
    public record WatchStatus(boolean listed, boolean open, Optional<String> trouble, boolean listing) {
        public static final WatchStatus NOT_STARTED = new WatchStatus(false, false, Optional.empty());
        public static final WatchStatus OPEN = new WatchStatus(true, true, Optional.empty());

        public WatchStatus(boolean listed, boolean open, Optional<String> trouble) {
            this(listed, open, trouble, false);
        }
    }
}
