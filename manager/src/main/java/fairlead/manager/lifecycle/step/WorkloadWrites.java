package fairlead.manager.lifecycle.step;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.api.nodes.PodSetTopologyRequest;
import fairlead.api.topology.StoredTopology;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.PodDefaults;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueCatalog.Priority;
import fairlead.manager.queues.devices.DeviceCharges;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The writes that Fairlead makes to a Workload, its status aside. */
public final class WorkloadWrites {
    private static final String MAX_SECONDS = "maximumExecutionTimeSeconds";
    private static final String CLASS_PRIORITY = Names.PREFIX + "class-priority";

    private WorkloadWrites() {}

    public static Step.Write create(ObjectKey key, HubJob job, QueueCatalog catalog, boolean active) {
        ObjectNode workload = describe(HubTypes.WORKLOAD.newObject(key), job, formOf(job));
        if (!active) {
            workload.withObjectProperty("spec").put("active", false);
        }
        setPriority(workload, job.priorityOrDefault(catalog));
        workload.withArray("/metadata/finalizers").add(Names.FINALIZER);
        catalog.deviceCharges(job.localQueue(), job.templates())
                .found()
                .flatMap(DeviceCharges::toAnnotation)
                .ifPresent(text -> workload.withObject("/metadata/annotations").put(DeviceCharges.ANNOTATION, text));
        return Step.Write.of(Request.create(HubTypes.WORKLOAD, ownedBy(workload, job, catalog)));
    }

    /** Makes a prebuilt Workload the job's own. It keeps its place in the queue, and any quota that it has. */
    public static Step.Write takeOver(HubWorkload workload, HubJob job, QueueCatalog catalog) {
        ObjectNode patch = describe(workload.meta().addFinalizerPatch(Names.FINALIZER), job, UnaryOperator.identity());
        patch.withObject("/metadata/annotations")
                .put(Names.PREBUILT_WORKLOAD, workload.meta().name());
        return patch(workload, ownedBy(patch, job, catalog));
    }

    private static ObjectNode ownedBy(ObjectNode workload, HubJob job, QueueCatalog catalog) {
        ObjectNode metadata = workload.withObjectProperty("metadata");
        ObjectNode annotations = metadata.withObjectProperty("annotations");
        job.podDefaults(catalog).toAnnotation().ifPresent(text -> annotations.put(PodDefaults.ANNOTATION, text));
        Optional.ofNullable(job.meta().annotations().get(Names.SUBMITTER_ANNOTATION))
                .ifPresent(user -> annotations.put(Names.SUBMITTER_ANNOTATION, user));
        metadata.putObject("labels").put(Names.JOB_UID_LABEL, job.meta().uid());
        if (job.isGroup()) {
            // No member outlasts the others for sure, so the Workload has no owner, and is deleted once all have gone.
            annotations.put(Names.GROUP_WORKLOAD_ANNOTATION, "true");
            return workload;
        }
        ObjectNode owner = job.kind().type().reference(job.meta());
        metadata.putArray("ownerReferences").add(owner.put("controller", true).put("blockOwnerDeletion", true));
        return workload;
    }

    /** Brings a waiting Workload in line with its job. A priority set by hand stays until the class changes. */
    public static Step.Write update(HubWorkload workload, HubJob job, QueueCatalog catalog) {
        // Kueue, if it is given the hub back, ends a prebuilt Workload whose containers differ from its job's.
        UnaryOperator<ObjectNode> form = workload.takenOverBy().isPresent() ? UnaryOperator.identity() : formOf(job);
        ObjectNode patch = describe(workload.meta().addFinalizerPatch(Names.FINALIZER), job, form);
        if (job.settings().maxSeconds().isEmpty()) {
            patch.withObjectProperty("spec").putNull(MAX_SECONDS);
        }
        String defaults = job.podDefaults(catalog).toAnnotation().orElse(null);
        patch.withObject("/metadata/annotations").put(PodDefaults.ANNOTATION, defaults);
        if (!workload.hasClassOf(job, catalog)) {
            patch.withObjectProperty("spec").putNull("priorityClassRef");
            setPriority(patch, job.priorityOrDefault(catalog));
        }
        return patch(workload, patch);
    }

    /**
     * Carries a priority class's new value to a Workload, pending or admitted. The Workload notes the value that it last
     * took from its class, so a priority that an administrator has set stands until the class changes.
     */
    public static Optional<Step.Write> followPriorityClass(HubWorkload workload, QueueCatalog catalog) {
        if (workload.isFinished() || workload.meta().deleting() || (workload.isOurs() && !workload.hasFinalizer())) {
            return Optional.empty();
        }
        String noted = workload.meta().annotations().get(CLASS_PRIORITY);
        // A pod's PriorityClass cannot be edited, so another controller's Workload is spared the note for one.
        return Optional.ofNullable(workload.spec().priorityClassRef())
                .filter(source ->
                        workload.isOurs() || source.kind() == WorkloadSpec.PriorityClassKind.WORKLOAD_PRIORITY_CLASS)
                .flatMap(source -> catalog.priorityOf(source).found())
                .filter(current -> !Integer.toString(current.value()).equals(noted))
                .map(current -> {
                    ObjectNode patch = Json.object();
                    // Without a note, a priority that differs from the class's may have been set by hand.
                    if (noted != null) {
                        patch.putObject("spec").put("priority", current.value());
                    }
                    notePriority(patch, current);
                    return patch(workload, patch).about(Step.Topic.PRIORITY);
                });
    }

    public static Step.Write addFinalizer(HubWorkload workload) {
        return patch(workload, workload.meta().addFinalizerPatch(Names.FINALIZER));
    }

    public static Step.Write removeFinalizer(HubWorkload workload) {
        return patch(workload, workload.meta().removeFinalizerPatch(Names.FINALIZER))
                .closingTheAttempt();
    }

    public static Step release(HubWorkload workload) {
        return workload.hasFinalizer() ? removeFinalizer(workload) : Step.none();
    }

    /** The next write towards deleting a Workload for which nothing runs. */
    public static Step deleteOrRelease(HubWorkload workload) {
        return workload.meta().deleting() ? release(workload) : delete(workload);
    }

    public static Step.Write delete(HubWorkload workload) {
        return Step.Write.of(Request.delete(
                HubTypes.WORKLOAD, workload.meta().key(), workload.meta().uid()));
    }

    public static Step.Write deactivate(HubWorkload workload) {
        return patch(workload, Json.object().set("spec", Json.object().put("active", false)));
    }

    /**
     * Nothing is decided by a template's bulk, and the hub would decode and store it again with each write of the status. A
     * group is the exception, since its members are compared with the templates.
     */
    private static UnaryOperator<ObjectNode> formOf(HubJob job) {
        return job.isGroup() ? UnaryOperator.identity() : Bulk::dropped;
    }

    private static ObjectNode describe(ObjectNode workload, HubJob job, UnaryOperator<ObjectNode> form) {
        workload.withObject("/metadata/annotations")
                .put(Names.JOB_DIGEST_ANNOTATION, job.digest())
                .put(Names.JOB_KIND_ANNOTATION, job.kind().name());
        ObjectNode spec =
                workload.putObject("spec").put("queueName", job.localQueue().name());
        ArrayNode podSets = spec.putArray("podSets");
        for (int i = 0; i < job.templates().size(); i++) {
            PodSetTemplate template = job.templates().get(i);
            ObjectNode podSet = podSets.addObject()
                    .put("name", template.name())
                    .put("count", template.count())
                    .set("template", form.apply(template.pod()));
            requestTopology(podSet, job.podSets().get(i).topologyRequest());
        }
        HubJob.Settings settings = job.settings();
        settings.minCount().ifPresent(count -> spec.withObject("/podSets/0").put("minCount", count));
        settings.maxSeconds().ifPresent(seconds -> spec.put(MAX_SECONDS, seconds));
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
        if (request.wantsTopology()) {
            podSet.set("topologyRequest", StoredTopology.write(request));
        }
    }

    private static Step.Write patch(HubWorkload workload, ObjectNode patch) {
        return Step.Write.of(Request.patch(HubTypes.WORKLOAD, workload.meta(), patch));
    }

    private static void setPriority(ObjectNode workload, Priority priority) {
        ObjectNode spec = workload.withObjectProperty("spec").put("priority", priority.value());
        if (priority.source() != null) {
            spec.set("priorityClassRef", Json.tree(priority.source()));
            notePriority(workload, priority);
        }
    }

    private static void notePriority(ObjectNode workload, Priority priority) {
        workload.withObject("/metadata/annotations").put(CLASS_PRIORITY, Integer.toString(priority.value()));
    }
}
