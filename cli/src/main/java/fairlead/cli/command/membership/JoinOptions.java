package fairlead.cli.command.membership;

import fairlead.api.Names;
import fairlead.api.kube.Syntax;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.limits.CliLimits;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** How a worker is to be connected. */
final class JoinOptions {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What the hub calls the cluster. Default: its context's name.")
    private String name = "";

    @Option(
            names = "--server",
            paramLabel = "URL",
            description = "Where the hub reaches the worker's API server. Default: where you do.")
    String server = "";

    @Option(
            names = "--dial-in",
            description = "Give the hub no access to the worker: only the agent connects, to the hub.")
    boolean dialIn;

    @Option(
            names = "--agent-url",
            paramLabel = "URL",
            description = "With --dial-in: where the agent reaches the manager. Default: the manager's --agent-url.")
    String agentUrl = "";

    @Option(
            names = "--agent-image",
            paramLabel = "IMAGE",
            description = "The agent's image. Default: the one beside the manager's.")
    String image = "";

    @Option(
            names = "--no-agent",
            description = "Install no agent. The manager then does its work, through the kubeconfig.")
    boolean noAgent;

    @Option(
            names = "--label",
            paramLabel = "KEY=VALUE",
            description = "A label for the WorkerCluster. May be repeated.")
    Map<String, String> labels = new LinkedHashMap<>();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait until the cluster is Ready. Default: 2m.")
    Duration timeout = CliLimits.JOIN_WAIT;

    @Option(names = "--no-wait", description = "Do not wait until it is.")
    boolean noWait;

    void check() {
        refuseIf(dialIn && !server.isEmpty(), "with --dial-in the hub never calls the worker. Remove --server.");
        refuseIf(
                !dialIn && !agentUrl.isEmpty(),
                "--agent-url needs --dial-in. With a kubeconfig, the manager gives the agent its own.");
        refuseIf(noAgent && !image.isEmpty(), "give --no-agent or --agent-image, not both.");
        refuseIf(!image.matches("\\S*"), "--agent-image cannot hold spaces. Give REPOSITORY:TAG.");
        refuseIf(
                !server.isEmpty() && !isUrl(server, "https"),
                "--server is not usable. Give https://HOST[:PORT][/PATH].");
        refuseIf(!agentUrl.isEmpty() && !isUrl(agentUrl, "wss"), "--agent-url is not usable. Give wss://HOST[:PORT].");
        refuseIf(
                labels.keySet().stream().anyMatch(key -> key.startsWith(Names.PREFIX)),
                "labels that start with " + Names.PREFIX + " are Fairlead's own. Give --label another key.");
    }

    String name(String context) {
        String chosen = name.isEmpty() ? context : name;
        // A cluster's name is also the value of a label.
        refuseIf(
                !Syntax.DNS_SUBDOMAIN.matches(chosen) || !Syntax.LABEL_VALUE.matches(chosen),
                "\"%s\" cannot be a cluster's name. Give --name up to 63 lower-case letters, digits, '-' and '.'."
                        .formatted(chosen));
        return chosen;
    }

    static boolean isUrl(String text, String scheme) {
        try {
            var url = new URI(text);
            return scheme.equals(url.getScheme())
                    && url.getHost() != null
                    && url.getUserInfo() == null
                    && url.getQuery() == null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static void refuseIf(boolean wrong, String message) {
        if (wrong) {
            throw new CommandException(ExitCode.USAGE, message);
        }
    }
}
