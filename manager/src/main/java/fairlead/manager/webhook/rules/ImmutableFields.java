package fairlead.manager.webhook.rules;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.GoRoundTrip;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a built-in kind's own validation keeps from changing, even while the job is stopped. It only chooses the advice for a
 * refused edit, and refuses nothing.
 *
 * @param fields fields of the spec, of which {@code a..b} stands for each {@code b} at any depth within {@code a}
 * @param exceptions paths within them that may change, where {@code *} stands for every item of a list
 */
record ImmutableFields(List<String> fields, List<String> exceptions) {
    private static final List<String> SCHEDULING_DIRECTIVES = List.of(
            "metadata/labels", "metadata/annotations", "spec/nodeSelector", "spec/tolerations", "spec/schedulingGates");

    private static final ImmutableFields JOB = new ImmutableFields(
            List.of(
                    "template",
                    "selector",
                    "completions",
                    "completionMode",
                    "podFailurePolicy",
                    "successPolicy",
                    "backoffLimitPerIndex"),
            inTemplate("template", "spec/affinity/nodeAffinity"));

    /** By API group. */
    private static final Map<String, ImmutableFields> OTHERS = Map.of(
            "jobset.x-k8s.io",
            new ImmutableFields(
                    List.of(
                            "replicatedJobs",
                            "network",
                            "successPolicy",
                            "failurePolicy",
                            "startupPolicy",
                            "volumeClaimPolicies"),
                    inTemplate("replicatedJobs/*/template/spec/template")),
            "trainer.kubeflow.org",
            new ImmutableFields(
                    List.of(
                            "runtimeRef",
                            "initializer",
                            "trainer",
                            "activeDeadlineSeconds",
                            "runtimePatches..containers",
                            "runtimePatches..initContainers",
                            "runtimePatches..volumes",
                            "runtimePatches..imagePullSecrets",
                            "runtimePatches..securityContext",
                            "runtimePatches..serviceAccountName"),
                    List.of()),
            "kubeflow.org",
            new ImmutableFields(List.of("runPolicy..queue"), List.of()),
            "workload.codeflare.dev",
            new ImmutableFields(List.of("components"), List.of("components/*/podSetInfos", "components/*/annotations")),
            "batch.volcano.sh",
            new ImmutableFields(
                    List.of(
                            "tasks",
                            "maxRetry",
                            "minSuccess",
                            "networkTopology",
                            "plugins",
                            "policies",
                            "queue",
                            "runningEstimate",
                            "schedulerName",
                            "volumes"),
                    List.of("tasks/*/replicas", "tasks/*/minAvailable")));

    /** The fields of the spec that the edit changes in a way that the kind never allows. */
    static List<String> editedIn(JobKind kind, JsonNode before, JsonNode after) {
        ImmutableFields rules = kind.type().equals(ResourceType.JOB)
                ? JOB
                : OTHERS.get(kind.type().group());
        if (rules == null) {
            return List.of();
        }
        JsonNode was = rules.withoutExceptions(before);
        JsonNode is = rules.withoutExceptions(after);
        return GoRoundTrip.editedFields(kind, was, is).stream()
                .filter(field -> rules.fields.contains(field) || rules.editsWithin(field, was, is))
                .filter(field -> !(field.equals("completions") && isElastic(before) && isElastic(after)))
                .toList();
    }

    private boolean editsWithin(String field, JsonNode before, JsonNode after) {
        String prefix = field + "..";
        return fields.stream()
                .filter(path -> path.startsWith(prefix))
                .map(path -> path.substring(prefix.length()))
                .anyMatch(name -> !before.at("/spec/" + field)
                        .findValues(name)
                        .equals(after.at("/spec/" + field).findValues(name)));
    }

    /** An Indexed Job's completions may change together with its parallelism. */
    private static boolean isElastic(JsonNode job) {
        return Json.text(job.at("/spec/completionMode")).equals("Indexed")
                && job.at("/spec/completions").equals(job.at("/spec/parallelism"));
    }

    private JsonNode withoutExceptions(JsonNode job) {
        JsonNode rest = job.deepCopy();
        exceptions.forEach(path -> remove(rest.path("spec"), List.of(path.split("/", -1))));
        return rest;
    }

    /** Also removes the objects that are left empty, since the other version of the job may lack them. */
    private static void remove(JsonNode parent, List<String> path) {
        String step = path.get(0);
        List<String> rest = path.subList(1, path.size());
        if (step.equals("*")) {
            parent.forEach(item -> remove(item, rest));
        } else if (parent instanceof ObjectNode object && object.has(step)) {
            if (!rest.isEmpty()) {
                remove(object.path(step), rest);
            }
            if (rest.isEmpty() || object.path(step).isEmpty()) {
                object.remove(step);
            }
        }
    }

    private static List<String> inTemplate(String template, String... more) {
        return Stream.concat(SCHEDULING_DIRECTIVES.stream(), Stream.of(more))
                .map(path -> template + "/" + path)
                .toList();
    }
}
