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
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code make bench-scale}: the same trial at each size, and a table of them. */
public final class ScaleBench {
    private static final Map<String, ScaleTrial.Size> SIZES = Map.of(
            "small", new ScaleTrial.Size(3, 300, 1_000),
            "tenth", new ScaleTrial.Size(10, 5_000, 5_000),
            "full", new ScaleTrial.Size(100, 50_000, 50_000));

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
        Map<ScaleTrial.Size, ScaleTrial.Result> results = new LinkedHashMap<>();
        for (ScaleTrial.Size size : sizes) {
            out.printf("%d clusters, %d nodes, %d queued jobs%n", size.clusters(), size.nodes(), size.jobs());
            try (ScaleTrial trial = new ScaleTrial(build, size, seed, out)) {
                results.put(size, trial.run());
            }
        }
        out.println();
        print(out, "Clusters / nodes / queued jobs", results.keySet().stream());
        BiConsumer<String, ToDoubleFunction<ScaleTrial.Result>> row = (name, figure) -> print(
                out,
                name,
                results.values().stream()
                        .map(result -> String.format(Locale.ROOT, "%.1f", figure.applyAsDouble(result))));
        row.accept("Live heap, MiB", ScaleTrial.Result::liveHeap);
        row.accept("Peak resident memory, MiB", ScaleTrial.Result::peakResident);
        row.accept(
                "From kill -9 to dispatching, s",
                result -> (double) result.recovery().time().toMillis() / 1e3);
        row.accept("Jobs a second", result -> result.flow().jobsPerSecond());
        row.accept("Manager's CPU per job, ms", result -> result.flow().managerCpuPerJob());
        row.accept("Hub's CPU per job, ms", result -> result.flow().hubCpuPerJob());
        row.accept("Manager's writes per job", result -> result.flow().writesPerJob());
        row.accept(
                "Jobs running before preemption", result -> result.preemption().running());
        row.accept("Jobs preempted", result -> result.preemption().evictions());
        out.println("The longest time for which the core took no events, ms");
        row.accept("  in recovery", result ->
                (double) result.recovery().longestTurn().toMillis());
        row.accept("  while jobs flow", result ->
                (double) result.flow().longestTurn().toMillis());
        row.accept("  under preemption", result ->
                (double) result.preemption().longestTurn().toMillis());
    }

    private static ScaleTrial.Size size(String name) {
        ScaleTrial.Size size = SIZES.get(name);
        if (size == null) {
            throw new SandboxException(
                    "SIZES names \"%s\". Use small, tenth or full, with commas between.".formatted(name));
        }
        return size;
    }

    private static void print(PrintStream out, String name, Stream<?> cells) {
        out.printf("%-34s%s%n", name, cells.map("%22s"::formatted).collect(Collectors.joining()));
    }
}
