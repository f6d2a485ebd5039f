package fairlead.e2e.chaos;

import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.AuditLog.Write;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Times a change of leader by the audit logs, with one job for each worker that is submitted once the leader has gone. */
record LeaderFailover(Sandbox sandbox, Users users) {
    private static final Duration AFTER_CLEAN_STOP = Duration.ofSeconds(3);
    private static final Duration AFTER_KILL = Duration.ofSeconds(20);

    /**
     * How long it took until the standby led, and until each worker had its job. The time to dispatch also depends on a
     * cold JVM's speed, so its limit only rules out that the new leader waited for a worker's Lease to expire.
     */
    record Times(Duration limit, Duration lease, Map<String, Duration> firstCopies) {
        boolean isLate() {
            return lease.compareTo(limit) > 0
                    || firstCopies.values().stream().anyMatch(time -> time.compareTo(AFTER_KILL) > 0);
        }

        @Override
        public String toString() {
            return firstCopies.entrySet().stream()
                    .map(copy -> copy.getKey() + " " + seconds(copy.getValue()))
                    .collect(Collectors.joining(
                            ", ", "Lease %s; first copy on ".formatted(seconds(lease)), isLate() ? "; LATE" : ""));
        }
    }

    Times afterCleanStop() {
        return measure("stop", AFTER_CLEAN_STOP, leader -> leader.stop().join());
    }

    Times afterKill() {
        return measure("kill", AFTER_KILL, FairleadProcess::kill);
    }

    private Times measure(String name, Duration limit, Consumer<FairleadProcess> end) {
        sandbox.restore();
        FairleadProcess leader = await(
                "a leader",
                () -> sandbox.managers().stream().filter(FairleadProcess::leads).findFirst());
        int terms = ManagerWrites.takeovers(sandbox.hub().audit().writes()).size();
        Instant start = Instant.now();
        end.accept(leader);
        sandbox.workers().forEach(worker -> users.submitTo(worker.name(), name + "-" + worker.name(), "0s"));

        Write lease = await(
                "the standby to take the Lease",
                () -> ManagerWrites.takeovers(sandbox.hub().audit().writes()).stream()
                        .skip(terms)
                        .findFirst());
        Map<String, Duration> firstCopies = new TreeMap<>();
        for (Fleet.Worker worker : sandbox.workers()) {
            Write copy = await(
                    "a dispatch to " + worker.name(),
                    () -> sandbox.worker(worker.name()).controlPlane().audit().since(start).stream()
                            .filter(write -> write.succeeded()
                                    && write.verb().equals("create")
                                    && write.name().equals(name + "-" + worker.name()))
                            .findFirst());
            firstCopies.put(worker.name(), Duration.between(start, copy.time()));
        }
        return new Times(limit, Duration.between(start, lease.time()), firstCopies);
    }

    private <T> T await(String what, Supplier<Optional<T>> search) {
        Wait.until(what, () -> search.get().isPresent(), () -> "See " + sandbox.logs());
        return search.get().orElseThrow();
    }

    private static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1e3);
    }
}
