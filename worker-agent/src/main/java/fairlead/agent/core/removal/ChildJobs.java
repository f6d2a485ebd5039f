package fairlead.agent.core.removal;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Where to look for the jobs that a copy's operator makes, such as a TrainJob's JobSet and that JobSet's Jobs. */
final class ChildJobs {
    private static final String JOB = "batch/job";
    private static final String JOB_SET = "jobset.x-k8s.io/jobset";
    private static final String MPI_JOB = "kubeflow.org/mpijob";
    private static final String TRAIN_JOB = "trainer.kubeflow.org/trainjob";
    private static final String RAY_JOB = "ray.io/rayjob";
    private static final String RAY_CLUSTER = "ray.io/raycluster";
    private static final String APP_WRAPPER = "workload.codeflare.dev/appwrapper";

    /** A kind may create the kinds after it. Any other built-in kind creates only pods. */
    private static final List<String> PARENTS_FIRST = List.of(APP_WRAPPER, TRAIN_JOB, RAY_JOB, MPI_JOB, JOB_SET);

    /** A list that may show children of this kind among other objects. */
    record Search(JobKind kind, Request request) {}

    private ChildJobs() {}

    /**
     * Parents come before their children, so that a kind found to have no child cannot get one later. If the copy's
     * kind is unknown, or may make anything, every kind that the worker serves is searched.
     */
    static List<Search> searches(
            Optional<JobKind> parent, ObjectKey copy, Map<String, String> labels, List<JobKind> served) {
        return served.stream()
                .sorted(Comparator.comparingInt(ChildJobs::generation))
                .flatMap(child -> request(parent, child, copy, labels).stream()
                        .map(list -> new Search(child, list.with("limit", Integer.toString(Timeouts.CHILD_JOB_PAGE)))))
                .toList();
    }

    /** Whether an object makes pods of the attempt with these labels. Children need not bear the labels themselves. */
    static boolean isChild(JobKind kind, JsonNode object, Map<String, String> labels) {
        // A person's clone of the copy has the same pod template, but is not Fairlead's to delete.
        boolean isClone = Meta.of(object)
                .annotations()
                .getOrDefault(Names.COPY_ANNOTATION, "")
                .startsWith(kind.type().qualifiedPlural() + "/");
        return !isClone
                && kind.outcome(object).isEmpty()
                && object.path("spec").findParents(Names.WORKLOAD_UID_LABEL).stream()
                        .anyMatch(found -> Json.strings(found).entrySet().containsAll(labels.entrySet()));
    }

    private static Optional<Request> request(
            Optional<JobKind> parent, JobKind child, ObjectKey copy, Map<String, String> labels) {
        ResourceType type = child.type();
        Request all = Request.list(type, copy.namespace(), Map.of());
        String name = parent.filter(ChildJobs::isBuiltIn).map(JobKind::name).orElse(APP_WRAPPER);
        if (name.equals(APP_WRAPPER)) {
            return Optional.of(all);
        }
        return Optional.ofNullable(
                switch (name + " " + child.name()) {
                    case TRAIN_JOB + " " + JOB_SET, RAY_JOB + " " + JOB -> named(all, copy.name());
                    case MPI_JOB + " " + JOB -> named(all, copy.name() + "-launcher");
                    case TRAIN_JOB + " " + JOB, JOB_SET + " " + JOB ->
                        Request.list(type, copy.namespace(), Map.of("jobset.sigs.k8s.io/jobset-name", copy.name()));
                    case RAY_JOB + " " + RAY_CLUSTER -> Request.list(type, copy.namespace(), labels);
                    default -> null;
                });
    }

    private static Request named(Request list, String name) {
        return list.with("fieldSelector", "metadata.name=" + name);
    }

    private static int generation(JobKind kind) {
        int place = PARENTS_FIRST.indexOf(kind.name());
        return place < 0 && isBuiltIn(kind) ? PARENTS_FIRST.size() : place;
    }

    private static boolean isBuiltIn(JobKind kind) {
        return JobKinds.BUILT_IN.named(kind.name()).isPresent();
    }
}
