package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.limits.Timeouts;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Searches an attempt's events for why its pods do not start. Events are too many to watch, so they are listed in a few rounds,
 * one query at a time, and only once the attempt has waited.
 */
final class EventSearch {

    private record Finding(EventQuery query, StartFault fault) {}

    private final Deque<EventQuery> round = new ArrayDeque<>();
    private List<EventQuery> queries = List.of();
    private int readyPods;
    private int rounds;
    private Instant nextRound = Instant.MAX;
    private @Nullable EventQuery inFlight;
    private @Nullable Finding finding;

    /**
     * The search starts over when the queries or the number of ready pods change, since a controller may then create
     * the next stage of pods.
     */
    Optional<Request> next(List<EventQuery> current, int ready, String namespace, Instant now) {
        if (!current.equals(queries) || ready != readyPods) {
            queries = current;
            readyPods = ready;
            restart(now);
        }
        if (inFlight != null) {
            return Optional.empty();
        }
        if (round.isEmpty() && !now.isBefore(nextRound) && (rounds < Timeouts.MAX_EVENT_ROUNDS || finding != null)) {
            round.addAll(finding == null ? queries : List.of(finding.query()));
            rounds++;
            nextRound = now.plus(Timeouts.EVENT_ROUND.after(rounds + 1));
        }
        inFlight = round.poll();
        return Optional.ofNullable(inFlight).map(query -> query.request(namespace));
    }

    private void restart(Instant now) {
        boolean wasIdle = rounds >= Timeouts.MAX_EVENT_ROUNDS;
        rounds = 0;
        round.retainAll(queries);
        if (finding != null && !queries.contains(finding.query())) {
            finding = null;
        }
        // A change never postpones a round, or a large gang that starts pod by pod would never be searched.
        Instant soon = now.plus(Timeouts.EVENT_ROUND.first());
        nextRound = queries.isEmpty() ? Instant.MAX : wasIdle || soon.isBefore(nextRound) ? soon : nextRound;
    }

    /** A failed list changes nothing, since the search only explains a delay. */
    void replied(Reply reply, @Nullable Copy copy) {
        EventQuery query = inFlight;
        inFlight = null;
        if (query == null
                || copy == null
                || !(reply instanceof Reply.Ok || reply.isNotFound())
                || !queries.contains(query)) {
            return;
        }

        finding = query.faultIn(reply, copy)
                .map(fault -> new Finding(query, fault))
                .orElse(null);
        if (finding != null) {
            round.clear();
        }
    }

    /** What the current queries have found. A pod that has started has no query, so its old events do not count. */
    Optional<StartFault> fault(List<EventQuery> current) {
        return Optional.ofNullable(finding)
                .filter(found -> current.contains(found.query()))
                .map(Finding::fault);
    }
}
