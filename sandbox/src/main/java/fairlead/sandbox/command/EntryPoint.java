package fairlead.sandbox.command;

import fairlead.api.InvalidInputException;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** What the main methods of all programs that start a sandbox share: their error messages and their exit. */
public final class EntryPoint {
    public static final String WHAT_IS_SIMULATED = """
            etcd, the API servers, controllers and schedulers, and Fairlead's manager and agents are real processes.
            Nodes and their kubelet are simulated: pods are scheduled and reported on, but no container runs.
            The operators of JobSet, PyTorchJob and the other custom kinds are simulated too, behind minimal CRDs.""";

    /** The body of a program. */
    public interface Command {
        /** Returns the exit code. */
        int run(Build build) throws IOException, InterruptedException;
    }

    private EntryPoint() {}

    /** Runs the command and ends the JVM, which the Kubernetes clients' threads would otherwise keep alive. */
    public static void runAndExit(Command command) throws InterruptedException {
        try {
            System.exit(command.run(Build.current()));
        } catch (SandboxException | InvalidInputException e) {
            System.err.println(e.getMessage());
        } catch (IOException | UncheckedIOException e) {
            System.err.println("The sandbox cannot use one of its files: " + e);
        } catch (RuntimeException e) {
            System.err.println("The sandbox failed: " + e);
        }
        System.exit(1);
    }
}
