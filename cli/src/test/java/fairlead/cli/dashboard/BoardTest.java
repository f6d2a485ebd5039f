package fairlead.cli.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.cli.limits.CliLimits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class BoardTest {
    private final Board board = new Board();

    @Test
    void sendsARowThatChangedOftenOnceAndAsItIsNow() {
        Board.Tab tab = board.open();
        drain(tab);

        for (int value = 1; value <= 100; value++) {
            board.put(Source.JOBS, row("a", value));
        }

        assertThat(drain(tab))
                .singleElement()
                .satisfies(message -> assertThat(message.at("/put/jobs")).containsExactly(json("a", 100)));
    }

    @Test
    void sendsAQuietTabAHeartbeat() {
        Board.Tab tab = board.open();
        drain(tab);

        for (int tick = 0; tick < CliLimits.TICKS_PER_HEARTBEAT; tick++) {
            assertThat(tab.hasUnsent()).isFalse();
            tab.tick();
        }

        assertThat(drain(tab))
                .singleElement()
                .satisfies(message -> assertThat(message.path("put")).isEmpty());
    }

    @Test
    void tellsOnlyWhatANewListHasChanged() {
        board.put(Source.QUEUES, row("gone", 1));
        board.replace(Source.JOBS, List.of(row("same", 1), row("changed", 1), row("gone", 1)));
        Board.Tab tab = board.open();
        drain(tab);

        board.replace(Source.JOBS, List.of(row("same", 1), row("changed", 2)));

        JsonNode message = next(tab);
        assertThat(message.at("/put/jobs")).containsExactly(json("changed", 2));
        assertThat(message.path("drop")).hasToString("{\"jobs\":[\"gone\"]}");
    }

    @Test
    void startsOverWithATabThatHasStoppedReadingInsteadOfKeepingItsBacklog() {
        board.put(Source.JOBS, row("stays", 1));
        Board.Tab tab = board.open();
        drain(tab);

        for (int job = 0; job < 50_000; job++) {
            board.put(Source.JOBS, row("brief-" + job, 1));
            board.remove(Source.JOBS, "brief-" + job);
        }

        List<JsonNode> backlog = drain(tab);
        assertThat(backlog).hasSizeLessThanOrEqualTo(2);
        assertThat(backlog.get(0).path("reset").asBoolean()).isTrue();
        assertThat(backlog.get(0).at("/put/jobs")).containsExactly(json("stays", 1));
    }

    @Test
    void bringsATabToTheBoardsStateWheneverItReads() {
        Random random = new Random(6);
        Map<String, JsonNode> truth = new HashMap<>();
        Map<String, JsonNode> shown = new HashMap<>();
        Board.Tab tab = board.open();
        for (int step = 0; step < 60_000; step++) {
            String key = "job-" + random.nextInt(3000);
            if (random.nextInt(4) == 0) {
                board.put(Source.JOBS, row(key, step));
                truth.put(key, json(key, step));
            } else {
                board.remove(Source.JOBS, key);
                truth.remove(key);
            }
            if (random.nextInt(4000) == 0) {
                apply(next(tab), shown);
            }
        }
        drain(tab).forEach(message -> apply(message, shown));

        assertThat(shown).hasSizeGreaterThan(CliLimits.ROWS_PER_MESSAGE).isEqualTo(truth);
    }

    private static void apply(JsonNode message, Map<String, JsonNode> shown) {
        assertThat(message.at("/put/jobs").size()).isLessThanOrEqualTo(CliLimits.ROWS_PER_MESSAGE);
        if (message.path("reset").asBoolean()) {
            shown.clear();
        }
        message.at("/put/jobs").forEach(row -> shown.put(row.path("key").asString(), row));
        message.at("/drop/jobs").forEach(key -> shown.remove(key.asString()));
    }

    private static List<JsonNode> drain(Board.Tab tab) {
        List<JsonNode> messages = new ArrayList<>();
        while (tab.hasUnsent()) {
            messages.add(next(tab));
        }
        return messages;
    }

    static JsonNode next(Board.Tab tab) {
        return Json.MAPPER.readTree(tab.next(Instant.EPOCH).toString());
    }

    private static Row row(String key, int value) {
        return new Row(key, json(key, value).toString(), "");
    }

    private static JsonNode json(String key, int value) {
        return Json.object().put("key", key).put("value", value);
    }
}
