package fairlead.e2e.scenarios.dashboard;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code fairlead dashboard} from dist/bin, and the address that it printed. */
final class RunningDashboard implements AutoCloseable {
    private static final Pattern PRINTED = Pattern.compile("(http://127\\.0\\.0\\.1:[0-9]+/)(#token=[0-9a-f]{32})\n");

    private final Processes processes = new Processes(Host.current());
    private final Matcher printed = PRINTED.matcher("");

    RunningDashboard(String name, String kubeconfig, String... flags) {
        List<String> command = new ArrayList<>(List.of(
                Build.current().file("dist/bin/fairlead").toString(),
                "dashboard",
                "--kubeconfig=" + Disk.write(processes.scratch().resolve("kubeconfig"), kubeconfig),
                "--request-timeout=50s"));
        command.addAll(List.of(flags));
        Disk.delete(Browser.logs().resolve(name + ".log"));
        ServerProcess server = processes.start(name, Browser.logs(), command, Map.of());
        server.await(
                "the dashboard's address",
                () -> printed.reset(Disk.read(server.log())).find());
    }

    String origin() {
        return printed.group(1);
    }

    /** The dashboard's address, including its token. */
    String url(String query) {
        return origin() + query + printed.group(2);
    }

    void stop() {
        processes.close();
    }

    @Override
    public void close() {
        stop();
    }
}
