package fairlead.manager.lifecycle.rules;

import fairlead.api.kinds.progress.Progress;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import java.util.Optional;

/**
 * The progress of an attempt that is being stopped. The agent keeps the copy until it is told that the hub has stored this,
 * so the progress survives whichever of the two dies meanwhile.
 */
public record ReportedProgress(ReconcileInput situation, HubJob job) {
    /** The write that stores it. A write that the hub refuses as invalid is reported, and holds the stop up no longer. */
    public Optional<Step.Write> write() {
        return JobWrites.progress(job, reported()).filter(situation::isWorthwhile);
    }

    /** What to tell the agent that the hub has stored. */
    public Progress stored() {
        return write().isEmpty() ? reported() : Progress.NONE;
    }

    private Progress reported() {
        return situation.copy() instanceof CopyState.Reported reported
                ? job.kind().progressIn(reported.report().status())
                : Progress.NONE;
    }
}
