package fairlead.manager.webhook;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The LocalQueue that takes a namespace's unlabelled jobs. Pure. */
public final class DefaultQueue {
    public static final String NAME = "default";

    private DefaultQueue() {}

    /** Whether a new job is one to take. {@link #select} has the API server ask the same. */
    static boolean takes(JobKinds kinds, JsonNode job) {
        Map<String, String> labels = Meta.of(job).labels();
        return !labels.containsKey(Names.QUEUE_LABEL)
                && !labels.containsKey(Names.ORIGIN_LABEL)
                && kinds.ofObject(Meta.controllerOf(job)).isEmpty();
    }

    /** Narrows a webhook to the jobs that {@link #takes} accepts, so that no other waits for a manager that is down. */
    static void select(ObjectNode webhook, JobKinds kinds) {
        for (String label : List.of(Names.QUEUE_LABEL, Names.ORIGIN_LABEL)) {
            webhook.withArray("/objectSelector/matchExpressions")
                    .addObject()
                    .put("key", label)
                    .put("operator", "DoesNotExist");
        }
        List<String> parents = kinds.all().stream()
                .map(kind -> kind.type().apiVersion() + " " + kind.type().kind())
                .toList();
        webhook.withArrayProperty("matchConditions")
                .addObject()
                .put("name", "not-part-of-a-job")
                .put(
                        "expression",
                        "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)"
                                + " && (owner.apiVersion + ' ' + owner.kind) in "
                                + Json.MAPPER.writeValueAsString(parents) + ")");
    }

    static ObjectNode labelled(ObjectNode job) {
        ObjectNode labelled = job.deepCopy();
        labelled.withObject("/metadata/labels").put(Names.QUEUE_LABEL, NAME);
        return labelled;
    }

    /** Its author wrote no label, so a refusal must say why Fairlead has a say. */
    static Verdict onCreate(JobKind kind, ObjectNode job, Facts facts) {
        Verdict verdict = JobRules.onCreate(kind, labelled(job), facts);
        return verdict instanceof Verdict.Deny deny
                ? new Verdict.Deny(
                        deny.message() + " It is queued because its namespace has a LocalQueue named " + NAME + ".")
                : verdict;
    }
}
