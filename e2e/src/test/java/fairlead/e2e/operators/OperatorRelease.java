package fairlead.e2e.operators;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.e2e.fixtures.Manifest;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.operators.Operators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The manifests of one operator. The program of each Deployment is the file of that name beside them. */
record OperatorRelease(Path file, List<ObjectNode> objects) {
    private static final String CRD = "CustomResourceDefinition";

    static List<OperatorRelease> allIn(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            List<OperatorRelease> releases = files.filter(
                            file -> file.toString().endsWith(".yaml"))
                    .sorted()
                    .map(file -> new OperatorRelease(
                            file,
                            Manifest.all(file).stream().map(Manifest::json).toList()))
                    .toList();
            if (releases.isEmpty()) {
                throw new SandboxException(
                        "%s has no .yaml file. See docs/real-clusters.md for what it must hold.".formatted(directory));
            }
            releases.forEach(OperatorRelease::requireAProgram);
            return releases;
        } catch (IOException e) {
            throw new SandboxException("Cannot read the directory %s, which OPERATORS names.".formatted(directory), e);
        }
    }

    boolean defines(String crd) {
        return ofKind(CRD).anyMatch(object -> name(object).equals(crd));
    }

    void installCrds(ControlPlane cluster) {
        apply(cluster, ofKind(CRD));
        List<String> pending = ofKind(CRD)
                .map(crd -> "/apis/%s/%s/%s"
                        .formatted(
                                Json.text(crd.at("/spec/group")),
                                Json.text(crd.at("/spec/versions/0/name")),
                                Json.text(crd.at("/spec/names/plural"))))
                .collect(Collectors.toCollection(ArrayList::new));
        Wait.until(
                "the CRDs of " + file,
                () -> {
                    pending.removeIf(path -> Operators.isCached(cluster, path));
                    return pending.isEmpty();
                },
                () -> "These are not served: " + pending);
    }

    /** Starts the programs, and returns before they are ready. */
    List<OperatorPod> install(OperatorPod.Host host) {
        installCrds(host.cluster());
        apply(host.cluster(), ofKind("Namespace"));
        Set<String> notAsTheyAre = Set.of(CRD, "Deployment", "Job", "Service");
        apply(
                host.cluster(),
                objects.stream().filter(object -> !notAsTheyAre.contains(kind(object)) && !object.has("webhooks")));

        List<OperatorPod> pods = new ArrayList<>();
        List<ObjectNode> webhooks = objects.stream()
                .filter(object -> object.has("webhooks"))
                .map(ObjectNode::deepCopy)
                .toList();
        for (ObjectNode deployment : runnable()) {
            OperatorPod pod = new OperatorPod(host, deployment);
            ofKind("Service")
                    .filter(pod::isSelectedBy)
                    .forEach(service -> route(host.cluster(), service, pod, webhooks));
            pods.add(pod);
        }
        apply(host.cluster(), webhooks.stream());
        pods.forEach(pod -> pod.start(file.resolveSibling(pod.name())));
        return pods;
    }

    /** No kube-proxy runs, so the Service names the pod's address, and webhooks name the pod's own port. */
    private static void route(
            ControlPlane cluster, JsonNode service, OperatorPod pod, List<ObjectNode> configurations) {
        ObjectNode direct = (ObjectNode) service.deepCopy();
        direct.putObject("spec").put("type", "ExternalName").put("externalName", pod.address());
        apply(cluster, Stream.of(direct));
        for (JsonNode configuration : configurations) {
            for (JsonNode webhook : configuration.path("webhooks")) {
                if (webhook.at("/clientConfig/service") instanceof ObjectNode target
                        && Json.text(target.path("name")).equals(name(service))) {
                    int port = service.at("/spec/ports")
                            .valueStream()
                            .filter(each -> each.path("port").asInt()
                                    == target.path("port").asInt(443))
                            .map(each -> pod.port(each.path("targetPort")))
                            .findFirst()
                            .orElseThrow();
                    target.put("port", port);
                    pod.expectListener(port);
                }
            }
        }
    }

    private List<ObjectNode> runnable() {
        return ofKind("Deployment")
                .filter(deployment -> Files.isExecutable(file.resolveSibling(name(deployment))))
                .toList();
    }

    private void requireAProgram() {
        if (runnable().isEmpty()) {
            throw new SandboxException("%s has no program. Put one beside it, named after its Deployment: %s."
                    .formatted(
                            file,
                            ofKind("Deployment").map(OperatorRelease::name).toList()));
        }
    }

    /** Many CRDs are too large for an apply on the client's side. */
    private static void apply(ControlPlane cluster, Stream<ObjectNode> objects) {
        objects.forEach(object -> cluster.client().resource(object.toString()).serverSideApply());
    }

    private Stream<ObjectNode> ofKind(String kind) {
        return objects.stream().filter(object -> kind(object).equals(kind));
    }

    private static String kind(JsonNode object) {
        return Json.text(object.path("kind"));
    }

    private static String name(JsonNode object) {
        return ObjectKey.of(object).name();
    }
}
