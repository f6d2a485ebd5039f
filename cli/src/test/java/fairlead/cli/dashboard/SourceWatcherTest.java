package fairlead.cli.dashboard;

import static fairlead.cli.dashboard.ScriptedHub.answer;
import static fairlead.cli.dashboard.ScriptedHub.list;
import static fairlead.cli.dashboard.ScriptedHub.workload;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.dashboard.rows.Source;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

@Timeout(60)
class SourceWatcherTest {
    private static final Clock CLOCK = Clock.fixed(Instant.ofEpochMilli(1234), ZoneOffset.UTC);

    @AutoClose
    private final ScriptedHub hub = new ScriptedHub();

    private final Board board = new Board();
    private final SourceWatcher follower = follower(Duration.ofSeconds(30));

    @Test
    void goesOnFromTheLastEventWithoutListingAgain() {
        hub.lists = answer(200, list(workload("old", "{}")));
        hub.watches = answer(200, event("ADDED", workload("new", "{}")) + event("DELETED", workload("old", "{}")));

        follower.round();
        follower.round();

        assertThat(keys()).containsExactly("team/new");
        assertThat(state()).isEqualTo("live");
        assertThat(hub.requests).hasSize(3).last().asString().contains("resourceVersion=9", "watch=true");
    }

    @Test
    void listsAgainWhenTheWatchHasExpired() {
        hub.lists = answer(200, list(workload("missed-its-deletion", "{}")));
        hub.watches = answer(200, event("ERROR", "{\"code\": 410}"));
        follower.round();
        assertThat(state()).isEqualTo("stale");

        hub.lists = answer(200, list(workload("other", "{}")));
        hub.watches = answer(200, "");
        follower.round();

        assertThat(keys()).containsExactly("team/other");
        assertThat(state()).isEqualTo("live");
    }

    @Test
    void keepsTheRowsAndCallsThemStaleWhenAWatchGoesSilent() {
        hub.lists = answer(200, list(workload("train", "{}")));
        hub.watches = ScriptedHub.silence();

        follower(Duration.ofSeconds(2)).round();

        assertThat(keys()).containsExactly("team/train");
        assertThat(state()).isEqualTo("stale");
        assertThat(standing().path("message").asString()).contains("has gone silent");
        assertThat(standing().path("asOf").asLong()).isEqualTo(1234);
    }

    @Test
    void saysThatCredentialsHaveExpired() {
        follower.round();
        hub.watches = answer(401, "{}");

        follower.round();

        assertThat(state()).isEqualTo("stale");
        assertThat(standing().path("message").asString()).contains("Log in again");
    }

    @Test
    void dropsWhatTheCallerMayNoLongerSee() {
        hub.lists = answer(200, list(workload("train", "{}")));
        follower.round();
        hub.lists = answer(403, "{}");
        hub.watches = answer(403, "{}");

        follower.round();
        follower.round();

        assertThat(keys()).isEmpty();
        assertThat(state()).isEqualTo("hidden");
    }

    @Test
    void pollsForACallerWhoMayListButNotWatch() {
        hub.watches = answer(403, "{}");
        follower.round();
        hub.lists = answer(200, list(workload("train", "{}")));

        follower.round();

        assertThat(keys()).containsExactly("team/train");
        assertThat(state()).isEqualTo("stale");
    }

    @Test
    void tellsAMissingCrdFromAnEmptyList() {
        hub.lists = answer(404, "404 page not found");

        follower.round();

        assertThat(state()).isEqualTo("missing");
    }

    @Test
    void readsPastObjectsThatMakeNoSense() {
        hub.lists = answer(
                200,
                list(
                        workload("bad", "{\"resources\": {\"requests\": {\"cpu\": \"plenty\"}}}"),
                        workload("deep", "{\"x\": %s%s}".formatted("[".repeat(9000), "]".repeat(9000))),
                        workload("good", "{\"resources\": {\"requests\": {\"cpu\": \"250m\"}}}")));

        follower.round();

        assertThat(state()).isEqualTo("live");
        assertThat(keys()).containsExactlyInAnyOrder("team/bad", "team/deep", "team/good");
        assertThat(board.job("team/bad").orElseThrow().summary()).contains("unreadable", "plenty");
        assertThat(board.job("team/good").orElseThrow().summary()).contains("\"requests\":{\"cpu\":0.5}");
    }

    private SourceWatcher follower(Duration patience) {
        return new SourceWatcher(Source.JOBS, new NamespaceScope("team", false), hub.reader(patience), board, CLOCK);
    }

    private static String event(String type, String object) {
        return "{\"type\": \"%s\", \"object\": %s}\n".formatted(type, object);
    }

    private List<String> keys() {
        return BoardTest.next(board.open()).path("put").findValuesAsString("key");
    }

    private JsonNode standing() {
        return BoardTest.next(board.open()).at("/sources/jobs");
    }

    private String state() {
        return standing().path("state").asString();
    }
}
