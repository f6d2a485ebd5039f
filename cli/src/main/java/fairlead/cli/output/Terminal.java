package fairlead.cli.output;

import fairlead.api.kube.Conditions;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Text as kubectl lays it out. Whatever other people wrote passes through {@link #safe}. */
public final class Terminal {
    public static final String NONE = "<none>";

    private static final int GAP = 3;
    private static final Pattern BREAKS = Pattern.compile("(?:\\R|\\t)++");
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}]");

    private Terminal() {}

    /** One line, with nothing that could move the cursor, recolour the screen or reverse the text. */
    public static String safe(String text) {
        return CONTROLS.matcher(BREAKS.matcher(text).replaceAll(" ")).replaceAll("?");
    }

    /** An empty header is left out. */
    public static void printTable(PrintWriter out, List<String> header, List<List<String>> rows) {
        List<List<String>> lines = Stream.concat(header.isEmpty() ? Stream.empty() : Stream.of(header), rows.stream())
                .map(row -> row.stream().map(Terminal::safe).toList())
                .toList();
        int[] widths = new int[lines.isEmpty() ? 0 : lines.get(0).size()];
        for (List<String> line : lines) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], line.get(column).length()));
        }
        for (List<String> line : lines) {
            var text = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = line.get(column);
                text.append(cell).append(" ".repeat(widths[column] - cell.length() + GAP));
            }
            out.append(text.toString().stripTrailing()).append('\n');
        }
        out.flush();
    }

    public static String orNone(String text) {
        return text.isEmpty() ? NONE : text;
    }

    /** True, False or Unknown. */
    public static String status(JsonNode object, String condition) {
        return Conditions.of(object.path("status"))
                .find(condition)
                .path("status")
                .asString("Unknown");
    }

    /** An age in the largest unit of which it holds at least two. */
    public static String age(Duration age) {
        if (age.toDays() >= 2) {
            return age.toDays() + "d";
        }
        if (age.toHours() >= 2) {
            return age.toHours() + "h";
        }
        return age.toMinutes() >= 2 ? age.toMinutes() + "m" : Math.max(0, age.toSeconds()) + "s";
    }
}
