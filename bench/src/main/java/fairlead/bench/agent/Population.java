package fairlead.bench.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Digests;
import fairlead.api.Json;
import fairlead.sandbox.cluster.ControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntFunction;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * A worker's nodes and other people's pods. One of each goes through the API server, which adds defaults and
 * managedFields. Numbered copies of what it stored go straight into etcd, in a small part of the time.
 */
final class Population {
    static final int PODS_PER_NODE = 110;
    private static final int TEAMS = 20;
    private static final int IMAGES_PER_NODE = 30;
    private static final int ONE_AVERSE_POD_IN = 10;
    /** etcd takes 128 operations in a transaction. */
    private static final int BATCH = 100;

    /**
     * An object as etcd stores it. Protobuf encodes each length, so a placeholder is replaced only by digits of the
     * same length.
     */
    private record Template(String key, String value, String uid, int jsonBytes) {
        Map.Entry<String, byte[]> copy(int pod, int node, int revision) {
            String copyKey = number(key, pod, node);
            String copy = number(value, pod, node)
                    .replace("xrevix", digits(revision))
                    .replace(
                            uid, UUID.nameUUIDFromBytes(copyKey.getBytes(UTF_8)).toString());
            return Map.entry(copyKey, copy.getBytes(ISO_8859_1));
        }

        private static String number(String text, int pod, int node) {
            return text.replace("xpodxx", digits(pod))
                    .replace("xnodex", digits(node))
                    .replace("xteamx", digits(pod % TEAMS));
        }
    }

    private final ControlPlane cluster;
    private final int nodes;
    private final Template node;
    private final Template pod;
    private final Template aversePod;
    private int revision;

    Population(ControlPlane cluster, int nodes) throws InterruptedException {
        this.cluster = cluster;
        this.nodes = nodes;
        StringBuilder namespaces = new StringBuilder(namespace("xteamx"));
        for (int team = 0; team < TEAMS; team++) {
            namespaces.append(namespace(digits(team)));
        }
        cluster.apply("---\n" + namespaces
                + "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: team-xteamx}}");
        node = template(withImages(read("node.yaml")), "/api/v1/nodes", "/registry/minions/");
        pod = podTemplate(read("pod.yaml"));
        aversePod = podTemplate(withAntiAffinity(read("pod.yaml")));
    }

    int nodeBytes() {
        return node.jsonBytes();
    }

    int podBytes() {
        return pod.jsonBytes();
    }

    /** Creates the nodes, or changes a field of each that scheduling ignores, as a kubelet's heartbeat does. */
    void writeNodes() throws InterruptedException {
        write(nodes, index -> node.copy(0, index, revision));
    }

    /** Creates or changes the first {@code count} pods. */
    void writePods(int count) throws InterruptedException {
        // Pods are numbered by round, so that pods with anti-affinity are spread over the nodes.
        write(
                count,
                index -> (index / nodes % ONE_AVERSE_POD_IN == 0 ? aversePod : pod)
                        .copy(index, index % nodes, revision));
    }

    private void write(int count, IntFunction<Map.Entry<String, byte[]>> objects) throws InterruptedException {
        revision++;
        for (int first = 0; first < count; first += BATCH) {
            Map<String, byte[]> batch = new HashMap<>();
            for (int index = first; index < Math.min(first + BATCH, count); index++) {
                Map.Entry<String, byte[]> object = objects.apply(index);
                batch.put(object.getKey(), object.getValue());
            }
            cluster.etcd().put(batch);
        }
    }

    private Template podTemplate(ObjectNode object) throws InterruptedException {
        return template(object, "/api/v1/namespaces/team-xteamx/pods", "/registry/pods/team-xteamx/");
    }

    private Template template(ObjectNode object, String collection, String prefix) throws InterruptedException {
        String name = Json.text(object.at("/metadata/name"));
        String path = collection + "/" + name;
        var client = cluster.client();
        var created = (ObjectNode) Json.MAPPER.readTree(
                client.raw(collection + "?fieldManager=kube-controller-manager", "POST", object.toString()));
        created.withObjectProperty("status").setAll(object.withObjectProperty("status"));
        String whole = client.raw(path + "/status?fieldManager=kubelet", "PUT", created.toString());
        String stored = new String(cluster.etcd().get(prefix + name), ISO_8859_1);
        client.raw(path + "?gracePeriodSeconds=0", "DELETE", null);
        return new Template(prefix + name, stored, Json.text(created.at("/metadata/uid")), whole.length());
    }

    private static ObjectNode withImages(ObjectNode node) {
        for (int index = 0; index < IMAGES_PER_NODE; index++) {
            String repository = "registry.example.com/platform/service-" + index;
            node.withArray("/status/images")
                    .addObject()
                    .put("sizeBytes", 50_000_000)
                    .putArray("names")
                    .add(repository + "@sha256:" + Digests.sha256(repository))
                    .add(repository + ":1.0.0");
        }
        return node;
    }

    private static ObjectNode withAntiAffinity(ObjectNode pod) {
        pod.withArray("/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .addObject()
                .put("topologyKey", "kubernetes.io/hostname")
                .withObject("/labelSelector/matchLabels")
                .put("app.kubernetes.io/instance", "inference-xpodxx");
        return pod;
    }

    private static String namespace(String team) {
        return "{apiVersion: v1, kind: Namespace, metadata: {name: team-%s}}\n---\n".formatted(team);
    }

    private static String digits(int number) {
        return Integer.toString(1_000_000 + number).substring(1);
    }

    private static ObjectNode read(String resource) {
        try (InputStream yaml = Objects.requireNonNull(Population.class.getResourceAsStream(resource), resource)) {
            return (ObjectNode) new YAMLMapper().readTree(yaml);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
