package fairlead.sandbox.operators;

import fairlead.api.Json;
import fairlead.manager.scheduler.placement.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates an AppWrapper's components with their {@code podSetInfos} applied. A failed pod fails it, with no retry. */
final class AppWrapperOperator implements Operator {
    private static final String LABEL = "workload.codeflare.dev/appwrapper";

    private record PodSet(JsonNode template, int pods) {}

    @Override
    public SimulatedKind kind() {
        return SimulatedKind.APP_WRAPPER;
    }

    @Override
    public boolean manages(JsonNode wrapper) {
        return ObservedObject.isAbsentOr(wrapper.at("/spec/managedBy"), "workload.codeflare.dev/appwrapper-controller");
    }

    @Override
    public Plan plan(ObservedObject wrapper) {
        String phase = Json.text(wrapper.status().path("phase"));
        if (phase.equals("Succeeded")) {
            return wrapper.unchanged();
        }
        if (phase.equals("Failed")) {
            return withdraw(wrapper, "Failed");
        }
        if (wrapper.spec().path("suspend").asBoolean(false)) {
            return withdraw(wrapper, wrapper.children().isEmpty() ? "Suspended" : "Suspending");
        }
        List<ObjectNode> components = new ArrayList<>();
        int expected = 0;
        for (JsonNode component : wrapper.spec().path("components").deepCopy()) {
            List<PodSet> podSets = podSets(component);
            if (SimulatedKind.watched(component.path("template")).isEmpty()
                    || !inject(wrapper.name(), component.path("podSetInfos"), podSets)) {
                return withdraw(wrapper, "Failed");
            }
            components.add(component.withObjectProperty("template"));
            expected += podSets.stream().mapToInt(PodSet::pods).sum();
        }
        return run(wrapper, components, expected);
    }

    private static Plan run(ObservedObject wrapper, List<ObjectNode> components, int expected) {
        List<ObjectNode> pods = wrapper.neighbours().stream()
                .filter(SimulatedKind.POD::matches)
                .filter(pod -> Json.text(pod.at("/metadata/labels").path(LABEL)).equals(wrapper.name()))
                .toList();
        if (ObservedObject.countIn(pods, "Failed") > 0) {
            return withdraw(wrapper, "Failed");
        }
        if (ObservedObject.countIn(pods, "Succeeded") >= expected
                && ObservedObject.countIn(pods, "Pending", "Running") == 0) {
            return new Plan(
                    components, wrapper.statusWith(List.of("ResourcesDeployed")).put("phase", "Succeeded"));
        }
        List<String> conditions = new ArrayList<>(List.of("QuotaReserved", "ResourcesDeployed"));
        if (ObservedObject.countIn(pods, "Running", "Succeeded") >= expected) {
            conditions.add("PodsReady");
        }
        return new Plan(components, wrapper.statusWith(conditions).put("phase", "Running"));
    }

    private static Plan withdraw(ObservedObject wrapper, String phase) {
        List<String> conditions =
                wrapper.children().isEmpty() ? List.of() : List.of("QuotaReserved", "ResourcesDeployed");
        return new Plan(List.of(), wrapper.statusWith(conditions).put("phase", phase));
    }

    /**
     * False if the number of infos differs from the number of pod sets, or if an info would overwrite a key with
     * another value.
     */
    private static boolean inject(String wrapper, JsonNode infos, List<PodSet> podSets) {
        boolean fits = infos.isEmpty() || infos.size() == podSets.size();
        for (int i = 0; i < podSets.size(); i++) {
            JsonNode pod = podSets.get(i).template();
            JsonNode info = infos.path(i);
            fits &= add(info.path("labels"), pod.withObject("/metadata/labels").put(LABEL, wrapper));
            fits &= add(info.path("annotations"), pod.withObject("/metadata/annotations"));
            fits &= add(info.path("nodeSelector"), pod.withObject("/spec/nodeSelector"));
            info.path("tolerations").forEach(pod.withArray("/spec/tolerations")::add);
            info.path("schedulingGates").forEach(pod.withArray("/spec/schedulingGates")::add);
        }
        return fits;
    }

    private static boolean add(JsonNode entries, ObjectNode target) {
        boolean fits = true;
        for (Map.Entry<String, JsonNode> entry : entries.properties()) {
            JsonNode old = target.replace(entry.getKey(), entry.getValue());
            fits &= old == null || old.equals(entry.getValue());
        }
        return fits;
    }

    private static List<PodSet> podSets(JsonNode component) {
        if (component.path("podSets").isEmpty()) {
            return inferred(component.path("template"));
        }
        return component
                .path("podSets")
                .valueStream()
                .map(declared -> {
                    String path =
                            Json.text(declared.path("path")).replace("]", "").replaceAll("[.\\[]", "/");
                    return new PodSet(component.at("/" + path), replicas(declared));
                })
                .toList();
    }

    private static List<PodSet> inferred(JsonNode object) {
        JsonNode spec = object.path("spec");
        SimulatedKind kind = SimulatedKind.of(object);
        List<PodSet> podSets = new ArrayList<>();
        if (kind.equals(SimulatedKind.POD)) {
            podSets.add(new PodSet(object, 1));
        } else if (kind.equals(SimulatedKind.DEPLOYMENT) || kind.equals(SimulatedKind.STATEFUL_SET)) {
            podSets.add(replicated(spec));
        } else if (kind.equals(SimulatedKind.JOB)) {
            podSets.add(new PodSet(spec.path("template"), ObservedObject.podsOfJob(spec)));
        } else if (kind.equals(SimulatedKind.JOB_SET)) {
            for (JsonNode jobs : spec.path("replicatedJobs")) {
                JsonNode job = jobs.at("/template/spec");
                podSets.add(new PodSet(job.path("template"), replicas(jobs) * ObservedObject.podsOfJob(job)));
            }
        } else if (kind.equals(SimulatedKind.PYTORCH_JOB)) {
            JsonNode roles = spec.path("pytorchReplicaSpecs");
            List.of("Master", "Worker").stream()
                    .filter(roles::has)
                    .forEach(role -> podSets.add(replicated(roles.path(role))));
        } else if (kind.equals(SimulatedKind.RAY_CLUSTER) || kind.equals(SimulatedKind.RAY_JOB)) {
            JsonNode cluster = kind.equals(SimulatedKind.RAY_JOB) ? spec.path("rayClusterSpec") : spec;
            podSets.add(new PodSet(cluster.at("/headGroupSpec/template"), 1));
            cluster.path("workerGroupSpecs").forEach(group -> podSets.add(replicated(group)));
        }
        return podSets;
    }

    private static PodSet replicated(JsonNode parent) {
        return new PodSet(parent.path("template"), replicas(parent));
    }

    private static int replicas(JsonNode parent) {
        return parent.path("replicas").asInt(1);
    }
}
