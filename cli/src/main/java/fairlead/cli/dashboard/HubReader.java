package fairlead.cli.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.cli.client.ApiPath;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * The only way from the dashboard to the hub, and it can only read. Its calls block, and throw {@link CommandException}.
 *
 * @param watchLength after which the hub is asked to end a watch. That is the only proof that a quiet one was alive.
 * @param grace how much longer an answer may take before its connection counts as dead, as after a laptop's sleep
 */
record HubReader(ClusterClient hub, Duration watchLength, Duration grace) {
    private static final int PAGE = 500;

    /** Takes all that an API server stores. With Jackson's limits, one odd pod template would spoil a whole list. */
    private static final JsonMapper MAPPER = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private interface Reading<T> {
        T from(InputStream body) throws IOException;
    }

    JsonNode get(ApiPath path) {
        return read(path, body -> parse(new String(body.readAllBytes(), UTF_8)));
    }

    /** Returns the resourceVersion from which a watch can go on. */
    String list(ApiPath path, Consumer<JsonNode> objects) {
        JsonNode metadata = Json.object();
        do {
            JsonNode page = get(path.with("limit", PAGE).with("continue", Json.text(metadata.path("continue"))));
            if (!page.has("items")) {
                throw failure("sent something other than a list. Check that this context is the hub.");
            }
            page.path("items").forEach(objects);
            metadata = page.path("metadata");
        } while (!Json.text(metadata.path("continue")).isEmpty());
        return Json.text(metadata.path("resourceVersion"));
    }

    /** Hands on events until the hub ends the watch (true), or one of them is not accepted (false). */
    boolean watch(ApiPath path, String version, Runnable opened, Predicate<JsonNode> accept) {
        ApiPath watch = path.with("watch", true)
                .with("resourceVersion", version)
                .with("allowWatchBookmarks", true)
                .with("timeoutSeconds", watchLength.toSeconds());
        return read(watch, body -> {
            opened.run();
            BufferedReader lines = new BufferedReader(new InputStreamReader(body, UTF_8));
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (!accept.test(parse(line))) {
                    return false;
                }
            }
            return true;
        });
    }

    private <T> T read(ApiPath path, Reading<T> reading) {
        CompletableFuture<Void> inTime = new CompletableFuture<>();
        try (InputStream body = hub.stream(path)) {
            var unused = inTime.orTimeout(watchLength.plus(grace).toMillis(), MILLISECONDS)
                    .exceptionallyAsync(late -> {
                        abandon(body);
                        return null;
                    });
            T result = reading.from(body);
            if (inTime.complete(null)) {
                return result;
            }
        } catch (IOException e) {
            if (inTime.complete(null)) {
                throw failure("broke off the connection (%s).".formatted(Text.cause(e)));
            }
        } finally {
            inTime.complete(null);
        }
        throw failure("has gone silent. Check the network between here and there.");
    }

    private static void abandon(InputStream body) {
        try {
            body.close();
        } catch (IOException alreadyBroken) {
            // The reader wakes either way.
        }
    }

    private CommandException failure(String predicate) {
        return new CommandException("the hub at %s %s".formatted(hub.address(), predicate));
    }

    private static JsonNode parse(String json) {
        try {
            return MAPPER.readTree(json);
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }
}
