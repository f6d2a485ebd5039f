package fairlead.cli.command.clusters;

import fairlead.cli.client.CommandException;
import fairlead.cli.command.Invocation;
import fairlead.cli.output.Terminal;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What a wait is waiting for: told when it changes, and kept for the error if the time runs out. */
public final class WaitProgress {
    public static final String NO_MANAGER = "The manager has not answered; run \"fairlead doctor\".";

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Invocation invocation;
    private final long started = System.nanoTime();
    private String state = "";
    private String last = "";

    public WaitProgress(Invocation invocation) {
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
    public void note(String line) {
        if (System.nanoTime() - started > PATIENCE.toNanos()) {
            report(line);
        }
        last = line;
    }

    public String last() {
        return last;
    }

    /** A wait of hours outlasts a restart of the hub's API server. */
    public boolean tolerating(BooleanSupplier condition) {
        try {
            return condition.getAsBoolean();
        } catch (CommandException e) {
            if (!e.isTransient()) {
                throw e;
            }
            report(e.getMessage());
            return false;
        }
    }
}
