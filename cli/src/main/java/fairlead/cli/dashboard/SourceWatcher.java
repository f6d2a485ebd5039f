package fairlead.cli.dashboard;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_GONE;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import fairlead.api.Backoff;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.cli.client.CommandException;
import fairlead.cli.dashboard.SourceStatus.State;
import fairlead.cli.dashboard.rows.Row;
import fairlead.cli.dashboard.rows.Source;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Lists and watches one source until it is interrupted. It is not an informer, because that reconnects in silence, and
 * the page has to say when its rows may be old, and why.
 */
final class SourceWatcher implements Runnable {
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));
    /** Rights and CRDs seldom change, and each refusal is a line in the hub's audit log. */
    private static final Duration REFUSAL_STANDS = Duration.ofSeconds(60);

    private final Source source;
    private final NamespaceScope scope;
    private final HubReader hub;
    private final Board board;
    private final Clock clock;

    private String namespace = "";
    /** Where the watch goes on; empty when a list is due. */
    private String version = "";

    private long confirmedAt;
    private int failures;

    SourceWatcher(Source source, NamespaceScope scope, HubReader hub, Board board, Clock clock) {
        this.source = source;
        this.scope = scope;
        this.hub = hub;
        this.board = board;
        this.clock = clock;
    }

    @Override
    public void run() {
        try {
            while (true) {
                Thread.sleep(round().toMillis());
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** One watch, after a list if that is due. Returns the pause before the next. */
    Duration round() {
        try {
            if (version.isEmpty()) {
                list();
            }
            if (hub.watch(source.collection(namespace), version, this::opened, this::apply)) {
                confirmedAt = clock.millis();
                failures = 0;
                return RETRY.first();
            }
            version = "";
            return stale("the watch of the hub has fallen behind, and is starting over.");
        } catch (CommandException failure) {
            return after(failure);
        } catch (RuntimeException unexpected) {
            version = "";
            return stale("the hub could not be read (%s).".formatted(Text.cause(unexpected)));
        }
    }

    private Duration after(CommandException failure) {
        int code = failure.httpCode();
        boolean refused = code == HTTP_FORBIDDEN || code == HTTP_NOT_FOUND;
        if (refused && version.isEmpty()) {
            State state = code == HTTP_FORBIDDEN ? State.HIDDEN : State.MISSING;
            board.replace(source, List.of());
            board.mark(source, new SourceStatus(state, namespace, failure.getMessage(), 0));
            return REFUSAL_STANDS;
        }
        // A list tells whether it is only the watch that is refused.
        if (refused || code == HTTP_GONE) {
            version = "";
        }
        return stale(failure.getMessage());
    }

    private Duration stale(String why) {
        board.mark(source, new SourceStatus(State.STALE, namespace, why, confirmedAt));
        return RETRY.after(++failures);
    }

    private void list() {
        try {
            listIn(source.followsScope() && scope.only() ? scope.namespace() : "");
        } catch (CommandException failure) {
            if (failure.httpCode() != HTTP_FORBIDDEN || !source.followsScope() || scope.only()) {
                throw failure;
            }
            listIn(scope.namespace());
        }
    }

    private void listIn(String where) {
        List<Row> rows = new ArrayList<>();
        version = hub.list(source.collection(where), object -> rows.add(Row.of(source, object, clock.instant())));
        board.replace(source, rows);
        namespace = where;
        confirmedAt = clock.millis();
    }

    private void opened() {
        confirmedAt = clock.millis();
        board.mark(source, new SourceStatus(State.LIVE, namespace, "", 0));
    }

    /** False for an error, or an event that cannot be read: after those only a new list can be trusted. */
    private boolean apply(JsonNode event) {
        JsonNode object = event.path("object");
        switch (Json.text(event.path("type"))) {
            case "ADDED", "MODIFIED" -> board.put(source, Row.of(source, object, clock.instant()));
            case "DELETED" -> board.remove(source, ObjectKey.of(object).toString());
            case "BOOKMARK" -> {}
            default -> {
                return false;
            }
        }
        version = Json.text(object.at("/metadata/resourceVersion"));
        confirmedAt = clock.millis();
        return true;
    }
}
