package fairlead.cli.dashboard;

import fairlead.cli.limits.CliLimits;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.time.Clock;
import tools.jackson.databind.node.ObjectNode;

/** Sends one tab the changed rows as lines of JSON, no faster than it reads them. */
final class Feed {

    private final Board.Tab tab;
    private final HttpServerResponse response;
    private final Clock clock;
    private final String hub;
    private int quietTicks;

    private Feed(Board.Tab tab, HttpServerResponse response, Clock clock, String hub) {
        this.tab = tab;
        this.response = response;
        this.clock = clock;
        this.hub = hub;
    }

    static void start(Vertx vertx, Board board, HttpServerResponse response, Clock clock, String hub) {
        Feed feed = new Feed(board.open(), response, clock, hub);
        long timer = vertx.setPeriodic(CliLimits.FEED_TICK.toMillis(), tick -> {
            feed.quietTicks++;
            feed.flush();
        });
        response.putHeader("Content-Type", "application/x-ndjson; charset=utf-8")
                .setChunked(true)
                .drainHandler(drained -> feed.flush())
                .closeHandler(closed -> {
                    vertx.cancelTimer(timer);
                    feed.tab.close();
                });
        feed.flush();
    }

    private void flush() {
        while (!response.closed()
                && !response.writeQueueFull()
                && (tab.hasUnsent() || quietTicks >= CliLimits.TICKS_PER_HEARTBEAT)) {
            quietTicks = 0;
            ObjectNode message = tab.next(clock.instant()).put("hub", hub);
            var unused = response.write(message + "\n");
        }
    }
}
