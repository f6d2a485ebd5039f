package fairlead.cli.client;

import java.util.Locale;

/** What a cluster is to a command, and how the user chose it. */
public enum Target {
    HUB("--kubeconfig", "--context"),
    WORKER("--worker-kubeconfig", "the worker's context");

    private final String fileFlag;
    private final String chooser;

    Target(String fileFlag, String chooser) {
        this.fileFlag = fileFlag;
        this.chooser = chooser;
    }

    String fileFlag() {
        return fileFlag;
    }

    String chooser() {
        return chooser;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
