package fairlead.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import io.fabric8.kubernetes.client.Config;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point, and the options that every command shares. */
@Command(
        name = "fairlead",
        description = "Shows the jobs and the worker clusters of a Fairlead hub.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = CliMain.Version.class,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:Done.", "1:The hub or the kubeconfig could not be read.", "2:The command line is wrong."})
public final class CliMain {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The hub's kubeconfig. Default: the files in KUBECONFIG, or ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The hub's context. Default: the current one.")
    private String context = "";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The namespace to look in. Default: that of the context.")
    private String namespace = "";

    @Option(
            names = "--request-timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description = "How long to wait for each answer of the hub; 0 waits for ever. Default: 10s.")
    private Duration requestTimeout = Duration.ofSeconds(10);

    private final Map<String, String> environment;

    private CliMain(Map<String, String> environment) {
        this.environment = environment;
    }

    public static void main(String[] args) {
        // Libraries log what the one-line errors already say. JAVA_OPTS can turn that back on.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "off");
        var out = new PrintWriter(System.out, true, UTF_8);
        var err = new PrintWriter(System.err, true, UTF_8);
        System.exit(run(System.getenv(), Clock.systemUTC(), out, err, args));
    }

    static int run(Map<String, String> environment, Clock clock, PrintWriter out, PrintWriter err, String... args) {
        var main = new CliMain(environment);
        return new CommandLine(main)
                .addSubcommand(new ClustersCommand(main::connect, out, err))
                .addSubcommand(new JobsCommand(main::connect, clock, out, err))
                .registerConverter(Duration.class, CliMain::timeout)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((e, arguments) -> fail(err, explain(e), ExitCode.USAGE))
                .setExecutionExceptionHandler((e, command, parsed) -> fail(err, explain(e), ExitCode.SOFTWARE))
                .execute(args);
    }

    private Hub connect() {
        Config config = Kubeconfig.find(kubeconfig, environment).select(context);
        if (!namespace.isEmpty()) {
            config.setNamespace(namespace);
        }
        return new Hub(config, requestTimeout);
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
        return e instanceof InvalidInputException
                ? String.valueOf(e.getMessage())
                : "fairlead failed unexpectedly (%s). Please report this.".formatted(e);
    }

    private static int fail(PrintWriter err, String message, int exitCode) {
        err.println("error: " + Terminal.safe(message));
        return exitCode;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = CliMain.class.getPackage().getImplementationVersion();
            return new String[] {"fairlead " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
