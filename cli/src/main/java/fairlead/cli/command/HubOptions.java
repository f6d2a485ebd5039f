package fairlead.cli.command;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The flags that every command takes, under kubectl's names. */
public final class HubOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The hub's kubeconfig. Default: the files in KUBECONFIG, or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The hub's context. Default: the current one.")
    String context = "";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The namespace to look in. Default: that of the context.")
    String namespace = "";

    @Option(
            names = "--request-timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description = "How long to wait for each answer of the hub; 0 waits for ever. Default: 10s.")
    Duration requestTimeout = Duration.ofSeconds(10);

    @Option(
            names = "--as",
            paramLabel = "USER",
            scope = ScopeType.INHERIT,
            description = "Act as this user on the hub.")
    String user = "";

    @Option(
            names = "--as-group",
            paramLabel = "GROUP",
            scope = ScopeType.INHERIT,
            description = "With --as: a group of that user. May be repeated.")
    List<String> groups = new ArrayList<>();
}
