package fairlead.e2e.chaos;

import java.time.Instant;

/** How many CPUs were in use just after an increase. */
record UsageSample(Instant time, int cpus, String raisedBy) {
    @Override
    public String toString() {
        return "%d CPUs at %s, with %s".formatted(cpus, time, raisedBy);
    }
}
