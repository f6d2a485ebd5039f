package fairlead.agent.core.fields;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A part of a copy that becomes a Job or pods on the worker, as the spec of a Job. A CRD may accept a field that the
 * API server later drops from the pods. It drops the same field from a Job's template, so a dry run of a Job shows the
 * loss.
 *
 * @param path the part's JSON pointer in the copy
 * @param isJob whether the part is a Job's whole spec, as opposed to a pod template
 */
record DryRunJob(String path, boolean isJob, JsonNode spec) {

    static List<DryRunJob> in(JobKind kind, ObjectNode copy) {
        List<DryRunJob> parts = new ArrayList<>();
        findJobs(copy, "", parts);
        // A TrainJob has no pod templates of its own, only patches for its JobSet.
        List<PodSetTemplate> templates =
                kind.referencedTypes().isEmpty() ? kind.templates(copy, ReferencedObjects.NONE) : List.of();
        for (PodSetTemplate template : templates) {
            if (parts.stream().noneMatch(part -> template.path().startsWith(part.path() + "/"))) {
                parts.add(
                        new DryRunJob(template.path(), false, Json.object().set("template", copy.at(template.path()))));
            }
        }
        return parts;
    }

    boolean isTheCopy() {
        return path.equals("/spec");
    }

    /** The JSON pointer in the copy of a field of this spec. */
    String pathInCopy(NewerFields.Use use) {
        return path + (isJob ? use.path() : use.path().substring("/template".length()));
    }

    /** Fills in what an operator would, so that the worker finds the Job valid. */
    Request dryRun(ObjectNode copy) {
        ObjectNode job =
                ResourceType.JOB.newObject(new ObjectKey(ObjectKey.of(copy).namespace(), DryRuns.NAME));
        job.withObject("/metadata").set("labels", copy.at("/metadata/labels"));
        job.set("spec", spec.deepCopy());
        ObjectNode whole = job.withObjectProperty("spec");
        if (whole.has("successPolicy") || whole.has("backoffLimitPerIndex")) {
            whole.put("completionMode", "Indexed");
        }
        whole.putIfAbsent(
                "completions", whole.numberNode(whole.path("parallelism").asInt(1)));
        DryRuns.complete(whole.withObject("/template/spec"));
        return Request.create(ResourceType.JOB, job).with("dryRun", "All");
    }

    private static void findJobs(JsonNode node, String path, List<DryRunJob> parts) {
        boolean isJob = Json.text(node.path("apiVersion")).equals(ResourceType.JOB.apiVersion())
                && Json.text(node.path("kind")).equals(ResourceType.JOB.kind());
        if (isJob || path.matches(".*/replicatedJobs/[0-9]+/template")) {
            parts.add(new DryRunJob(path + "/spec", true, node.path("spec")));
            return;
        }
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            findJobs(node.path(i), path + "/" + i, parts);
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (field.getValue().isContainer()) {
                findJobs(field.getValue(), path + "/" + field.getKey(), parts);
            }
        }
    }
}
