package fairlead.bench.scale;

import fairlead.api.Text;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.SandboxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a running manager's figures from outside. */
public record ManagerProbe(FairleadProcess manager, Workspace workspace) {
    private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");
    private static final Pattern PEAK_RESIDENT = Pattern.compile("VmHWM:\\s+(\\d+) kB");

    /** The sum of a metric's series that have this in their labels. */
    long metric(String name, String label) {
        return Math.round(sum(name, label));
    }

    /** The value of a metric in seconds, or zero while the manager does not serve it. */
    Duration duration(String name) {
        return Duration.ofNanos(Math.round(sum(name, "") * 1e9));
    }

    private double sum(String name, String label) {
        return manager.get("/metrics")
                .orElse("")
                .lines()
                .filter(line -> (line.startsWith(name + "{") || line.startsWith(name + " ")) && line.contains(label))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** The heap in use after a full garbage collection. */
    public double liveHeapMebibytes() {
        String jcmd =
                Path.of(System.getProperty("java.home", ""), "bin", "jcmd").toString();
        String histogram = workspace
                .processes()
                .run(Duration.ofMinutes(1), List.of(jcmd, pid(), "GC.class_histogram"))
                .orThrow();
        Disk.write(workspace.logs().resolve("heap.txt"), histogram);
        return number(HISTOGRAM_TOTAL, histogram) / (1 << 20);
    }

    double peakResidentMebibytes() {
        return number(PEAK_RESIDENT, Disk.read(Path.of("/proc", pid(), "status"))) / 1024;
    }

    private String pid() {
        return Long.toString(manager.started().process().pid());
    }

    private static double number(Pattern pattern, String text) {
        Matcher found = pattern.matcher(text);
        if (!found.find()) {
            throw new SandboxException("Expected %s in: %s".formatted(pattern, Text.oneLine(text)));
        }
        return Double.parseDouble(found.group(1));
    }
}
