package fairlead.e2e.scenarios;

import fairlead.e2e.host.Host;
import fairlead.e2e.host.Outcome;
import fairlead.e2e.host.Processes;
import fairlead.e2e.sandbox.Build;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs a launcher from dist/bin to its end. */
final class Programs {
    private Programs() {}

    static Outcome run(String launcher, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Build.current().file("dist/bin/" + launcher).toString()));
        command.addAll(List.of(arguments));
        try (Processes processes = new Processes(Host.current())) {
            return processes.run(Duration.ofSeconds(60), command);
        }
    }
}
