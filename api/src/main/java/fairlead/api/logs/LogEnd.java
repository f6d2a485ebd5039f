package fairlead.api.logs;

import fairlead.api.Problem;
import java.util.stream.Stream;

/** Why a log, or one of its sources, ended early. On the wire it is the reason of a {@link Problem}. */
public enum LogEnd {
    NO_PODS("NoPods"),
    NOT_STARTED("NotStarted"),
    NO_SUCH_POD("NoSuchPod"),
    NO_SUCH_CONTAINER("NoSuchContainer"),
    /** Some containers' output is missing. */
    INCOMPLETE("Incomplete"),
    FORBIDDEN("LogsForbidden"),
    /** The job or all its pods have been deleted. */
    GONE("Gone"),
    /** One source's pod has been deleted. */
    POD_GONE("PodGone"),
    /** The job is in a hub-local queue, so no agent has its logs. */
    ON_HUB("RunsOnHub"),
    /** The stream from the kubelet failed. */
    BROKEN("Broken"),
    TOO_MANY_STREAMS("TooManyStreams"),
    /** Any other reason, such as one from a later release. */
    OTHER("Other");

    private final String reason;

    LogEnd(String reason) {
        this.reason = reason;
    }

    public static LogEnd of(Problem why) {
        return Stream.of(values()).filter(end -> end.is(why)).findFirst().orElse(OTHER);
    }

    public Problem problem(String message) {
        return new Problem(reason, message);
    }

    public boolean is(Problem why) {
        return reason.equals(why.reason());
    }
}
