package fairlead.cli.client;

import java.util.Locale;

/** What a cluster is to a command, and how the user chose it. */
public enum Target {
    HUB("--kubeconfig", "--context"),
    WORKER("--worker-kubeconfig", "the worker's context");

    /** The flag that names the cluster's kubeconfig. */
    final String fileFlag;

    /** What selects the cluster within its kubeconfig. */
    final String chooser;

    Target(String fileFlag, String chooser) {
        this.fileFlag = fileFlag;
        this.chooser = chooser;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
