package fairlead.manager.lifecycle.step;

import fairlead.api.Problem;
import fairlead.api.kube.Events;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.HubTypes;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A Kubernetes event on a job, or on its Workload once the job has been deleted. */
public record JobEvent(
        @Nullable HubJob job, ResourceType type, Meta object, boolean warning, Problem what, boolean isEviction) {
    public JobEvent(HubJob job, boolean warning, Problem what, boolean isEviction) {
        this(job, job.kind().type(), job.meta(), warning, what, isEviction);
    }

    public JobEvent(HubJob job, boolean warning, Problem what) {
        this(job, warning, what, false);
    }

    public static JobEvent warning(@Nullable HubJob job, HubWorkload workload, Problem what) {
        return job == null
                ? new JobEvent(null, HubTypes.WORKLOAD, workload.meta(), true, what, false)
                : new JobEvent(job, true, what);
    }

    public Request toRequest(Instant now) {
        return warning ? Events.warning(type, object, what, now) : Events.normal(type, object, what, now);
    }
}
