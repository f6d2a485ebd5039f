package fairlead.manager.limits;

import java.time.Duration;

/** The bounds on how a new leader makes sure that its watches have caught up, each with its reason. */
public final class TakeoverLimits {
    /** A collection of this size is listed again, which is as quick as marking an object and costs no write. */
    public static final int MAX_OBJECTS_TO_RELIST = 100;

    /** The first object may have gone, or a policy may guard it. If so many refuse a mark, the rest will too. */
    public static final int MAX_OBJECTS_TO_MARK = 5;

    /** A healthy watch brings a mark within milliseconds. A silent one may have died with the last leader's node. */
    public static final Duration RECONNECT_FOR_MARK = Duration.ofSeconds(1);

    /** Outlasts a watch's longest backoff twice, and is still far less than the list of a long queue takes. */
    public static final Duration LIST_FOR_MARK = Duration.ofSeconds(15);

    private TakeoverLimits() {}
}
