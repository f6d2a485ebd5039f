package fairlead.bench.dispatch;

import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** One run of {@code make bench}. Each dispatcher gets fresh clusters, and has the machine to itself. */
public final class DispatchBench {
    private DispatchBench() {}

    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            run(build, System.out);
            return 0;
        });
    }

    private static void run(Build build, PrintStream out) throws InterruptedException {
        Settings settings = Settings.fromProperties();
        if (settings.kueue().isEmpty()) {
            out.println("To compare with Kueue, set KUEUE and KUEUE_MANIFESTS; see docs/performance.md.");
        }
        var fairlead = new FairleadDispatcher(ProgramCaches.train(build, out));
        Map<String, ThroughputTrial.Result> results = new LinkedHashMap<>();
        for (Dispatcher dispatcher : with(settings.kueue().stream(), new BaselineDispatcher(), fairlead)) {
            if (settings.includes("throughput", dispatcher)) {
                out.printf(
                        "Throughput of %s: bursts of %d jobs on %d workers%n",
                        dispatcher.name(), settings.jobs(), settings.workers());
                results.put(dispatcher.name(), ThroughputTrial.measure(build, dispatcher, settings));
            }
        }
        if (!results.isEmpty()) {
            print(new ComparisonTable<>("Cold", results, out), ThroughputTrial.Result::cold);
            print(new ComparisonTable<>("Warm", results, out), ThroughputTrial.Result::warm);
        }

        Map<String, Timeline> timelines = new LinkedHashMap<>();
        Stream<KueueDispatcher> kueues =
                settings.kueue().stream().flatMap(kueue -> Stream.of(kueue, kueue.withoutLimitOnHub()));
        for (Dispatcher dispatcher : with(kueues, fairlead)) {
            if (settings.includes("placement", dispatcher)) {
                out.printf("%nPlacement by %s, with seed %d%n", dispatcher.name(), settings.seed());
                timelines.put(dispatcher.name(), PlacementTrial.measure(build, dispatcher, settings.seed()));
            }
        }
        if (!timelines.isEmpty()) {
            print(new ComparisonTable<>("Placement", timelines, out));
        }
    }

    private static List<Dispatcher> with(Stream<KueueDispatcher> kueues, Dispatcher... others) {
        return Stream.concat(Stream.of(others), kueues).toList();
    }

    private static void print(
            ComparisonTable<ThroughputTrial.Result> table,
            Function<ThroughputTrial.Result, ThroughputTrial.Phase> phase) {
        Function<ThroughputTrial.Result, ThroughputTrial.Burst> burst = phase.andThen(ThroughputTrial.Phase::burst);
        table.row("Jobs a second", result -> burst.apply(result).jobsPerSecond())
                .row(
                        "Burst: submit to complete, median, ms",
                        result -> burst.apply(result).untilComplete().millisAt(50))
                .row(
                        "Burst: submit to complete, p99, ms",
                        result -> burst.apply(result).untilComplete().millisAt(99))
                .row(
                        "Idle: submit to runnable, median, ms",
                        result -> phase.apply(result).idle().millisAt(50))
                .row(
                        "Idle: submit to runnable, p99, ms",
                        result -> phase.apply(result).idle().millisAt(99))
                .row("API writes per job", result -> burst.apply(result).writes())
                .row(
                        "Dispatcher CPU per job, ms",
                        result -> burst.apply(result).cpu().dispatcher())
                .row(
                        "The hub's CPU per job, ms",
                        result -> burst.apply(result).cpu().hub())
                .row(
                        "The workers' CPU per job, ms",
                        result -> burst.apply(result).cpu().workers())
                .row(
                        "The harness's CPU per job, ms",
                        result -> burst.apply(result).cpu().harness());
    }

    private static void print(ComparisonTable<Timeline> table) {
        table.row("GPUs busy while jobs that fit wait, %", Timeline::percentBusyWhileJobsFit)
                .row("GPUs busy from first to last, %", Timeline::percentBusy)
                .row(
                        "Until the last job that ran had ended, s",
                        timeline -> timeline.end().toMillis() / 1e3)
                .row("Jobs that never ran", Timeline::unfinished)
                .row(
                        "Wait of one-GPU jobs, median, s",
                        timeline -> Percentiles.of(timeline.waits(job -> job.pods() == 1))
                                        .millisAt(50)
                                / 1e3)
                .row(
                        "Wait of gangs, median, s",
                        timeline -> Percentiles.of(timeline.waits(job -> job.pods() > 1))
                                        .millisAt(50)
                                / 1e3)
                .row(
                        "Wait of all, p99, s",
                        timeline -> Percentiles.of(timeline.waits(job -> true)).millisAt(99) / 1e3);
    }
}
