package fairlead.cli.fleet;

import fairlead.cli.Failure;
import fairlead.cli.Invocation;
import fairlead.cli.Terminal;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What a wait is waiting for: told when it changes, and kept for the error if the time runs out. */
final class Progress {
    static final String NO_MANAGER = "The manager has not answered; run \"fairlead doctor\".";

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Invocation invocation;
    private final long started = System.nanoTime();
    private String state = "";
    private String last = "";

    Progress(Invocation invocation) {
        this.invocation = invocation;
    }

    void report(String line) {
        report(line, () -> line);
    }

    /** For a line that is costly to make. */
    void report(String newState, Supplier<String> line) {
        if (!newState.equals(state)) {
            last = line.get();
            state = newState;
            invocation.err().println(Terminal.safe(last));
        }
    }

    /** For what is usual at first, and worth telling only if the wait lasts. */
    void note(String line) {
        if (System.nanoTime() - started > PATIENCE.toNanos()) {
            report(line);
        }
        last = line;
    }

    String last() {
        return last;
    }

    /** A wait of hours outlasts a restart of the hub's API server. */
    boolean tolerating(BooleanSupplier condition) {
        try {
            return condition.getAsBoolean();
        } catch (Failure e) {
            if (!e.isPassing()) {
                throw e;
            }
            report(e.getMessage());
            return false;
        }
    }
}
