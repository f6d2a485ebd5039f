package fairlead.manager.lifecycle.model;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport;
import java.time.Instant;
import java.util.Optional;

/** What the assigned worker says about a workload's current attempt. */
public sealed interface CopyState {

    /**
     * Nothing is known, because no agent reports on the copy.
     *
     * @param briefly whether the silence is still short enough to be a reconnect
     */
    record OutOfReach(Cause cause, Problem why, boolean briefly, Loss loss) implements CopyState {}

    enum Cause {
        DISCONNECTED,
        /** The agent is connected, but cannot watch this kind of job. The worker is never taken for lost for that. */
        KIND_NOT_WATCHED,
        /** The WorkerCluster has been deleted. */
        NOT_REGISTERED
    }

    /** How far the hub has gone in writing off a worker that is out of reach. */
    enum Loss {
        NONE,
        /** The worker has been away for longer than the timeout, and each job's policy decides. */
        TIMED_OUT,
        /** An operator has declared the worker gone. */
        GIVEN_UP
    }

    /** No worker is assigned, or its inventory has no trace of the attempt. An order may still be on its way there. */
    record Absent() implements CopyState {}

    /** {@code since} is when the report's phase, or whether the copy is stalled, last changed. */
    record Reported(AttemptReport report, Instant since) implements CopyState {}

    default Optional<AttemptReport> latestReport() {
        return this instanceof Reported reported ? Optional.of(reported.report()) : Optional.empty();
    }

    default boolean is(AttemptReport.Phase phase) {
        return in(phase).isPresent();
    }

    default Optional<AttemptReport> in(AttemptReport.Phase phase) {
        return latestReport().filter(report -> report.phase() == phase);
    }
}
