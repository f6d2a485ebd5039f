package fairlead.bench.scale;

import java.time.Duration;

/**
 * Tracks the longest time for which the manager's core took no events. The manager remembers its longest turn for only
 * 20 to 30 seconds, so the metric is sampled throughout a phase.
 */
final class LongestTurn {
    static final Duration MEMORY = Duration.ofSeconds(30);

    private static final String METRIC = "fairlead_core_turn_duration_seconds";

    /** Short enough to miss no turn, and long enough that scraping adds little to the manager's CPU time. */
    private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(5);

    private final ManagerProbe probe;
    private Duration longest = Duration.ZERO;
    private long sampledAt = System.nanoTime();

    LongestTurn(ManagerProbe probe) {
        this.probe = probe;
    }

    /** Starts a phase. Turns of the last 30 seconds may still count towards it. */
    void reset() {
        longest = Duration.ZERO;
    }

    void sampleIfDue() {
        if (System.nanoTime() - sampledAt > SAMPLE_INTERVAL.toNanos()) {
            sample();
        }
    }

    /** Returns the longest turn of this phase so far. */
    Duration sample() {
        sampledAt = System.nanoTime();
        Duration recent = probe.duration(METRIC + "_max");
        if (recent.compareTo(longest) > 0) {
            longest = recent;
        }
        return longest;
    }

    long turnsEnded() {
        return probe.metric(METRIC + "_count", "");
    }
}
