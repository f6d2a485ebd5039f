package fairlead.manager.webhook.workloads;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.webhook.Verdict;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Restricts the Workload edits that would get a job ahead of others or past its quota to administrators. An
 * administrator is anyone who may patch {@code workloads/status}, which holds the admission itself.
 */
public final class WorkloadGuard {
    /** The match condition for guarded edits. Other edits, such as of {@code spec.active}, work without the manager. */
    public static final String MATCH = """
            (request.operation == 'CREATE'
              || object.spec.?priority.orValue(0) > oldObject.spec.?priority.orValue(0)
              || object.spec.?priorityClassRef != oldObject.spec.?priorityClassRef
              || object.spec.?queueName != oldObject.spec.?queueName
              || object.spec.?podSets != oldObject.spec.?podSets
              || object.spec.?maximumExecutionTimeSeconds != oldObject.spec.?maximumExecutionTimeSeconds
              || object.metadata.?labels != oldObject.metadata.?labels
              || object.metadata.?annotations != oldObject.metadata.?annotations
              || object.metadata.?finalizers != oldObject.metadata.?finalizers)
            && !authorizer.group('kueue.x-k8s.io').resource('workloads').subresource('status')
              .namespace(request.namespace).check('patch').allowed()""";

    private WorkloadGuard() {}

    /** Judges a request of someone who is no administrator. On a create, {@code before} is absent. */
    public static Verdict judge(JsonNode before, ObjectNode workload) {
        if (!(before instanceof ObjectNode stored)) {
            return deny(workload, "Creating it", "Submit a job with a queue label, and Fairlead makes its Workload.");
        }
        if (workload.at("/spec/priority").asLong(0)
                > stored.at("/spec/priority").asLong(0)) {
            return deny(
                    workload,
                    "Raising its priority",
                    "Give the job a WorkloadPriorityClass in its label %s instead."
                            .formatted(Names.PRIORITY_CLASS_LABEL));
        }
        Meta was = Meta.of(stored);
        Meta is = Meta.of(workload);
        if (was.finalizers().contains(Names.FINALIZER) && !is.finalizers().contains(Names.FINALIZER)) {
            return deny(
                    workload,
                    "Removing its finalizer",
                    "Delete the job, and Fairlead removes it once the pods have ended.");
        }
        if (!ownEntries(was.annotations()).equals(ownEntries(is.annotations()))
                || !ownEntries(was.labels()).equals(ownEntries(is.labels()))) {
            return deny(workload, "Changing Fairlead's or Kueue's labels and annotations", "Change the job instead.");
        }
        return WorkloadRules.onUpdate(stored, workload);
    }

    private static Map<String, String> ownEntries(Map<String, String> entries) {
        Map<String, String> own = new HashMap<>(entries);
        own.keySet().removeIf(key -> !key.startsWith(Names.PREFIX) && !key.startsWith(Names.KUEUE_PREFIX));
        return own;
    }

    private static Verdict deny(JsonNode workload, String act, String remedy) {
        return Verdict.deny("Workload %s: %s takes an administrator's right, to patch workloads/status. %s"
                .formatted(ObjectKey.of(workload), act, remedy));
    }
}
