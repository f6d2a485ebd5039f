package fairlead.e2e.programs;

/** A program that the sandbox runs, and the conda-forge package that holds it. */
public enum Program {
    ETCD("etcd", "etcd"),
    API_SERVER("kube-apiserver", "kubernetes-server"),
    CONTROLLER_MANAGER("kube-controller-manager", "kubernetes-server"),
    SCHEDULER("kube-scheduler", "kubernetes-server"),
    KUBECTL("kubectl", "kubernetes-client");

    private final String fileName;
    private final String condaPackage;

    Program(String fileName, String condaPackage) {
        this.fileName = fileName;
        this.condaPackage = condaPackage;
    }

    public String fileName() {
        return fileName;
    }

    String condaPackage() {
        return condaPackage;
    }
}
