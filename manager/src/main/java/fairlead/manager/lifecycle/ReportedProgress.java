package fairlead.manager.lifecycle;

import fairlead.api.kinds.Progress;
import java.util.Optional;

/**
 * The progress of an attempt that is being stopped. The agent keeps the copy until it is told that the hub has stored this,
 * so the progress survives whichever of the two dies meanwhile.
 */
record ReportedProgress(Situation situation, HubJob job) {
    /** The write that stores it. A write that the hub refuses as invalid is reported, and holds the stop up no longer. */
    Optional<Step.Write> write() {
        return JobWrites.progress(job, reported()).filter(situation::isWorthwhile);
    }

    /** What to tell the agent that the hub has stored. */
    Progress stored() {
        return write().isEmpty() ? reported() : Progress.NONE;
    }

    private Progress reported() {
        return situation.sighting() instanceof Sighting.Reported reported
                ? job.kind().progressIn(reported.report().status())
                : Progress.NONE;
    }
}
