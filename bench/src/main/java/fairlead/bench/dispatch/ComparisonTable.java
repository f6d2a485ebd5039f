package fairlead.bench.dispatch;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** A Markdown table with a column for each dispatcher, and one for Fairlead's figure over Kueue's if both ran. */
final class ComparisonTable<T> {
    private final Map<String, T> results;
    private final PrintStream out;
    private final boolean hasRatio;

    ComparisonTable(String title, Map<String, T> results, PrintStream out) {
        this.results = results;
        this.out = out;
        // Beside several set-ups of Kueue, a ratio to one of them could flatter Fairlead.
        hasRatio = results.containsKey("Fairlead")
                && results.keySet().stream()
                        .filter(name -> name.startsWith("Kueue"))
                        .toList()
                        .equals(List.of("Kueue"));
        List<String> heads = new ArrayList<>(results.keySet());
        if (hasRatio) {
            heads.add("Ratio");
        }
        out.println();
        print(title, heads);
        print("---", heads.stream().map(head -> "---").toList());
    }

    ComparisonTable<T> row(String label, ToDoubleFunction<T> figure) {
        List<String> cells = new ArrayList<>();
        results.values().forEach(result -> cells.add(String.format(Locale.ROOT, "%.1f", figure.applyAsDouble(result))));
        if (hasRatio) {
            double ratio = figure.applyAsDouble(results.get("Fairlead")) / figure.applyAsDouble(results.get("Kueue"));
            cells.add(Double.isFinite(ratio) ? String.format(Locale.ROOT, "%.2f", ratio) : "");
        }
        print(label, cells);
        return this;
    }

    private void print(String label, List<String> cells) {
        out.printf("| %-46s |", label);
        cells.forEach(cell -> out.printf(" %8s |", cell));
        out.println();
    }
}
