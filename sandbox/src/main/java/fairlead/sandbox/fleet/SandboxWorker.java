package fairlead.sandbox.fleet;

import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.kubelet.Kubelet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;

/** A worker of the sandbox. Its control plane and kubelet offer what a real cluster cannot. */
public record SandboxWorker(WorkerSpec spec, ControlPlane controlPlane, Kubelet kubelet, FairleadProcess agent)
        implements Fleet.Worker {
    @Override
    public String name() {
        return spec.name();
    }

    @Override
    public KubernetesClient client() {
        return controlPlane.client();
    }

    @Override
    public Path kubeconfig() {
        return controlPlane.kubeconfig();
    }

    @Override
    public CommandResult tryKubectl(String... arguments) {
        return controlPlane.tryKubectl(arguments);
    }

    @Override
    public void apply(String manifests) {
        controlPlane.apply(manifests);
    }

    @Override
    public void endPod(Pod pod, int exitCode) {
        kubelet.endPod(pod, exitCode);
    }

    void stop() {
        agent.kill();
        kubelet.close();
        controlPlane.close();
    }
}
