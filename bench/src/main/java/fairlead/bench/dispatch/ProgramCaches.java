package fairlead.bench.dispatch;

import fairlead.sandbox.fleet.Build;
import java.io.PrintStream;

/** The JVM options with which the manager and the agent run as they do in their images, from an ahead-of-time cache each. */
public record ProgramCaches(String managerOptions, String agentOptions) {
    private static final int FIRST_JDK = 25;

    /** Makes new caches for dist/bin on this JVM. On a JDK that is too old for them, both options are empty. */
    public static ProgramCaches train(Build build, PrintStream out) throws InterruptedException {
        if (Runtime.version().feature() < FIRST_JDK) {
            out.printf(
                    "This is JDK %d. To run Fairlead as its images do, set RUNTIME to the home of a JDK %d.%n",
                    Runtime.version().feature(), FIRST_JDK);
            return new ProgramCaches("", "");
        }
        return new TrainingRun(
                        build,
                        build.file("dist/bin/fairlead-manager"),
                        build.file("dist/bin/fairlead-agent"),
                        build.root().resolve("bench/target/caches"))
                .run(out);
    }
}
