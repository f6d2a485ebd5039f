package fairlead.sandbox.programs;

import java.util.Optional;
import java.util.Set;

/** A program that the sandbox runs, and the conda-forge package that holds it. */
public enum Program {
    ETCD("etcd", "etcd"),
    API_SERVER("kube-apiserver", "kubernetes-server"),
    CONTROLLER_MANAGER("kube-controller-manager", "kubernetes-server"),
    SCHEDULER("kube-scheduler", "kubernetes-server"),
    KUBELET("kubelet", "kubernetes-server"),
    KUBE_PROXY("kube-proxy", "kubernetes-server"),
    KUBECTL("kubectl", "kubernetes-client"),
    HELM("helm", "kubernetes-helm"),
    PROMETHEUS("prometheus", "prometheus");

    /** All that a cluster with simulated nodes needs. */
    public static final Set<Program> CONTROL_PLANE = Set.of(ETCD, API_SERVER, CONTROLLER_MANAGER, SCHEDULER, KUBECTL);

    private final String fileName;
    private final String condaPackage;

    Program(String fileName, String condaPackage) {
        this.fileName = fileName;
        this.condaPackage = condaPackage;
    }

    public String fileName() {
        return fileName;
    }

    /** The oldest release that will do, for a program that is not released with Kubernetes. */
    Optional<Release> ownRelease() {
        return switch (this) {
            case ETCD -> Optional.of(Release.ETCD);
            case HELM -> Optional.of(Release.HELM);
            case PROMETHEUS -> Optional.of(Release.PROMETHEUS);
            default -> Optional.empty();
        };
    }

    String condaPackage() {
        return condaPackage;
    }
}
