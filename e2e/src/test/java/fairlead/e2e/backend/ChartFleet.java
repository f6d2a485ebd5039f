package fairlead.e2e.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.kube.Secrets;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Wait;
import io.fabric8.kubernetes.api.model.Node;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** New clusters with the charts and this build's images installed, the same way whatever made the clusters. */
public final class ChartFleet extends KubeconfigFleet {
    private static final String MANAGER = "fairlead-manager";
    private static final String AGENT = "fairlead-agent";
    private static final int AGENT_NODE_PORT = 30443;

    private final Build build;
    private final Clusters clusters;

    private ChartFleet(Build build, Workspace workspace, Clusters clusters) {
        super(workspace, workspace.directory());
        this.build = build;
        this.clusters = clusters;
    }

    static ChartFleet start(Build build, Workspace workspace, Clusters clusters) {
        clusters.prepare();
        System.out.printf("Starting the clusters %s; logs are in %s%n", NAMES, workspace.logs());
        ChartFleet fleet;
        try {
            together(NAMES, name -> {
                Path kubeconfig = KubeconfigCluster.file(workspace.directory(), name);
                Disk.delete(kubeconfig);
                Path image = image(build, name.equals("hub") ? MANAGER : AGENT).file();
                clusters.create(name, List.of(image), kubeconfig);
            });
            fleet = new ChartFleet(build, workspace, clusters);
        } catch (RuntimeException e) {
            clusters.close();
            throw e;
        }
        try {
            fleet.install();
            return fleet;
        } catch (RuntimeException e) {
            fleet.close();
            throw e;
        }
    }

    /** Installs or upgrades both charts, registers the workers by kubeconfig Secret, and waits for their agents. */
    public void install(String... values) {
        System.out.println("Installing the charts");
        together(NAMES, name -> {
            if (name.equals(hub().name())) {
                String[] exposure = {
                    "--set=agentService.type=NodePort,agentService.nodePort=" + AGENT_NODE_PORT,
                    "--set=agentUrl=wss://%s:%d".formatted(address(hub()), AGENT_NODE_PORT),
                    // An agent is ready only once it is registered, so only this chart is waited for.
                    "--wait"
                };
                install(hub(), MANAGER, Stream.concat(Stream.of(exposure), Stream.of(values)));
            } else {
                install((KubeconfigCluster) worker(name), AGENT, Stream.of(values));
            }
        });
        workerClusters().forEach(this::register);
        restore();
        System.out.print(hub().kubectl("get", "workerclusters"));
    }

    public void uninstall() {
        saveLogs();
        hub().helm("uninstall", MANAGER, "--wait");
        together(workerClusters(), worker -> worker.helm("uninstall", AGENT, "--wait"));
    }

    /**
     * Waits for the agent's link: the kubeconfig alone would make the worker Ready, and leave the agent's chart
     * untested.
     */
    @Override
    boolean isInOrder(JsonNode workerStatus) {
        return super.isInOrder(workerStatus)
                && Json.text(workerStatus.path("link")).equals("Agent");
    }

    @Override
    void removeClusters() {
        clusters.close();
    }

    private void install(KubeconfigCluster cluster, String chart, Stream<String> flags) {
        ImageArchive image = image(build, chart);
        Stream<String> common = Stream.of(
                "upgrade",
                "--install",
                chart,
                build.file("deploy/charts/" + chart).toString(),
                "--create-namespace",
                "--set-string=image.repository=%s,image.tag=%s,image.pullPolicy=Never"
                        .formatted(image.repository(), image.tag()));
        cluster.helm(Stream.concat(common, flags).toArray(String[]::new));
    }

    private void register(KubeconfigCluster worker) {
        String token = worker.kubectl(
                        "create", "token", "fairlead-hub", "--namespace=" + Deployed.NAMESPACE, "--duration=24h")
                .strip();
        String ca = new String(
                Base64.getDecoder().decode(worker.client().getConfiguration().getCaCertData()), UTF_8);
        var credentials = new Credentials(worker.name(), "https://%s:6443".formatted(address(worker)), ca, token);
        hub().apply("""
                apiVersion: v1
                kind: Secret
                metadata: {name: %1$s-secret, namespace: %2$s}
                data: {kubeconfig: %3$s}
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: MultiKueueCluster
                metadata: {name: %1$s}
                spec: {clusterSource: {kubeConfig: {locationType: Secret, location: %1$s-secret}}}
                """.formatted(worker.name(), Deployed.NAMESPACE, Secrets.encode(credentials.kubeconfig())));
    }

    /**
     * The address of the control plane's node, which the other clusters reach and the API server's certificate names.
     */
    private static String address(KubeconfigCluster cluster) {
        Wait.until(
                "the nodes of " + cluster.name(),
                () -> cluster.tryKubectl("wait", "nodes", "--all", "--for=condition=Ready", "--timeout=10s")
                                .exitCode()
                        == 0,
                () -> cluster.tryKubectl("describe", "nodes").out());
        return cluster.client().nodes().list().getItems().stream()
                .sorted(Comparator.comparing(ChartFleet::isControlPlane).reversed())
                .flatMap(node -> node.getStatus().getAddresses().stream())
                .filter(address -> address.getType().equals("InternalIP"))
                .findFirst()
                .orElseThrow()
                .getAddress();
    }

    private static boolean isControlPlane(Node node) {
        return node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/control-plane");
    }

    private static ImageArchive image(Build build, String name) {
        return ImageArchive.read(build.file("target/images/" + name + ".tar"));
    }

    /**
     * Runs the tasks in parallel and waits for all, so that nothing is still starting when a failure triggers the
     * clean-up.
     */
    private static <T> void together(List<T> items, Consumer<T> task) {
        try {
            CompletableFuture.allOf(items.stream()
                            .map(item -> CompletableFuture.runAsync(
                                    () -> task.accept(item), work -> new Thread(work).start()))
                            .toArray(CompletableFuture[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
