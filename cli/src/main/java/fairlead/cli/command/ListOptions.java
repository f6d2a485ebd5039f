package fairlead.cli.command;

import fairlead.api.Json;
import fairlead.cli.output.Format;
import fairlead.cli.output.OutputOption;
import fairlead.cli.output.Terminal;
import fairlead.runtime.kube.ApiPath;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The flags of the commands that list, and the list that they ask for. */
public final class ListOptions {
    /** A column of a table; a wide column is shown only with {@code -o wide}. */
    public record Column<T>(String header, boolean isWide, Function<T, String> cell) {
        public static <T> Column<T> of(String header, Function<T, String> cell) {
            return new Column<>(header, false, cell);
        }

        public static <T> Column<T> wide(String header, Function<T, String> cell) {
            return new Column<>(header, true, cell);
        }
    }

    @Mixin
    private final OutputOption output = new OutputOption();

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            description = "Only those with these labels, such as region=eu,tier!=spot.")
    public String selector = "";

    @Option(names = "--no-headers", description = "Leave out the table's first line.")
    private boolean noHeaders;

    public boolean isWide() {
        return output.format() == Format.WIDE;
    }

    public ApiPath select(ApiPath path) {
        return path.with("labelSelector", selector);
    }

    public <T> void print(
            Invocation invocation, List<T> items, List<Column<T>> columns, Function<T, JsonNode> data, String ifEmpty) {
        PrintWriter out = invocation.out();
        Format format = output.format();
        if (format.isData()) {
            format.print(out, Format.list(items.stream().map(data).toList()));
        } else if (items.isEmpty()) {
            invocation.err().println(ifEmpty);
        } else {
            List<Column<T>> shown = columns.stream()
                    .filter(column -> format == Format.WIDE || !column.isWide())
                    .toList();
            List<List<String>> rows = items.stream()
                    .map(item -> shown.stream()
                            .map(column -> column.cell().apply(item))
                            .toList())
                    .toList();
            if (noHeaders) {
                Terminal.printRows(out, rows);
            } else {
                Terminal.printTable(out, shown.stream().map(Column::header).toList(), rows);
            }
        }
    }

    /** kubectl hides managedFields too. */
    public static JsonNode withoutManagedFields(JsonNode object) {
        if (object.path("metadata") instanceof ObjectNode metadata) {
            metadata.remove("managedFields");
        }
        return object;
    }

    /** The text at a JSON pointer, as a table shows it. */
    public static String cell(JsonNode object, String pointer) {
        return Terminal.orNone(Json.text(object.at(pointer)));
    }
}
