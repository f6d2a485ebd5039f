package fairlead.cli.command.clusters;

import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.Poll;
import fairlead.cli.command.Invocation;
import fairlead.cli.limits.CliLimits;
import fairlead.cli.output.Terminal;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A wait for the hub. It prints what it waits for when that changes, and names it in the error if time runs out. */
public final class WaitProgress {
    public static final String NO_MANAGER = "The manager has not answered; run \"fairlead doctor\".";

    private final Invocation invocation;
    private final long started = System.nanoTime();
    private String state = "";
    private String last = "";

    private WaitProgress(Invocation invocation) {
        this.invocation = invocation;
    }

    /** Polls until {@code isDone}. {@code timedOut} makes the error's message from the last thing waited for. */
    public static void await(
            Invocation invocation, Duration timeout, Predicate<WaitProgress> isDone, UnaryOperator<String> timedOut) {
        var progress = new WaitProgress(invocation);
        if (!Poll.until(timeout, () -> progress.check(isDone))) {
            throw new CommandException(ExitCode.TIMED_OUT, timedOut.apply(progress.last));
        }
    }

    /** Prints a line if the state has changed. The line is made only then, since making it may cost a list. */
    void report(String newState, Supplier<String> line) {
        if (!newState.equals(state)) {
            last = line.get();
            state = newState;
            invocation.err().println(Terminal.safe(last));
        }
    }

    /** For a state that is normal at first, and worth printing only if the wait lasts. */
    public void note(String line) {
        if (System.nanoTime() - started > CliLimits.QUIET_WAIT.toNanos()) {
            report(line, () -> line);
        }
        last = line;
    }

    /** Transient failures are only reported, since a wait of hours must outlast a restart of the hub's API server. */
    private boolean check(Predicate<WaitProgress> isDone) {
        try {
            return isDone.test(this);
        } catch (CommandException e) {
            if (!e.isTransient()) {
                throw e;
            }
            report(e.getMessage(), e::getMessage);
            return false;
        }
    }
}
