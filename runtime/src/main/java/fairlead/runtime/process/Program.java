package fairlead.runtime.process;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.runtime.limits.RuntimeLimits;
import fairlead.runtime.logging.LogFormat;
import fairlead.runtime.socket.Address;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** What the manager and the agent do alike as processes: flags, own credentials, start and a clean stop. */
public final class Program {
    private static final Logger LOG = LoggerFactory.getLogger(Program.class);

    /** A program's body. Both methods are called on one Vert.x context. */
    public interface Service {
        /** Completes only if the program must end; a failure is logged and gives exit status 1. */
        Future<?> run();

        Future<?> stop();
    }

    static final class SharedFlags {
        @CommandLine.Option(
                names = "--log-format",
                paramLabel = "FORMAT",
                defaultValue = "text",
                description = "One record a line, as text or json.")
        void setLogFormat(LogFormat format) {
            format.use();
        }
    }

    private Program() {}

    public static String version() {
        return Objects.requireNonNullElse(Program.class.getPackage().getImplementationVersion(), "development");
    }

    /** The host's name, for people to read, and a random part, so that no two processes share a Lease identity. */
    public static String newInstanceName() {
        return Objects.requireNonNullElse(System.getenv("HOSTNAME"), "fairlead") + "_" + UUID.randomUUID();
    }

    /** The time of day now plus the time that passes, so that no wait is cut short when the clock is set. */
    public static InstantSource steadyClock() {
        Instant start = Instant.now();
        long startNanos = System.nanoTime();
        return () -> start.plusNanos(System.nanoTime() - startNanos);
    }

    /** Parses the flags and calls the command. Bad input gives one message and exit status 2. */
    public static int execute(Callable<Integer> command, String... args) {
        CommandLine line =
                new CommandLine(command).addMixin("shared", new SharedFlags()).setExpandAtFiles(false);
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, bug) -> LOG.error("Thread {} has died", thread.getName(), bug));
        line.getCommandSpec().version(line.getCommandName() + " " + version());
        line.registerConverter(Address.class, converter(Address::parse));
        line.registerConverter(Duration.class, converter(Durations::parse));
        line.setParameterExceptionHandler((bad, unused) -> {
            line.getErr().println(line.getCommandName() + ": " + bad.getMessage());
            CommandLine.UnmatchedArgumentException.printSuggestions(bad, line.getErr());
            line.getErr().println("See " + line.getCommandName() + " --help.");
            return 2;
        });
        line.setExecutionExceptionHandler((failure, unusedLine, unusedResult) -> {
            if (!(failure instanceof InvalidInputException)) {
                LOG.error("Cannot go on", failure);
                return 1;
            }
            if (LogFormat.current() == LogFormat.JSON) {
                LOG.error("{}", failure.getMessage());
            } else {
                line.getErr().println(line.getCommandName() + ": " + failure.getMessage());
            }
            return 2;
        });
        return line.execute(args);
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (InvalidInputException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }

    /** The given file, or else the pod's service account; never whatever kubeconfig happens to lie around. */
    public static Config credentials(@Nullable Path kubeconfig) {
        if (kubeconfig == null) {
            if (System.getenv("KUBERNETES_SERVICE_HOST") == null) {
                throw new InvalidInputException("No cluster to talk to: this is not a pod. Pass --kubeconfig FILE.");
            }
            System.setProperty(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false");
            Config own = Config.autoConfigure(null);
            // HTTPS_PROXY is meant for the way out of the cluster, and a proxy there cannot reach the pod's own API
            // server.
            own.setHttpsProxy(null);
            return own;
        }
        if (!Files.isRegularFile(kubeconfig) || !Files.isReadable(kubeconfig)) {
            throw new InvalidInputException(
                    "--kubeconfig %s is not a readable file. Check the path.".formatted(kubeconfig));
        }
        Config config;
        try {
            config = Config.fromKubeconfig(kubeconfig.toFile());
        } catch (RuntimeException malformed) {
            // The parser's own message may quote a credential.
            throw new InvalidInputException(
                    "--kubeconfig %s is not a valid kubeconfig. Check it with kubectl config view."
                            .formatted(kubeconfig));
        }
        // Without a context, fabric8 would quietly dial the in-cluster address.
        if (config.getCurrentContext() == null
                || config.getMasterUrl().equals(Config.empty().getMasterUrl())) {
            throw new InvalidInputException(
                    "--kubeconfig %s selects no cluster. Choose one with kubectl config use-context."
                            .formatted(kubeconfig));
        }
        return config;
    }

    public static Vertx newVertx(int eventLoops) {
        return Vertx.vertx(new VertxOptions().setEventLoopPoolSize(eventLoops).setWorkerPoolSize(4));
    }

    /** Runs a service until it ends or the process is told to stop, and returns the exit status. */
    public static int serve(Vertx vertx, Function<Vertx, Service> factory) {
        Context context = vertx.getOrCreateContext();
        Service service = factory.apply(vertx);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                on(context, service::stop).get(RuntimeLimits.SHUTDOWN.toSeconds(), TimeUnit.SECONDS);
            } catch (ExecutionException | TimeoutException | InterruptedException e) {
                LOG.warn("Stopping without a clean handover: {}", Text.cause(e));
            }
        }));
        try {
            on(context, service::run).join();
            return 0;
        } catch (CompletionException e) {
            if (e.getCause() instanceof InvalidInputException refusal) {
                LOG.error("{}", refusal.getMessage());
            } else {
                LOG.error("Cannot go on", e.getCause());
            }
            return 1;
        }
    }

    private static CompletableFuture<?> on(Context context, Supplier<Future<?>> action) {
        Promise<Void> entered = Promise.promise();
        Future<?> done = entered.future().compose(unused -> action.get());
        context.runOnContext(entered::complete);
        return done.toCompletionStage().toCompletableFuture();
    }
}
