package fairlead.manager.webhook.workloads;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.webhook.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Refuses the edits that Fairlead would ignore on a Workload that it made from a job. */
public final class WorkloadRules {
    private static final Set<String> EDITABLE = Set.of("active", "priority");

    private static final String BOOST = Names.KUEUE_PREFIX + "priority-boost";

    private WorkloadRules() {}

    public static Verdict onUpdate(ObjectNode before, ObjectNode workload) {
        Map<String, String> was = Meta.of(before).annotations();
        Map<String, String> is = Meta.of(workload).annotations();
        if (!was.containsKey(Names.JOB_DIGEST_ANNOTATION)) {
            return Verdict.allow(workload);
        }
        if (is.containsKey(BOOST) && !was.containsKey(BOOST)) {
            return Verdict.deny(
                    "Workload %s cannot have the annotation %s, which Fairlead does not act on. Give the job a WorkloadPriorityClass, or have an administrator set spec.priority."
                            .formatted(ObjectKey.of(workload), BOOST));
        }
        List<String> edits = new ArrayList<>();
        Json.mergePatch(Json.canonical(before.path("spec")), Json.canonical(workload.path("spec")))
                .propertyNames()
                .stream()
                .filter(field -> !EDITABLE.contains(field))
                .forEach(field -> edits.add("spec." + field));
        Stream.of(Names.JOB_DIGEST_ANNOTATION, Names.JOB_KIND_ANNOTATION)
                .filter(key -> !Objects.equals(was.get(key), is.get(key)))
                .forEach(key -> edits.add("the annotation " + key));
        return edits.isEmpty()
                ? Verdict.allow(workload)
                : Verdict.deny(("Workload %s is made from its job, so %s cannot be changed here."
                                + " Change the job; on the Workload, only spec.active and spec.priority.")
                        .formatted(ObjectKey.of(workload), String.join(", ", edits)));
    }
}
