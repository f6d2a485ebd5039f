package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kube.Events;
import fairlead.api.kube.Request;
import java.time.Instant;

/** A Kubernetes event on a job. */
public record Notice(HubJob job, boolean warning, Problem what, boolean isEviction) {
    public Notice(HubJob job, boolean warning, Problem what) {
        this(job, warning, what, false);
    }

    public Request toRequest(Instant now) {
        return Events.about(job.kind().type(), job.meta(), warning, what, now);
    }
}
