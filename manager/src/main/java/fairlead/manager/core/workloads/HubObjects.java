package fairlead.manager.core.workloads;

import fairlead.api.Json;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.HubTypes;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The newest known versions of one job and its Workload. */
final class HubObjects {
    final LatestVersion<HubJob> job = new LatestVersion<>(HubJob::meta);
    final LatestVersion<HubWorkload> workload = new LatestVersion<>(HubWorkload::meta);

    private List<Optional<String>> versionsAtLastWrite = List.of();

    void beginWrite() {
        versionsAtLastWrite = versions();
        job.writing();
        workload.writing();
    }

    boolean changedSinceLastWrite() {
        return !versions().equals(versionsAtLastWrite);
    }

    /** Takes in the version that the reply to a write shows, if it shows one. */
    void apply(Request request, Reply reply, ReferencedObjects references) {
        HubJob current = job.get();
        if (!request.type().equals(HubTypes.WORKLOAD)) {
            if (reply instanceof Reply.Ok ok && current != null) {
                job.written(HubJob.parse(current.kind(), ok.body(), references), false);
            }
        } else if (reply instanceof Reply.Ok ok && ok.body().has("spec")) {
            workload.written(HubWorkload.parse(ok.body()), request.verb() == Request.Verb.CREATE);
        } else if (reply.isNotFound()) {
            workload.notFound();
        }
    }

    /** Whether the objects have the values that a patch sets. */
    boolean show(Request patch) {
        HubJob storedJob = job.get();
        HubWorkload stored = workload.get();
        if (storedJob == null || stored == null) {
            return false;
        }
        ObjectNode values = patch.body().deepCopy();
        values.withObjectProperty("metadata").remove("resourceVersion");
        boolean ofWorkload = patch.type().equals(HubTypes.WORKLOAD);
        return Json.isPatched(ofWorkload ? Json.object().set("status", stored.status()) : storedJob.object(), values);
    }

    private List<Optional<String>> versions() {
        return List.of(job.version(), workload.version());
    }
}
