package fairlead.e2e.backend;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.programs.Program;
import fairlead.sandbox.programs.Release;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Where the scenarios run, as {@code -Dfairlead.backend} says. */
public enum Backend {
    SANDBOX,
    /** An existing fleet, given by {@code -Dfairlead.kubeconfigs}. */
    FLEET,
    PODS,
    KIND,
    K3S;

    private static final String PROPERTY = "fairlead.backend";

    public static Backend current() {
        return named(System.getProperty(PROPERTY, SANDBOX.toString()));
    }

    static Backend named(String name) {
        return Stream.of(values())
                .filter(backend -> backend.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new SandboxException("-D%s is \"%s\". Use one of %s."
                        .formatted(PROPERTY, name, Stream.of(values()).toList())));
    }

    /** A CPU quantity. Real nodes are small and shared by many tests, so a unit is a hundredth of a CPU there. */
    public String cpu(int units) {
        return this == SANDBOX || units == 0 ? Integer.toString(units) : units * 10 + "m";
    }

    /** An image with {@code sh} and {@code sleep}. */
    public String jobImage() {
        return this == PODS ? NamespaceClusters.SHELL_IMAGE : System.getProperty("fairlead.jobImage", "busybox:1.37");
    }

    /** Says what this back end lacks before it is started, and fetches what it can. */
    public static void main(String[] arguments) {
        Build build = Build.current();
        try (Workspace workspace = current().workspace(build)) {
            if (current() == FLEET) {
                KubeconfigFleet.NAMES.forEach(name -> KubeconfigCluster.credentials(kubeconfigs(build), name));
            } else if (current() == SANDBOX) {
                Program.CONTROL_PLANE.forEach(program -> workspace.programs().find(program, Release.KUBERNETES));
            } else {
                current().clusters(build, workspace).prepare();
                workspace.programs().find(Program.HELM, Release.KUBERNETES);
            }
            workspace.programs().find(Program.KUBECTL, Release.KUBERNETES);
        } catch (SandboxException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    /** Returns once the workers are Ready on the hub. Logs go under {@code e2e/target}. */
    public KubeconfigFleet open(Build build) {
        Workspace workspace = workspace(build);
        try {
            return this == FLEET
                    ? KubeconfigFleet.given(workspace, kubeconfigs(build))
                    : ChartFleet.start(build, workspace, clusters(build, workspace));
        } catch (RuntimeException e) {
            workspace.close();
            throw e;
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private Workspace workspace(Build build) {
        return Workspace.open(build.root().resolve("e2e/target/" + this), System.out::println);
    }

    private Clusters clusters(Build build, Workspace workspace) {
        return switch (this) {
            case PODS -> new NamespaceClusters(build, workspace);
            case KIND -> new KindClusters(build, workspace, Host.current());
            case K3S -> new K3sClusters(workspace, Host.current());
            case SANDBOX, FLEET -> throw new IllegalStateException(this + " makes no clusters of real nodes");
        };
    }

    private static Path kubeconfigs(Build build) {
        String directory = System.getProperty("fairlead.kubeconfigs", "");
        if (directory.isEmpty()) {
            throw new SandboxException("KUBECONFIGS (-Dfairlead.kubeconfigs) is not set. Name a directory that has"
                    + " hub.kubeconfig, worker1.kubeconfig and worker2.kubeconfig, such as .sandbox.");
        }
        return build.root().resolve(directory);
    }
}
