package fairlead.cli.client;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ResourceType;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Turns each way in which a request can fail into one sentence and a remedy.
 *
 * @param subject such as "the hub at https://…"
 * @param contextFlag what chose this cluster
 */
record RequestErrors(String subject, String contextFlag) {
    private static final int UNPROCESSABLE = 422;
    private static final Set<String> AGGREGATED = Set.of(Types.INSPECT_GROUP, Types.VISIBILITY_GROUP);

    CommandException refused(ApiPath path, int code, String body) {
        JsonNode status = status(body);
        String message = Json.text(status.path("message"));
        // A path that nobody serves is answered in plain text, or with a stock phrase.
        boolean unserved = message.isEmpty() || message.startsWith("the server could not find the requested resource");
        if (code == HTTP_NOT_FOUND && !unserved) {
            return new CommandException(ExitCode.NOT_FOUND, code, message);
        }
        String said = message.isEmpty() ? "no details" : message;
        boolean aggregated = AGGREGATED.contains(path.type().group());
        String predicate;
        if (aggregated && code == HTTP_NOT_FOUND) {
            predicate =
                    "does not serve %s: the aggregated API is off. Start the manager without --aggregated-api=false."
                            .formatted(path.type().group());
        } else if (aggregated && code == HTTP_UNAVAILABLE && (unserved || said.equals("service unavailable"))) {
            predicate = "cannot reach the manager: the aggregated API is unavailable. Run \"fairlead doctor\".";
        } else if (aggregated && !unserved && code != HTTP_UNAUTHORIZED && code != HTTP_FORBIDDEN) {
            // The manager's own messages come with their remedy.
            return new CommandException(ExitCode.FAILED, code, message);
        } else {
            predicate = switch (code) {
                case HTTP_UNAUTHORIZED -> "rejected your credentials. Log in again, or renew them in the kubeconfig.";
                case HTTP_FORBIDDEN -> "denied access (%s). Ask its administrator for that permission.".formatted(said);
                case HTTP_NOT_FOUND ->
                    "does not serve " + resource(path) + ". Check that this context is the hub, and install the CRDs"
                            + " with \"kubectl apply --server-side -f deploy/crds\".";
                case HTTP_BAD_REQUEST, HTTP_CONFLICT, UNPROCESSABLE -> "refused the request: " + said;
                default -> "answered %d (%s). Try again, or check its API server.".formatted(code, said);
            };
        }
        return new CommandException(ExitCode.FAILED, code, subject + " " + predicate);
    }

    CommandException unreadable(ApiPath path) {
        return failure(
                "sent %s that this program cannot read. Check that it is the right cluster, and of the same version."
                        .formatted(resource(path)));
    }

    CommandException unanswered(Throwable failure) {
        if (failure.getCause() instanceof CommandException login) {
            return login;
        }
        if (causes(failure).anyMatch(TimeoutException.class::isInstance)) {
            return silence("did not answer in time. Check that it is up, or raise --request-timeout.");
        }
        if (causes(failure).anyMatch(SSLException.class::isInstance)) {
            return failure("failed the TLS handshake (%s). Check the server and the certificates in the kubeconfig."
                    .formatted(Text.cause(failure)));
        }
        return silence("cannot be reached (%s). Check that it is up, and that %s names it."
                .formatted(Text.cause(failure), contextFlag));
    }

    CommandException unusable(Throwable failure) {
        return failure("has an unusable address, certificate or key in the kubeconfig (%s). Correct it there."
                .formatted(Text.cause(failure)));
    }

    private CommandException failure(String predicate) {
        return new CommandException(subject + " " + predicate);
    }

    private CommandException silence(String predicate) {
        return new CommandException(ExitCode.FAILED, CommandException.UNANSWERED, subject + " " + predicate);
    }

    private static JsonNode status(String body) {
        try {
            return Json.MAPPER.readTree(body);
        } catch (JacksonException plainText) {
            return Json.object();
        }
    }

    private static String resource(ApiPath path) {
        ResourceType type = path.type();
        return type.plural().isEmpty() ? type.apiVersion() : type.qualifiedPlural() + " " + type.version();
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }
}
