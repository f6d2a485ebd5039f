package fairlead.bench.agent;

import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Prints each figure as it is measured, beside its target if it has one. */
record Report(PrintStream out) {
    void heading(String text) {
        out.printf("%n%s%n", text);
    }

    void row(String what, String figure) {
        out.printf("  %-52s %s%n", what, figure);
    }

    void row(String what, double value, String unit) {
        row(what, String.format(Locale.ROOT, "%.1f %s", value, unit));
    }

    void atMost(String what, double value, int target, String unit) {
        row(what, String.format(Locale.ROOT, "%.1f %s  %s", value, unit, verdict(value, target, unit)));
    }

    void times(String what, List<Duration> runs) {
        List<Double> seconds =
                runs.stream().sorted().map(run -> run.toMillis() / 1000.0).toList();
        String median = String.format(Locale.ROOT, "%.2f s", seconds.get(seconds.size() / 2));
        row(
                what,
                runs.size() == 1
                        ? median
                        : String.format(
                                Locale.ROOT,
                                "%s  (median of %d, %.2f to %.2f)",
                                median,
                                runs.size(),
                                seconds.get(0),
                                seconds.get(runs.size() - 1)));
    }

    private static String verdict(double value, int target, String unit) {
        return "(%s the target of %d %s)".formatted(value <= target ? "within" : "MISSES", target, unit);
    }
}
