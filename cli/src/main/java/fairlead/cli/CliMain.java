package fairlead.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.command.Invocation;
import fairlead.cli.output.Terminal;
import fairlead.runtime.logging.LogConfigurator;
import java.io.PrintWriter;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
public final class CliMain {
    private CliMain() {}

    public static void main(String[] args) {
        silenceLibraries();
        loadTlsInBackground();
        var out = new PrintWriter(System.out, true, UTF_8);
        var err = new PrintWriter(System.err, true, UTF_8);
        var invocation = new Invocation(System.getenv(), Clock.systemUTC(), out, err);
        int exit = run(invocation, args);
        ClassArchive.maintain(exit == 0 && invocation.hasUsedHub());
        System.exit(exit);
    }

    /** Libraries log what the one-line errors already say, so Logback is not even loaded unless a level is set. */
    static void silenceLibraries() {
        if (System.getProperty(LogConfigurator.LEVEL_PROPERTY) == null) {
            System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
            System.setProperty("slf4j.internal.verbosity", "WARN");
            // Vert.x and the JDK would print through java.util.logging instead.
            LogManager.getLogManager().reset();
        }
    }

    /** Setting up TLS takes about as long as reading the arguments and the kubeconfig, and needs neither. */
    private static void loadTlsInBackground() {
        var thread = new Thread("load-tls") {
            @Override
            public void run() {
                try {
                    SSLContext.getDefault().createSSLEngine();
                } catch (NoSuchAlgorithmException | RuntimeException unusable) {
                    // A command that needs TLS meets the same failure, and reports it.
                }
            }
        };
        thread.setDaemon(true);
        thread.start();
    }

    static int run(Invocation invocation, String... args) {
        try (invocation) {
            var line = new CommandLine(invocation);
            Map<String, String> exitCodes = new LinkedHashMap<>();
            Stream.of(ExitCode.values()).forEach(exit -> exitCodes.put(String.valueOf(exit.code()), exit.meaning()));
            String version =
                    Objects.requireNonNullElse(CliMain.class.getPackage().getImplementationVersion(), "(not packaged)");
            line.getCommandSpec().version("fairlead " + version).usageMessage().exitCodeList(exitCodes);
            Subcommands.neededFor(line.getCommandSpec(), args).forEach(line::addSubcommand);
            return line.registerConverter(Duration.class, CliMain::timeout)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .setOut(invocation.out())
                    .setErr(invocation.err())
                    .setParameterExceptionHandler((e, arguments) -> fail(invocation, usageError(e)))
                    .setExecutionExceptionHandler((e, command, parsed) -> fail(invocation, CommandException.of(e)))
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

    private static CommandException usageError(ParameterException e) {
        String guess = e instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? " Did you mean %s?".formatted(unmatched.getSuggestions().get(0))
                : "";
        String cause = String.valueOf(e.getMessage()).replaceFirst("\\.$", "");
        String command = e.getCommandLine().getCommandSpec().qualifiedName();
        return new CommandException(ExitCode.USAGE, "%s.%s See \"%s --help\".".formatted(cause, guess, command));
    }

    private static int fail(Invocation invocation, CommandException failure) {
        invocation.err().println("error: " + Terminal.safe(failure.getMessage()));
        return failure.exit().code();
    }
}
