package fairlead.agent.core.missing;

import fairlead.agent.core.copy.Copy;
import fairlead.api.Backoff;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads an attempt's events for an object that it lacks. Events are too many to watch, so they are listed in a few
 * rounds, one suspect at a time, and only once the attempt has waited.
 */
public final class EventSearch {
    private static final Backoff PAUSE = new Backoff(Duration.ofSeconds(5), Duration.ofSeconds(30));
    /** Kubernetes complains within seconds. More rounds follow only a change, or check that a finding still holds. */
    private static final int MAX_ROUNDS = 6;

    private static final int MAX_EVENTS = 200;

    private record Finding(EventQuery suspect, String note) {}

    private final Deque<EventQuery> round = new ArrayDeque<>();
    private List<EventQuery> suspects = List.of();
    private int readyPods;
    private int rounds;
    private Instant nextRound = Instant.MAX;
    private @Nullable EventQuery asked;
    private @Nullable Finding finding;

    /** The count of ready pods is part of the situation, since a controller creates a later stage when it rises. */
    public Optional<Request> next(List<EventQuery> current, int ready, String namespace, Instant now) {
        if (!current.equals(suspects) || ready != readyPods) {
            suspects = current;
            readyPods = ready;
            restart(now);
        }
        if (asked != null) {
            return Optional.empty();
        }
        if (round.isEmpty() && !now.isBefore(nextRound) && (rounds < MAX_ROUNDS || finding != null)) {
            round.addAll(finding == null ? suspects : List.of(finding.suspect()));
            rounds++;
            nextRound = now.plus(PAUSE.after(rounds + 1));
        }
        asked = round.poll();
        return Optional.ofNullable(asked)
                .map(suspect -> Request.list(
                        ResourceType.EVENT,
                        namespace,
                        Map.of("fieldSelector", suspect.fieldSelector(), "limit", Integer.toString(MAX_EVENTS))));
    }

    private void restart(Instant now) {
        boolean wasIdle = rounds >= MAX_ROUNDS;
        rounds = 0;
        round.retainAll(suspects);
        if (finding != null && !suspects.contains(finding.suspect())) {
            finding = null;
        }
        // A change never puts a round off, or a large gang that comes up pod by pod would not get one.
        Instant soon = now.plus(PAUSE.first());
        nextRound = suspects.isEmpty() ? Instant.MAX : wasIdle || soon.isBefore(nextRound) ? soon : nextRound;
    }

    /** A refusal or silence changes nothing: the attempt is then only not known to lack anything. */
    public void replied(Reply reply, @Nullable Copy copy) {
        EventQuery suspect = asked;
        asked = null;
        if (suspect == null || copy == null || !(reply instanceof Reply.Ok ok) || !suspects.contains(suspect)) {
            return;
        }
        List<JsonNode> events = ok.body()
                .path("items")
                .valueStream()
                .sorted(Comparator.comparing(EventQuery::lastSeen).reversed())
                .toList();
        finding = suspect.lack(events, copy)
                .map(note -> new Finding(suspect, note))
                .orElse(null);
        if (finding != null) {
            round.clear();
        }
    }

    /** What was found about any of these. A pod that has started is no suspect, whatever its old events say. */
    public Optional<String> lack(List<EventQuery> current) {
        return Optional.ofNullable(finding)
                .filter(found -> current.contains(found.suspect()))
                .map(Finding::note);
    }
}
