package fairlead.cli.command;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.cli.output.Format;
import fairlead.cli.output.OutputOption;
import fairlead.cli.output.Terminal;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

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

    /** Prints Kubernetes objects by name. As with kubectl, their data has no managedFields. */
    public void printObjects(
            Invocation invocation, List<JsonNode> objects, List<Column<JsonNode>> columns, String ifEmpty) {
        objects.forEach(object -> Json.remove(object, "/metadata/managedFields"));
        print(
                invocation,
                objects.stream().sorted(Comparator.comparing(ObjectKey::of)).toList(),
                columns,
                object -> object,
                ifEmpty);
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
            List<String> header = shown.stream().map(Column::header).toList();
            Terminal.printTable(out, noHeaders ? List.of() : header, rows);
        }
    }

    /** The text at a JSON pointer, as a table shows it. */
    public static String cell(JsonNode object, String pointer) {
        return Terminal.orNone(Json.text(object.at(pointer)));
    }
}
