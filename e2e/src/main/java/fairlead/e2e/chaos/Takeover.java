package fairlead.e2e.chaos;

import fairlead.e2e.Fleet;
import fairlead.e2e.cluster.AuditLog.Write;
import fairlead.e2e.host.Wait;
import fairlead.e2e.sandbox.FairleadProcess;
import fairlead.e2e.sandbox.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Times a change of leader by the audit logs, with one job for each worker that is submitted once the leader has gone. */
record Takeover(Sandbox sandbox, Users users) {
    String afterCleanStop() {
        return measure("stop", leader -> leader.stop().join());
    }

    String afterKill() {
        return measure("kill", FairleadProcess::kill);
    }

    private String measure(String name, Consumer<FairleadProcess> end) {
        sandbox.restore();
        FairleadProcess leader = await(
                "a leader",
                () -> sandbox.managers().stream().filter(FairleadProcess::leads).findFirst());
        int terms = Writers.takeovers(sandbox.hub().audit().writes()).size();
        Instant start = Instant.now();
        end.accept(leader);
        sandbox.workers().forEach(worker -> users.submitTo(worker.name(), name + "-" + worker.name(), "0s"));

        Write lease = await(
                "the standby to take the Lease",
                () -> Writers.takeovers(sandbox.hub().audit().writes()).stream()
                        .skip(terms)
                        .findFirst());
        StringBuilder figures = new StringBuilder("Lease " + since(start, lease) + "; first copy on");
        for (Fleet.Worker worker : sandbox.workers()) {
            Write copy = await(
                    "a dispatch to " + worker.name(),
                    () -> sandbox.worker(worker.name()).controlPlane().audit().since(start).stream()
                            .filter(write -> write.succeeded()
                                    && write.verb().equals("create")
                                    && write.name().equals(name + "-" + worker.name()))
                            .findFirst());
            figures.append(" %s %s,".formatted(worker.name(), since(start, copy)));
        }
        return figures.substring(0, figures.length() - 1);
    }

    private <T> T await(String what, Supplier<Optional<T>> search) {
        Wait.until(what, () -> search.get().isPresent(), () -> "See " + sandbox.logs());
        return search.get().orElseThrow();
    }

    private static String since(Instant start, Write write) {
        return String.format(
                Locale.ROOT, "%.1f s", Duration.between(start, write.time()).toMillis() / 1e3);
    }
}
