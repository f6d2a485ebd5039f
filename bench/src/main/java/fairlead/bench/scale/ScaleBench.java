package fairlead.bench.scale;

import fairlead.api.Counts;
import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.SandboxException;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code make bench-scale}: the same trial at each size, and a table of them. */
public final class ScaleBench {
    private static final Map<String, ScaleTrial.Size> SIZES = Map.of(
            "small", new ScaleTrial.Size(3, 300, 3_000, 300),
            "tenth", new ScaleTrial.Size(10, 5_000, 5_000, 5_000),
            "third", new ScaleTrial.Size(30, 15_000, 15_000, 1_500),
            "full", new ScaleTrial.Size(100, 50_000, 50_000, 5_000));

    private ScaleBench() {}

    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            run(build, System.out);
            return 0;
        });
    }

    private static void run(Build build, PrintStream out) throws InterruptedException {
        int seed = Counts.positive("SEED", System.getProperty("fairlead.bench.SEED", ""));
        List<ScaleTrial.Size> sizes = Stream.of(
                        System.getProperty("fairlead.bench.SIZES", "").split(",", -1))
                .map(ScaleBench::size)
                .toList();
        out.println(
                "The manager, the hub's API server and etcd are real. The agents and their nodes are simulated, on real WebSockets.");
        Map<ScaleTrial.Size, Map<String, Double>> results = new LinkedHashMap<>();
        for (ScaleTrial.Size size : sizes) {
            out.printf("%d clusters, %d nodes, %d queued jobs%n", size.clusters(), size.nodes(), size.jobs());
            try (ScaleTrial trial = new ScaleTrial(build, size, seed, out)) {
                results.put(
                        size,
                        trial.run(Pattern.compile(System.getProperty("fairlead.bench.ONLY", ""))
                                .asPredicate()));
            }
        }
        out.println();
        print(out, "Clusters / nodes / queued jobs", results.keySet().stream());
        for (String row : results.values().iterator().next().keySet()) {
            print(
                    out,
                    row,
                    results.values().stream().map(figures -> String.format(Locale.ROOT, "%.1f", figures.get(row))));
        }
    }

    private static ScaleTrial.Size size(String name) {
        ScaleTrial.Size size = SIZES.get(name);
        if (size == null) {
            throw new SandboxException(
                    "SIZES names \"%s\". Use small, tenth, third or full, with commas between.".formatted(name));
        }
        return size;
    }

    private static void print(PrintStream out, String name, Stream<?> cells) {
        out.printf("%-48s%s%n", name, cells.map("%22s"::formatted).collect(Collectors.joining()));
    }
}
