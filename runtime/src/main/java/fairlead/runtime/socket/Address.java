package fairlead.runtime.socket;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServer;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and port to listen on. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]*)):([0-9]{1,5})");

    /** Reads {@code HOST:PORT}, {@code [IPV6]:PORT}, or {@code :PORT} for every interface. */
    public static Address parse(String text) {
        Matcher match = FORM.matcher(text);
        int port = match.matches() ? Integer.parseInt(match.group(3)) : 0;
        if (port < 1 || port > 65_535) {
            throw new InvalidInputException(
                    "\"%s\" is not an address. Use HOST:PORT with a port from 1 to 65535, such as 127.0.0.1:8081 or :8081."
                            .formatted(text));
        }
        String host = Objects.requireNonNullElse(match.group(1), match.group(2));
        return new Address(host.isEmpty() ? "0.0.0.0" : host, port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Starts a server here. An error names {@code flag} as the way to choose another address. */
    public Future<HttpServer> listen(HttpServer server, String flag) {
        return server.listen(port, host)
                .recover(failure -> Future.failedFuture(
                        new InvalidInputException("Cannot listen on %s: %s. Free that address, or give another with %s."
                                .formatted(this, Text.cause(failure), flag))));
    }
}
