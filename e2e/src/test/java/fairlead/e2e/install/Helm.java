package fairlead.e2e.install;

import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.programs.Program;
import fairlead.sandbox.programs.Release;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The helm program. It knows no cluster but the one that a call names with {@code --kubeconfig}. */
record Helm(Workspace workspace) {
    static final String MANAGER = chart("manager");
    static final String AGENT = chart("agent");

    CommandResult run(String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(
                0, workspace.programs().find(Program.HELM, Release.KUBERNETES).toString());
        return workspace.processes().run(Duration.ofMinutes(5), command);
    }

    /** Renders a chart for fairlead-system, without a cluster. */
    CommandResult template(String chart, String... flags) {
        List<String> arguments = new ArrayList<>(List.of("template", "fairlead", chart, "--namespace=fairlead-system"));
        arguments.addAll(List.of(flags));
        return run(arguments.toArray(String[]::new));
    }

    static String chart(String program) {
        return Build.current().file("deploy/charts/fairlead-" + program).toString();
    }

    /** The flag for one of the tests' sets of values. */
    static String values(String name) {
        return "--values=" + Build.current().file("e2e/src/test/resources/charts/" + name + ".yaml");
    }
}
