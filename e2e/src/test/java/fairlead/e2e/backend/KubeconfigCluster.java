package fairlead.e2e.backend;

import fairlead.api.InvalidInputException;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.kubelet.PodScript;
import fairlead.sandbox.programs.Program;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** A cluster of which only a kubeconfig file is known. Its kubelets may be real or simulated. */
public final class KubeconfigCluster implements Fleet.Worker, AutoCloseable {
    private final Workspace workspace;
    private final String name;
    private final Path kubeconfig;
    private final KubernetesClient client;
    private final Deployed agent;

    KubeconfigCluster(Workspace workspace, Path directory, String name) {
        this.workspace = workspace;
        this.name = name;
        kubeconfig = file(directory, name);
        Config config = credentials(directory, name);
        // As in the sandbox: the first scenarios all start at once, against a manager that is still cold.
        config.setRequestTimeout(30_000);
        client = new KubernetesClientBuilder().withConfig(config).build();
        agent = new Deployed(this, "fairlead-agent", workspace.logs());
    }

    static Path file(Path directory, String name) {
        return directory.resolve(name + ".kubeconfig");
    }

    /** Reads the credentials from the kubeconfig file alone, never from the environment. */
    static Config credentials(Path directory, String name) {
        try {
            return fairlead.runtime.process.Program.credentials(file(directory, name));
        } catch (InvalidInputException e) {
            throw new SandboxException("Cluster %s: %s".formatted(name, e.getMessage()), e);
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public KubernetesClient client() {
        return client;
    }

    @Override
    public Path kubeconfig() {
        return kubeconfig;
    }

    @Override
    public CommandResult tryKubectl(String... arguments) {
        return run(Program.KUBECTL, "--cache-dir=" + scratch("kubectl"), arguments);
    }

    /** Runs helm in Fairlead's namespace, and throws if it fails. */
    void helm(String... arguments) {
        run(Program.HELM, "--namespace=" + Deployed.NAMESPACE, arguments).orThrow();
    }

    @Override
    public void apply(String manifests) {
        kubectl("apply", "--filename=" + Disk.write(scratch(UUID.randomUUID() + ".yaml"), manifests));
    }

    @Override
    public Deployed agent() {
        return agent;
    }

    /** Rewrites the pod's script, which both the simulated kubelet and a {@link RealPods} command keep reading. */
    @Override
    public void endPod(Pod pod, int exitCode) {
        PodResource live = client.pods().resource(pod);
        live.patch(
                PatchContext.of(PatchType.JSON_MERGE),
                "{\"metadata\": {\"annotations\": {\"%s\": \"0s\", \"%s\": \"%d\"}}}"
                        .formatted(PodScript.RUN_FOR, PodScript.EXIT_CODE, exitCode));
        Wait.until(
                "pod %s on %s to end".formatted(pod.getMetadata().getName(), name),
                () -> hasEnded(live.get()),
                () -> "Its command must follow its annotations.");
    }

    @Override
    public void close() {
        client.close();
    }

    private static boolean hasEnded(Pod pod) {
        return pod == null
                || Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase());
    }

    private CommandResult run(Program program, String flag, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                workspace.programs().find(program, Release.KUBERNETES).toString(), "--kubeconfig=" + kubeconfig, flag));
        command.addAll(List.of(arguments));
        return workspace.processes().run(Duration.ofMinutes(6), command);
    }

    private Path scratch(String file) {
        return workspace.processes().scratch().resolve(name).resolve(file);
    }
}
