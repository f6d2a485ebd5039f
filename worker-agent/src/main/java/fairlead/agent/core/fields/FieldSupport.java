package fairlead.agent.core.fields;

import fairlead.agent.limits.Timeouts;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Caches which fields the worker keeps, so that a burst of similar jobs needs only one dry run. */
public final class FieldSupport {

    /** The minor release of Kubernetes 1 from which a field is stable, so that no feature gate can drop it. */
    private static final Map<String, Integer> STABLE_SINCE = Map.of(
            "job.podFailurePolicy", 31,
            "securityContext.appArmorProfile", 31,
            "job.backoffLimitPerIndex", 33,
            "job.maxFailedIndexes", 33,
            "job.successPolicy", 33,
            "initContainers.restartPolicy", 33,
            "job.podReplacementPolicy", 34);

    private static final Pattern VERSION = Pattern.compile("v1\\.([0-9]{1,4})\\.");

    enum State {
        UNKNOWN,
        BEING_TRIED,
        KEPT,
        DROPPED
    }

    private record Finding(State state, Instant until) {}

    private final Map<String, Finding> findings = new HashMap<>();
    private final Set<String> beingTried = new HashSet<>();

    private int minorRelease;

    /** Takes the worker's version, as in v1.34.3-gke.1. */
    public void setVersion(String gitVersion) {
        Matcher version = VERSION.matcher(gitVersion);
        minorRelease = version.lookingAt() ? Integer.parseInt(version.group(1)) : 0;
    }

    State of(String field, Instant now) {
        if (minorRelease >= STABLE_SINCE.getOrDefault(field, Integer.MAX_VALUE)) {
            return State.KEPT;
        }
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
        findings.put(field, new Finding(isKept ? State.KEPT : State.DROPPED, now.plus(Timeouts.DRY_RUN_CACHE)));
    }
}
