package fairlead.manager.lifecycle.step;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.nodes.PodSetTopologyRequest;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.PodDefaults;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.QueueCatalog;
import java.util.Objects;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The writes that Fairlead makes to a Workload, its status aside. */
public final class WorkloadWrites {
    private static final String MAX_SECONDS = "maximumExecutionTimeSeconds";

    private WorkloadWrites() {}

    public static Step.Write create(ObjectKey key, HubJob job, QueueCatalog catalog, boolean active) {
        ObjectNode workload = describe(HubTypes.WORKLOAD.newObject(key), job);
        if (!active) {
            workload.withObjectProperty("spec").put("active", false);
        }
        ClassPriority.set(workload, job.priorityOrDefault(catalog));
        job.podDefaults(catalog)
                .toAnnotation()
                .ifPresent(text -> workload.withObject("/metadata/annotations").put(PodDefaults.ANNOTATION, text));
        ObjectNode metadata = workload.withObjectProperty("metadata");
        metadata.putObject("labels").put(Names.JOB_UID_LABEL, job.meta().uid());
        metadata.putArray("finalizers").add(Names.FINALIZER);
        metadata.putArray("ownerReferences")
                .add(job.kind()
                        .type()
                        .reference(job.meta())
                        .put("controller", true)
                        .put("blockOwnerDeletion", true));
        return Step.Write.of(Request.create(HubTypes.WORKLOAD, workload));
    }

    /** Brings a waiting Workload in line with its job. A priority set by hand stays until the class changes. */
    public static Step.Write update(HubWorkload workload, HubJob job, QueueCatalog catalog) {
        ObjectNode patch = describe(workload.meta().addFinalizerPatch(Names.FINALIZER), job);
        if (job.settings().maxSeconds().isEmpty()) {
            patch.withObjectProperty("spec").putNull(MAX_SECONDS);
        }
        patch.withObject("/metadata/annotations")
                .put(
                        PodDefaults.ANNOTATION,
                        job.podDefaults(catalog).toAnnotation().orElse(null));
        Priority priority = job.priorityOrDefault(catalog);
        if (!Objects.equals(workload.spec().priorityClassRef(), priority.source())) {
            patch.withObjectProperty("spec").putNull("priorityClassRef");
            ClassPriority.set(patch, priority);
        }
        return patch(workload, patch);
    }

    public static Step.Write addFinalizer(HubWorkload workload) {
        return patch(workload, workload.meta().addFinalizerPatch(Names.FINALIZER));
    }

    public static Step.Write removeFinalizer(HubWorkload workload) {
        return patch(workload, workload.meta().removeFinalizerPatch(Names.FINALIZER));
    }

    public static Step release(HubWorkload workload) {
        return workload.hasFinalizer() ? removeFinalizer(workload) : Step.none();
    }

    /** The next write towards deleting a Workload for which nothing runs. */
    public static Step deleteOrRelease(HubWorkload workload) {
        return workload.meta().deleting() ? release(workload) : delete(workload);
    }

    /** Deletes the Workload, after suspending its job if that lives on. Such a job then gets a new Workload. */
    public static Step discard(WorkloadSource source, HubWorkload workload) {
        return source.liveJob()
                .filter(job -> !job.isStopped())
                .<Step>map(JobWrites::suspend)
                .orElseGet(() -> deleteOrRelease(workload));
    }

    public static Step.Write delete(HubWorkload workload) {
        return Step.Write.of(Request.delete(
                HubTypes.WORKLOAD, workload.meta().key(), workload.meta().uid()));
    }

    public static Step.Write deactivate(HubWorkload workload) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").put("active", false);
        return patch(workload, patch);
    }

    private static ObjectNode describe(ObjectNode workload, HubJob job) {
        workload.withObject("/metadata/annotations")
                .put(Names.JOB_DIGEST_ANNOTATION, job.digest())
                .put(Names.JOB_KIND_ANNOTATION, job.kind().name());
        ArrayNode podSets = workload.putObject("spec")
                .put("queueName", job.localQueue().name())
                .putArray("podSets");
        for (int i = 0; i < job.templates().size(); i++) {
            PodSetTemplate template = job.templates().get(i);
            ObjectNode podSet = podSets.addObject()
                    .put("name", template.name())
                    .put("count", template.count())
                    .set("template", template.pod());
            requestTopology(podSet, job.podSets().get(i).topologyRequest());
        }
        job.settings()
                .minCount()
                .ifPresent(count -> workload.withObject("/spec/podSets/0").put("minCount", count));
        job.settings()
                .maxSeconds()
                .ifPresent(seconds -> workload.withObjectProperty("spec").put(MAX_SECONDS, seconds));
        if (podSets.isEmpty()) {
            // A Workload must have a pod set. Such a Workload is never queued, and exists only to say why.
            podSets.addObject()
                    .put("name", "unreadable")
                    .put("count", 0)
                    .withArray("/template/spec/containers")
                    .addObject()
                    .put("name", "unreadable");
        }
        return workload;
    }

    private static void requestTopology(ObjectNode podSet, PodSetTopologyRequest request) {
        switch (request.mode()) {
            case REQUIRED -> podSet.putObject("topologyRequest").put("required", request.level());
            case PREFERRED -> podSet.putObject("topologyRequest").put("preferred", request.level());
            case UNCONSTRAINED -> podSet.putObject("topologyRequest").put("unconstrained", true);
            case NONE -> {}
        }
    }

    static Step.Write patch(HubWorkload workload, ObjectNode patch) {
        return Step.Write.of(Request.patch(HubTypes.WORKLOAD, workload.meta(), patch));
    }
}
