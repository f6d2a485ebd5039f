package fairlead.manager.lifecycle;

import fairlead.api.Digests;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/** A Kubernetes event on a job. */
public record Notice(HubJob job, boolean warning, Problem what) {
    private static final int MAX_NAME_PREFIX = 200;

    /** Named by its content, so that saying the same thing again adds nothing. */
    public Request toRequest(Instant now) {
        Meta meta = job.meta();
        String prefix = meta.name().length() <= MAX_NAME_PREFIX ? meta.name() : meta.uid();
        String id = Digests.sha256(meta.uid() + what).substring(0, 16);
        ObjectNode event = ResourceType.EVENT
                .newObject(new ObjectKey(meta.key().namespace(), prefix + "." + id))
                .put("type", warning ? "Warning" : "Normal")
                .put("reason", what.reason())
                .put("message", what.message())
                .put("count", 1)
                .put("firstTimestamp", Conditions.timestamp(now))
                .put("lastTimestamp", Conditions.timestamp(now));
        event.putObject("source").put("component", "fairlead");
        event.set(
                "involvedObject",
                job.kind().type().reference(meta).put("namespace", meta.key().namespace()));
        return Request.create(ResourceType.EVENT, event);
    }
}
