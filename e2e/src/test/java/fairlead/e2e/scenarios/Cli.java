package fairlead.e2e.scenarios;

import fairlead.api.Json;
import fairlead.e2e.Fleet;
import fairlead.e2e.host.Outcome;
import fairlead.e2e.sandbox.Build;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs dist/bin/fairlead with a kubeconfig, as a user does. */
record Cli(Path kubeconfig, String namespace) {
    static Cli on(Fleet.Cluster hub) {
        return new Cli(hub.kubeconfig(), "default");
    }

    Cli in(String namespace) {
        return new Cli(kubeconfig, namespace);
    }

    Outcome tryRun(String... arguments) {
        return Programs.run("fairlead", withFlags(arguments).toArray(String[]::new));
    }

    /** What it printed. A failure is thrown, with its message. */
    String run(String... arguments) {
        return tryRun(arguments).orThrow();
    }

    JsonNode json(String... arguments) {
        return Json.MAPPER.readTree(
                run(Stream.concat(Stream.of(arguments), Stream.of("-o", "json")).toArray(String[]::new)));
    }

    /** The whole command line, for a command that goes on while the test does. */
    List<String> command(String... arguments) {
        String launcher = Build.current().file("dist/bin/fairlead").toString();
        return Stream.concat(Stream.of(launcher), withFlags(arguments)).toList();
    }

    private Stream<String> withFlags(String... arguments) {
        // The machine that runs the tests is busy.
        return Stream.concat(
                Stream.of("--kubeconfig", kubeconfig.toString(), "-n", namespace, "--request-timeout", "50s"),
                Stream.of(arguments));
    }
}
