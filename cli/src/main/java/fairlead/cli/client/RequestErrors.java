package fairlead.cli.client;

import fairlead.api.Text;
import fairlead.api.inspect.ApiGroup;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.ApiException;
import fairlead.runtime.kube.ApiPath;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/**
 * Turns each way in which a request can fail into one sentence and a remedy.
 *
 * @param subject such as "the hub at https://…"
 * @param contextFlag what chose this cluster
 */
record RequestErrors(String subject, String contextFlag) {
    private static final Set<String> AGGREGATED = Set.of(ApiGroup.INSPECT.id(), ApiGroup.VISIBILITY.id());

    CommandException explain(ApiPath path, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CommandException worded) {
                return worded;
            } else if (cause instanceof ApiException refusal) {
                return refused(path.type(), refusal.code(), refusal.statusMessage());
            } else if (cause instanceof TimeoutException) {
                return unanswered("did not answer in time. Check that it is up, or raise --request-timeout.");
            } else if (cause instanceof SSLException) {
                return new CommandException(
                        "%s failed the TLS handshake (%s). Check the server and the certificates in the kubeconfig."
                                .formatted(subject, Text.cause(failure)));
            }
        }
        return unanswered("cannot be reached (%s). Check that it is up, and that %s names it."
                .formatted(Text.cause(failure), contextFlag));
    }

    CommandException unusable(Throwable failure) {
        return new CommandException(
                "%s has an unusable address, certificate or key in the kubeconfig (%s). Correct it there."
                        .formatted(subject, Text.cause(failure)));
    }

    private CommandException refused(ResourceType type, int code, String message) {
        // A path that nobody serves is answered in plain text, or with a stock phrase.
        boolean unserved = message.isEmpty() || message.startsWith("the server could not find the requested resource");
        if (code == 404 && !unserved) {
            return new CommandException(ExitCode.NOT_FOUND, code, message);
        }
        String said = message.isEmpty() ? "no details" : message;
        String resource = type.plural().isEmpty() ? type.apiVersion() : type.qualifiedPlural() + " " + type.version();
        boolean aggregated = AGGREGATED.contains(type.group());
        String predicate;
        if (aggregated && code == 404) {
            predicate =
                    "does not serve %s: the aggregated API is off. Start the manager without --aggregated-api=false."
                            .formatted(type.group());
        } else if (aggregated && code == 503 && (unserved || said.equals("service unavailable"))) {
            predicate = "cannot reach the manager: the aggregated API is unavailable. Run \"fairlead doctor\".";
        } else if (aggregated && !unserved && code != 401 && code != 403) {
            // The manager's own messages come with their remedy.
            return new CommandException(ExitCode.FAILED, code, message);
        } else {
            predicate = switch (code) {
                case 200 ->
                    "sent %s that this program cannot read. Check that it is the right cluster, and of the same version."
                            .formatted(resource);
                case 401 -> "rejected your credentials. Log in again, or renew them in the kubeconfig.";
                case 403 -> "denied access (%s). Ask its administrator for that permission.".formatted(said);
                case 404 ->
                    "does not serve " + resource + ". Check that this context is the hub, and install the CRDs"
                            + " with \"kubectl apply --server-side -f deploy/crds\".";
                case 400, 409, 422 -> "refused the request: " + said;
                default -> "answered %d (%s). Try again, or check its API server.".formatted(code, said);
            };
        }
        return new CommandException(ExitCode.FAILED, code, subject + " " + predicate);
    }

    private CommandException unanswered(String predicate) {
        return new CommandException(ExitCode.FAILED, CommandException.UNANSWERED, subject + " " + predicate);
    }
}
