package fairlead.bench.replay;

import java.io.PrintStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Prints a trace's mix, the figures of its replays, and whether they meet the targets. */
record Report(PrintStream out) {
    private static final double LEAST_PERCENT_BUSY = 95;
    private static final double MOST_PERCENT_ERROR = 20;

    private record Size(int least, int most) {
        boolean has(int gpus) {
            return gpus >= least && gpus <= most;
        }

        String title() {
            return least == most ? least + " GPU" : "%d to %d GPUs".formatted(least, most);
        }
    }

    private static final Size LARGEST = new Size(64, 128);
    private static final List<Size> SIZES =
            List.of(new Size(1, 1), new Size(2, 4), new Size(8, 8), new Size(16, 32), LARGEST);

    private record Wait(String title, Duration from, Duration under) {
        boolean has(Duration wait) {
            return wait.compareTo(from) >= 0 && wait.compareTo(under) < 0;
        }
    }

    private static final List<Wait> WAITS = List.of(
            new Wait("under 5 minutes", Duration.ZERO, Duration.ofMinutes(5)),
            new Wait("of 5 minutes to an hour", Duration.ofMinutes(5), Duration.ofHours(1)),
            new Wait("of an hour or more", Duration.ofHours(1), ChronoUnit.FOREVER.getDuration()));

    void describe(Trace trace) {
        List<TraceJob> jobs = trace.jobs().stream()
                .filter(job -> trace.measures(job.submitted()))
                .toList();
        out.printf(
                Locale.ROOT,
                "%d jobs are submitted in the measured time, with %.0f GPU hours.%n",
                jobs.size(),
                gpuHours(jobs));
        for (Size size : SIZES) {
            List<TraceJob> some =
                    jobs.stream().filter(job -> size.has(job.gpus())).toList();
            out.printf(
                    Locale.ROOT,
                    "  %-16s %6d jobs, %2.0f%% of the GPU hours%n",
                    size.title(),
                    some.size(),
                    100 * gpuHours(some) / gpuHours(jobs));
        }
    }

    void compare(Map<Variant, Outcome> outcomes) {
        out.println();
        print("", outcomes.keySet().stream().map(variant -> variant.title));
        print("---", outcomes.keySet().stream().map(variant -> "---"));
        BiConsumer<String, Function<Outcome, String>> row =
                (label, cell) -> print(label, outcomes.values().stream().map(cell));
        row.accept("GPUs busy, %", outcome -> figure(outcome.percentBusy()));
        row.accept("  with work that is kept, %", outcome -> figure(outcome.percentBusyWithWorkThatIsKept()));
        row.accept("Idle on held nodes, %", outcome -> figure(outcome.percentIdleOnHeldNodes()));
        row.accept("Idle on other nodes, %", outcome -> figure(outcome.percentIdleOnOtherNodes()));
        for (Size size : SIZES) {
            row.accept(
                    "Wait, %s: median; p95, h".formatted(size.title()),
                    outcome -> figure(outcome.hoursWaited(size::has, 50)) + "; "
                            + figure(outcome.hoursWaited(size::has, 95)));
        }
        row.accept("Evictions", outcome -> Long.toString(outcome.evictions()));
        row.accept("  most of one job", outcome -> Long.toString(outcome.mostEvictionsOfOneJob()));
        row.accept("GPU hours lost to eviction", outcome -> Long.toString(Math.round(outcome.gpuHoursLost())));
        row.accept("Waiting jobs that get an estimate, %", outcome -> figure(outcome.percentEstimated()));
        BiConsumer<String, Predicate<Outcome.Estimate>> errors = (label, which) -> row.accept(
                label, outcome -> "%s (%d)".formatted(figure(outcome.percentError(which, 50)), outcome.count(which)));
        errors.accept("Median error at submission, % (estimates)", Outcome.Estimate::isAtSubmission);
        for (Wait wait : WAITS) {
            errors.accept("  waits " + wait.title(), each -> each.isAtSubmission() && wait.has(each.waitToCome()));
        }
        errors.accept("In surveys, all that wait", Outcome.Estimate::isOfSurvey);
        errors.accept("  queued within the last hour", Outcome.Estimate::isForNewcomer);
    }

    /** Leaves out a target whose replays did not run. */
    void judge(Map<Variant, Outcome> outcomes) {
        out.println();
        Outcome on = outcomes.get(Variant.BACKFILL);
        Outcome off = outcomes.get(Variant.NO_BACKFILL);
        if (on != null) {
            verdict(
                    on.percentBusy() >= LEAST_PERCENT_BUSY,
                    "%s%% of GPUs are busy, and %s%% with work that is kept; the target is at least %s%% busy.",
                    on.percentBusy(),
                    on.percentBusyWithWorkThatIsKept(),
                    LEAST_PERCENT_BUSY);
        }
        if (on != null && off != null) {
            double with = on.hoursWaited(LARGEST::has, 95);
            double without = off.hoursWaited(LARGEST::has, 95);
            verdict(
                    with <= without,
                    "The largest jobs' p95 wait is %s h; the target is at most the %s h without backfill.",
                    with,
                    without);
        }
        Outcome exact = outcomes.get(Variant.TRUE_LIMITS);
        if (exact != null) {
            judgeError("at submission", exact.percentError(Outcome.Estimate::isAtSubmission, 50));
            judgeError(
                    "for jobs queued within an hour of a survey",
                    exact.percentError(Outcome.Estimate::isForNewcomer, 50));
        }
    }

    private void judgeError(String which, double percent) {
        verdict(
                percent < MOST_PERCENT_ERROR,
                "With true limits, the median error " + which + " is %s%%; the target is under %s%%.",
                percent,
                MOST_PERCENT_ERROR);
    }

    private void verdict(boolean isMet, String sentence, double... figures) {
        Object[] written = DoubleStream.of(figures).mapToObj(Report::figure).toArray();
        out.println((isMet ? "Met:    " : "MISSED: ") + sentence.formatted(written));
    }

    private void print(String label, Stream<String> cells) {
        out.printf("| %-42s |%s%n", label, cells.map(" %16s |"::formatted).collect(Collectors.joining()));
    }

    private static String figure(double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, "%.1f", value) : "none";
    }

    private static double gpuHours(Collection<TraceJob> jobs) {
        return jobs.stream().mapToDouble(job -> job.gpuHours(job.length())).sum();
    }
}
