package fairlead.cli.output;

import picocli.CommandLine.Option;

/** The flag {@code -o}, as a mixin. */
public final class OutputOption {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "One of json, yaml and wide.")
    private Format format = Format.TEXT;

    public Format format() {
        return format;
    }
}
