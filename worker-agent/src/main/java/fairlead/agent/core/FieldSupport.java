package fairlead.agent.core;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What dry runs have shown of the fields that the worker keeps, so that a burst of like jobs needs only one. */
final class FieldSupport {
    /** An upgrade of the worker, or a change of its feature gates, is noticed within this time. */
    private static final Duration MEMORY = Duration.ofMinutes(10);

    enum State {
        UNKNOWN,
        BEING_TRIED,
        KEPT,
        DROPPED
    }

    private record Finding(State state, Instant until) {}

    private final Map<String, Finding> findings = new HashMap<>();
    private final Set<String> beingTried = new HashSet<>();

    State of(String field, Instant now) {
        Finding finding = findings.get(field);
        if (finding != null && now.isBefore(finding.until())) {
            return finding.state();
        }
        return beingTried.contains(field) ? State.BEING_TRIED : State.UNKNOWN;
    }

    void trying(Collection<String> fields) {
        beingTried.addAll(fields);
    }

    void tried(Collection<String> fields) {
        beingTried.removeAll(fields);
    }

    void note(String field, boolean isKept, Instant now) {
        findings.values().removeIf(finding -> !now.isBefore(finding.until()));
        findings.put(field, new Finding(isKept ? State.KEPT : State.DROPPED, now.plus(MEMORY)));
    }
}
