package fairlead.manager.lifecycle.input;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport;
import java.time.Instant;
import java.util.Optional;

/** What the assigned worker says about a workload's current attempt. */
public sealed interface CopyState {
    /** The reason for an agent that is there, but cannot see one kind of job. Its worker is never taken for lost. */
    String KIND_NOT_WATCHED = "KindNotWatched";

    /** The reason for a cluster whose WorkerCluster has been deleted. */
    String NOT_REGISTERED = "NotRegistered";

    /** Nothing can be said: no agent vouches for the worker now. {@code briefly} is for as long as a reconnect takes. */
    record OutOfReach(Problem why, boolean briefly, Loss loss) implements CopyState {}

    /** How far the hub has gone in writing off a worker that is out of reach. */
    enum Loss {
        NONE,
        /** It has been away for longer than the timeout, and each job's policy decides. */
        TIMED_OUT,
        /** An operator has said that it is gone. */
        GIVEN_UP
    }

    /** The worker's full inventory has no trace of the attempt. An order for it may still be on its way. */
    record Absent() implements CopyState {}

    /** {@code since} is when the report's phase, or its being stalled, last changed. */
    record Reported(AttemptReport report, Instant since) implements CopyState {}

    default Optional<AttemptReport> in(AttemptReport.Phase phase) {
        return this instanceof Reported reported && reported.report().phase() == phase
                ? Optional.of(reported.report())
                : Optional.empty();
    }
}
