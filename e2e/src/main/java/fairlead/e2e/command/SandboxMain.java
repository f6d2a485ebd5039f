package fairlead.e2e.command;

import fairlead.api.InvalidInputException;
import fairlead.e2e.bench.Bench;
import fairlead.e2e.bench.scale.ScaleBench;
import fairlead.e2e.chaos.Chaos;
import fairlead.e2e.host.Disk;
import fairlead.e2e.host.SandboxException;
import fairlead.e2e.sandbox.Build;
import fairlead.e2e.upgrade.Upgrade;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** The entry point of {@code make demo}, {@code make up}, {@code make down}, {@code make bench} and the other targets that start a sandbox. */
public final class SandboxMain {
    static final String WHAT_IS_SIMULATED = """
            etcd, the API servers, controllers and schedulers, and Fairlead's manager and agents are real processes.
            Nodes and their kubelet are simulated: pods are scheduled and reported on, but no container runs.
            The operators of JobSet, PyTorchJob and the other custom kinds are simulated too, behind minimal CRDs.""";

    private SandboxMain() {}

    public static void main(String[] arguments) throws InterruptedException {
        // An explicit exit, since the clients' threads would keep the JVM up.
        try {
            System.exit(run(String.join(" ", arguments), Build.current()));
        } catch (SandboxException | InvalidInputException e) {
            System.err.println(e.getMessage());
        } catch (IOException | UncheckedIOException e) {
            System.err.println("The sandbox cannot use one of its files: " + e);
        } catch (RuntimeException e) {
            System.err.println("The sandbox failed: " + e);
        }
        System.exit(1);
    }

    private static int run(String command, Build build) throws IOException, InterruptedException {
        var standing = new StandingSandbox(build.root().resolve(".sandbox"), System.out);
        switch (command) {
            case "demo" -> Demo.run(build, System.out);
            case "chaos" -> {
                return chaos(build);
            }
            case "upgrade" -> Upgrade.run(released(), build, System.out);
            case "bench" -> Bench.run(build, System.out);
            case "bench-scale" -> ScaleBench.run(build, System.out);
            case "up" -> standing.up(build);
            case "down" -> standing.down();
            case StandingSandbox.SERVE -> new StandingSandbox(Disk.parent(build.root()), System.out).serve(build);
            default -> {
                System.err.printf(
                        "Unknown command \"%s\". Use demo, up, down, chaos, upgrade, bench or bench-scale.%n", command);
                return 2;
            }
        }
        return 0;
    }

    private static int chaos(Build build) throws InterruptedException {
        int jobs = number("fairlead.jobs", "JOBS");
        int seed = number("fairlead.seed", "SEED");
        System.out.println(WHAT_IS_SIMULATED);
        return Chaos.run(build, jobs, seed, System.out) ? 0 : 1;
    }

    private static Build released() {
        String root = System.getProperty("fairlead.released", "");
        if (root.isBlank()) {
            throw new SandboxException(
                    "RELEASED (-Dfairlead.released) is empty. Name a built checkout of the release.");
        }
        return new Build(Path.of(root).toAbsolutePath());
    }

    private static int number(String property, String variable) {
        String text = System.getProperty(property, "");
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new SandboxException(
                    "%s (-D%s) is \"%s\". Use a whole number from 1 to 999999999.".formatted(variable, property, text));
        }
        return Integer.parseInt(text);
    }
}
