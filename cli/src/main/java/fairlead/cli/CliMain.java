package fairlead.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.command.HubOptions;
import fairlead.cli.command.Invocation;
import fairlead.cli.output.Terminal;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
        name = "fairlead",
        description = "Shows and steers the jobs, queues and worker clusters of a Fairlead hub.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = CliMain.Version.class,
        exitCodeListHeading = "%nExit codes:%n")
public final class CliMain {
    @Mixin
    private final HubOptions options = new HubOptions();

    private CliMain() {}

    public static void main(String[] args) {
        // Libraries log what the one-line errors already say. JAVA_OPTS can turn that back on.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "off");
        var out = new PrintWriter(System.out, true, UTF_8);
        var err = new PrintWriter(System.err, true, UTF_8);
        var main = new CliMain();
        var invocation = new Invocation(main.options, System.getenv(), Clock.systemUTC(), out, err);
        int exit = main.execute(invocation, args);
        ClassArchive.maintain(exit == 0 && invocation.hasUsedHub());
        System.exit(exit);
    }

    static int run(Map<String, String> environment, Clock clock, PrintWriter out, PrintWriter err, String... args) {
        var main = new CliMain();
        return main.execute(new Invocation(main.options, environment, clock, out, err), args);
    }

    private int execute(Invocation invocation, String... args) {
        PrintWriter err = invocation.err();
        try (invocation) {
            var line = new CommandLine(this);
            Map<String, String> exitCodes = new LinkedHashMap<>();
            Stream.of(ExitCode.values()).forEach(exit -> exitCodes.put(String.valueOf(exit.code()), exit.meaning()));
            line.getCommandSpec().usageMessage().exitCodeList(exitCodes);
            Commands.all(invocation).forEach(line::addSubcommand);
            return line.registerConverter(Duration.class, CliMain::timeout)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .setOut(invocation.out())
                    .setErr(err)
                    .setParameterExceptionHandler((e, arguments) -> fail(err, explain(e), ExitCode.USAGE))
                    .setExecutionExceptionHandler((e, command, parsed) -> fail(
                            err, explain(e), e instanceof CommandException failure ? failure.exit() : ExitCode.FAILED))
                    .execute(args);
        }
    }

    private static Duration timeout(String text) {
        try {
            Duration timeout = Durations.parse(text.matches("[0-9]+") ? text + "s" : text);
            if (timeout.isNegative() || timeout.toMillis() > Integer.MAX_VALUE) {
                throw new TypeConversionException(text + " is not between 0 and 24 days");
            }
            return timeout;
        } catch (InvalidInputException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static String explain(Exception e) {
        if (e instanceof ParameterException usage) {
            String guess = usage instanceof UnmatchedArgumentException unmatched
                            && !unmatched.getSuggestions().isEmpty()
                    ? " Did you mean %s?".formatted(unmatched.getSuggestions().get(0))
                    : "";
            return "%s.%s See \"%s --help\"."
                    .formatted(
                            String.valueOf(usage.getMessage()).replaceFirst("\\.$", ""),
                            guess,
                            usage.getCommandLine().getCommandSpec().qualifiedName());
        }
        return e instanceof CommandException || e instanceof InvalidInputException
                ? String.valueOf(e.getMessage())
                : "fairlead failed unexpectedly (%s). Please report this.".formatted(e);
    }

    private static int fail(PrintWriter err, String message, ExitCode exit) {
        err.println("error: " + Terminal.safe(message));
        return exit.code();
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = CliMain.class.getPackage().getImplementationVersion();
            return new String[] {"fairlead " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
