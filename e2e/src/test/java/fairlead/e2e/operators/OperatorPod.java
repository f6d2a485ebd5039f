package fairlead.e2e.operators;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Secrets;
import fairlead.e2e.fixtures.Tenant;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Proxy;
import fairlead.sandbox.host.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An operator's program, run as its Deployment says: with its arguments, ServiceAccount and volumes, under a root directory
 * and at an address of its own. So it needs no setting that its release lacks, and its fixed ports collide with nothing.
 */
final class OperatorPod {
    private static final AtomicInteger NUMBERS = new AtomicInteger(1);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    /** The address of the Service {@code kubernetes}, which API servers have in their certificates. run.sh provides it. */
    private static final String HOST_ADDRESS = "10.96.0.1";

    /** What the pods of one cluster share. Its servers end with the JVM. */
    record Host(Path script, Workspace workspace, ControlPlane cluster, int apiPort, int rayPort) {
        static Host of(Build build, Workspace workspace, ControlPlane cluster) {
            InetAddress address = new InetSocketAddress(HOST_ADDRESS, 0).getAddress();
            Proxy api =
                    new Proxy(address, List.of(cluster.client().getMasterUrl().getPort()));
            return new Host(
                    build.file("e2e/operators/pod.sh"),
                    workspace,
                    cluster,
                    api.port(),
                    RayDashboard.serve(address, cluster));
        }
    }

    private final int number = NUMBERS.incrementAndGet();
    private final Host host;
    private final ObjectKey key;
    private final JsonNode template;
    private final JsonNode container;
    private final Path root;
    private final Set<Integer> listeners = new HashSet<>();
    private ServerProcess process;

    OperatorPod(Host host, JsonNode deployment) {
        this.host = host;
        key = ObjectKey.of(deployment);
        template = deployment.at("/spec/template");
        container = template.at("/spec/containers/0");
        root = host.workspace().processes().scratch().resolve("pod-" + number);
    }

    String name() {
        return key.name();
    }

    String address() {
        return "10.97.0." + number;
    }

    boolean isSelectedBy(JsonNode service) {
        return Json.strings(template.at("/metadata/labels"))
                .entrySet()
                .containsAll(Json.strings(service.at("/spec/selector")).entrySet());
    }

    int port(JsonNode numberOrName) {
        return numberOrName.isInt()
                ? numberOrName.intValue()
                : container
                        .path("ports")
                        .valueStream()
                        .filter(port -> port.path("name").equals(numberOrName))
                        .findFirst()
                        .orElseThrow()
                        .path("containerPort")
                        .intValue();
    }

    void expectListener(int port) {
        listeners.add(port);
    }

    void start(Path program) {
        String account = template.at("/spec/serviceAccountName")
                .asString(template.at("/spec/serviceAccount").asString("default"));
        Credentials credentials = host.cluster().serviceAccount(key.namespace(), account);
        Map.of("token", credentials.token(), "ca.crt", credentials.caPem(), "namespace", key.namespace())
                .forEach((file, content) -> write("/var/run/secrets/kubernetes.io/serviceaccount/" + file, content));
        Disk.directory(root.resolve("tmp"));
        writeVolumes();

        List<String> command = new ArrayList<>(List.of(
                host.script().toString(),
                address(),
                root.toString(),
                program.toAbsolutePath().toString()));
        command.addAll(Json.texts(container.path("args")));
        process = host.workspace()
                .processes()
                .start(host.cluster().name() + "-" + name(), host.workspace().logs(), command, environment());
    }

    /** Most operators make their own certificates in a Secret, and wait for those to appear in their volume. */
    void awaitReady() {
        process.await(name() + " on " + host.cluster().name(), () -> {
            writeVolumes();
            return isReady();
        });
    }

    private Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(Map.of(
                "KUBERNETES_SERVICE_HOST", HOST_ADDRESS,
                "KUBERNETES_SERVICE_PORT", Integer.toString(host.apiPort()),
                "HTTP_PROXY", "http://%s:%d".formatted(HOST_ADDRESS, host.rayPort())));
        for (JsonNode variable : container.path("env")) {
            variables.put(
                    Json.text(variable.path("name")),
                    switch (Json.text(variable.at("/valueFrom/fieldRef/fieldPath"))) {
                        case "metadata.namespace" -> key.namespace();
                        case "metadata.name" -> name();
                        default -> Json.text(variable.path("value"));
                    });
        }
        return variables;
    }

    private void writeVolumes() {
        for (JsonNode mount : container.path("volumeMounts")) {
            String path = Json.text(mount.path("mountPath"));
            String only = Json.text(mount.path("subPath"));
            filesOf(mount.path("name")).forEach((file, content) -> {
                if (only.isEmpty() || only.equals(file)) {
                    write(only.isEmpty() ? path + "/" + file : path, content);
                }
            });
        }
    }

    private Map<String, String> filesOf(JsonNode name) {
        JsonNode volume = template.at("/spec/volumes")
                .valueStream()
                .filter(each -> each.path("name").equals(name))
                .findFirst()
                .orElseThrow();
        String collection = "/api/v1/namespaces/" + key.namespace();
        if (volume.has("configMap")) {
            return Json.strings(
                    Tenant.read(host.cluster(), collection + "/configmaps/" + Json.text(volume.at("/configMap/name")))
                            .path("data"));
        }
        if (!volume.has("secret")) {
            return Map.of();
        }
        ObjectNode secret = (ObjectNode)
                Tenant.read(host.cluster(), collection + "/secrets/" + Json.text(volume.at("/secret/secretName")));
        return secret.path("data").propertyNames().stream()
                .collect(Collectors.toMap(file -> file, file -> Secrets.text(secret, file)));
    }

    /** A program must never see half a file. */
    private void write(String path, String content) {
        Path file = root.resolve(path.substring(1));
        if (!Files.exists(file) || !Disk.read(file).equals(content)) {
            Disk.directory(Disk.parent(file));
            try {
                Files.move(Disk.write(root.resolve("new"), content), file, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private boolean isReady() throws InterruptedException {
        JsonNode probe = container.at("/readinessProbe/httpGet");
        try {
            for (int port : listeners) {
                new Socket(address(), port).close();
            }
            return probe.isMissingNode()
                    || HTTP.send(
                                            HttpRequest.newBuilder(URI.create("http://%s:%d%s"
                                                            .formatted(
                                                                    address(),
                                                                    port(probe.path("port")),
                                                                    Json.text(probe.path("path")))))
                                                    .build(),
                                            HttpResponse.BodyHandlers.discarding())
                                    .statusCode()
                            == 200;
        } catch (IOException starting) {
            return false;
        }
    }
}
