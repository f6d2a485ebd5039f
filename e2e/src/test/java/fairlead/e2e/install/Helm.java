package fairlead.e2e.install;

import fairlead.e2e.cluster.Workspace;
import fairlead.e2e.host.Outcome;
import fairlead.e2e.programs.Program;
import fairlead.e2e.programs.Release;
import fairlead.e2e.sandbox.Build;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The helm program. It knows no cluster but the one that a call names with {@code --kubeconfig}. */
record Helm(Workspace workspace) {
    static final String MANAGER = chart("fairlead-manager");
    static final String AGENT = chart("fairlead-agent");

    Outcome run(String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(
                0, workspace.programs().find(Program.HELM, Release.KUBERNETES).toString());
        return workspace.processes().run(Duration.ofMinutes(5), command);
    }

    /** Renders a chart for fairlead-system, without a cluster. */
    Outcome template(String chart, String... flags) {
        List<String> arguments = new ArrayList<>(List.of("template", "fairlead", chart, "--namespace=fairlead-system"));
        arguments.addAll(List.of(flags));
        return run(arguments.toArray(String[]::new));
    }

    private static String chart(String name) {
        return Build.current().file("deploy/charts/" + name).toString();
    }
}
