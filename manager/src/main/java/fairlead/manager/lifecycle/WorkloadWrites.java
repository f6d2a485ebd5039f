package fairlead.manager.lifecycle;

import static fairlead.manager.lifecycle.HubWorkload.ADMITTED;
import static fairlead.manager.lifecycle.HubWorkload.EVICTED;
import static fairlead.manager.lifecycle.HubWorkload.FINISHED;
import static fairlead.manager.lifecycle.HubWorkload.PODS_READY;
import static fairlead.manager.lifecycle.HubWorkload.QUOTA_RESERVED;
import static fairlead.manager.lifecycle.HubWorkload.REQUEUED;
import static fairlead.manager.lifecycle.HubWorkload.WAITING_FOR_WORKER;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kueue.WorkloadStatus;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Priority;
import fairlead.manager.scheduler.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The writes that Fairlead makes to a Workload, with Kueue's conditions and reasons. */
final class WorkloadWrites {
    private WorkloadWrites() {}

    static Step.Write create(ObjectKey key, HubJob job, Priority priority) {
        ObjectNode workload = describe(HubTypes.WORKLOAD.newObject(key), job);
        setPriority(workload, priority);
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
    static Step.Write update(HubWorkload workload, HubJob job, Priority priority) {
        ObjectNode patch = describe(Json.object(), job);
        if (!Objects.equals(workload.spec().priorityClassRef(), priority.source())) {
            patch.withObjectProperty("spec").putNull("priorityClassRef");
            setPriority(patch, priority);
        }
        setFinalizers(patch, workload).add(Names.FINALIZER);
        return Step.Write.of(Request.patch(HubTypes.WORKLOAD, workload.meta(), patch));
    }

    static Step.Write removeFinalizer(HubWorkload workload) {
        ObjectNode patch = Json.object();
        setFinalizers(patch, workload);
        return Step.Write.of(Request.patch(HubTypes.WORKLOAD, workload.meta(), patch));
    }

    static Step.Write delete(HubWorkload workload) {
        return Step.Write.of(Request.delete(
                HubTypes.WORKLOAD, workload.meta().key(), workload.meta().uid()));
    }

    static Step.Write waiting(HubWorkload workload, Problem why, Instant now) {
        return new Edit(workload, now).condition(QUOTA_RESERVED, false, why).write();
    }

    /** Quota, flavors and cluster in one write, so that no crash can leave one without the others. */
    static Step.Write admit(HubWorkload workload, Admission admission, Instant now) {
        Problem reserved = new Problem(QUOTA_RESERVED, "Quota reserved in ClusterQueue " + admission.clusterQueue());
        String assigned =
                admission.isOnHub() ? "Admitted to run on the hub" : "Assigned to cluster " + admission.cluster();
        Edit edit = new Edit(workload, now)
                .condition(QUOTA_RESERVED, true, reserved)
                .condition(ADMITTED, true, new Problem(ADMITTED, assigned))
                .check(admission.check(), "Ready", assigned);
        if (workload.conditions().has(EVICTED)) {
            edit.condition(
                    EVICTED,
                    false,
                    new Problem(
                            QUOTA_RESERVED,
                            "Previously: " + workload.conditions().message(EVICTED)));
        }
        if (workload.conditions().has(REQUEUED) && !workload.conditions().isTrue(REQUEUED)) {
            edit.condition(REQUEUED, true, new Problem("Reactivated", "The workload was reactivated"));
        }
        edit.patch
                .put("clusterName", admission.isOnHub() ? null : admission.cluster())
                .putNull("nominatedClusterNames");
        ArrayNode assignments = edit.patch
                .putObject("admission")
                .put("clusterQueue", admission.clusterQueue())
                .putArray("podSetAssignments");
        admission
                .charges()
                .forEach(charge -> assignments
                        .addObject()
                        .put("name", charge.podSet())
                        .put("count", charge.count())
                        .set("flavors", Json.tree(charge.flavors()))
                        .set("resourceUsage", Json.tree(charge.total().toQuantities())));
        return edit.write();
    }

    /** Begins the stop. Admission and cluster stay until the worker confirms it. */
    static Step.Write evict(HubWorkload workload, Problem why, Instant now) {
        return new Edit(workload, now).condition(EVICTED, true, why).write();
    }

    /** Ends the attempt: gives back quota and cluster, and moves the attempt number on. */
    static Step.Write requeue(HubWorkload workload, Admission admission, Problem why, Instant now) {
        Edit edit = new Edit(workload, now)
                .condition(QUOTA_RESERVED, false, new Problem("PendingEvaluation", why.message()))
                .condition(ADMITTED, false, new Problem("NoReservation", "The workload has no reservation"))
                .condition(REQUEUED, workload.isActive(), why)
                .without(PODS_READY)
                .without(WAITING_FOR_WORKER)
                .check(admission.check(), "Pending", why.message());
        List<WorkloadStatus.Eviction> evictions = new ArrayList<>(workload.evictions());
        evictions.removeIf(eviction -> eviction.reason().equals(why.reason()));
        evictions.add(new WorkloadStatus.Eviction(why.reason(), "", workload.evictionsFor(why.reason()) + 1));
        edit.patch
                .putNull("admission")
                .putNull("clusterName")
                .set("schedulingStats", Json.tree(new WorkloadStatus.SchedulingStats(evictions)));
        return edit.write();
    }

    static Step.Write podsReady(HubWorkload workload, Instant now) {
        return new Edit(workload, now)
                .condition(PODS_READY, true, new Problem("Started", "All pods are ready"))
                .write();
    }

    static Step.Write finish(HubWorkload workload, JobKind.Outcome outcome, Instant now) {
        return new Edit(workload, now)
                .condition(FINISHED, true, new Problem(outcome.succeeded() ? "Succeeded" : "Failed", outcome.message()))
                .without(WAITING_FOR_WORKER)
                .write();
    }

    static Step.Write waitingForWorker(HubWorkload workload, Optional<Problem> why, Instant now) {
        Edit edit = new Edit(workload, now);
        return why.map(problem -> edit.condition(WAITING_FOR_WORKER, true, problem))
                .orElseGet(() -> edit.without(WAITING_FOR_WORKER))
                .write();
    }

    private static ObjectNode describe(ObjectNode workload, HubJob job) {
        workload.withObject("/metadata/annotations")
                .put(Names.JOB_DIGEST_ANNOTATION, job.digest())
                .put(Names.JOB_KIND_ANNOTATION, job.kind().name());
        ArrayNode podSets = workload.putObject("spec")
                .put("queueName", job.localQueue().name())
                .putArray("podSets");
        job.templates()
                .forEach(template -> podSets.addObject()
                        .put("name", template.name())
                        .put("count", template.count())
                        .set("template", template.pod()));
        if (podSets.isEmpty()) {
            // A Workload must have a pod set. This one is never queued, and is there to say why.
            podSets.addObject()
                    .put("name", "unreadable")
                    .put("count", 0)
                    .withArray("/template/spec/containers")
                    .addObject()
                    .put("name", "unreadable");
        }
        return workload;
    }

    private static void setPriority(ObjectNode workload, Priority priority) {
        ObjectNode spec = workload.withObjectProperty("spec").put("priority", priority.value());
        if (priority.source() != null) {
            spec.set("priorityClassRef", Json.tree(priority.source()));
        }
    }

    /** Sets the finalizers to those of others. */
    private static ArrayNode setFinalizers(ObjectNode patch, HubWorkload workload) {
        ArrayNode finalizers = patch.withObjectProperty("metadata").putArray("finalizers");
        workload.meta().finalizers().stream()
                .filter(name -> !name.equals(Names.FINALIZER))
                .forEach(finalizers::add);
        return finalizers;
    }

    /** A status patch being put together. */
    private static final class Edit {
        private final HubWorkload workload;
        private final Instant now;
        private final ObjectNode patch = Json.object();
        private Conditions conditions;

        Edit(HubWorkload workload, Instant now) {
            this.workload = workload;
            this.now = now;
            this.conditions = workload.conditions();
        }

        Edit condition(String type, boolean status, Problem why) {
            conditions = conditions.with(type, status, why, workload.meta(), now);
            return this;
        }

        Edit without(String type) {
            conditions = conditions.without(type);
            return this;
        }

        Edit check(String name, String state, String message) {
            if (name.isEmpty()) {
                patch.putNull("admissionChecks");
                return this;
            }
            patch.putArray("admissionChecks")
                    .addObject()
                    .put("name", name)
                    .put("state", state)
                    .put("message", message)
                    .put("lastTransitionTime", Conditions.timestamp(now));
            return this;
        }

        Step.Write write() {
            return Step.Write.of(Request.patchStatus(
                    HubTypes.WORKLOAD, workload.meta(), patch.set("conditions", conditions.toJson())));
        }
    }
}
