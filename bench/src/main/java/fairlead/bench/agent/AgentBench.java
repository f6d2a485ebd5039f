package fairlead.bench.agent;

import fairlead.bench.agent.WorkerTrial.Size;
import fairlead.bench.dispatch.ProgramCaches;
import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The entry point of {@code make bench-agent}. */
public final class AgentBench {
    private static final Size SMALL = new Size(50, 1_000, 5, 150);
    private static final Map<String, Size> SIZES = Map.of("small", SMALL, "large", new Size(2_000, 50_000, 1, 256));

    private AgentBench() {}

    public static void main(String[] sizes) throws InterruptedException {
        if (sizes.length == 0 || !SIZES.keySet().containsAll(List.of(sizes))) {
            System.err.printf("SIZES is \"%s\". Use small, large or both.%n", String.join(" ", sizes));
            System.exit(2);
        }
        System.out.println("""
                etcd, the API servers, the manager, the agent and the CLI are real processes.
                Nodes and pods are objects only, and the worker runs no controller or scheduler.""");
        EntryPoint.runAndExit(build -> {
            ProgramCaches caches = ProgramCaches.train(build, System.out);
            for (String name : sizes) {
                measure(build, caches, name, Objects.requireNonNull(SIZES.get(name)));
            }
            return 0;
        });
    }

    private static void measure(Build build, ProgramCaches caches, String name, Size size)
            throws IOException, InterruptedException {
        Report report = new Report(System.out);
        try (Sandbox sandbox = Sandbox.start(
                        build,
                        build.root().resolve("bench/target/agent/" + name),
                        List.of(WorkerSpec.of(WorkerTrial.WORKER)),
                        report.out()::println);
                AgentProbe probe = new AgentProbe(
                        build,
                        caches.agentOptions(),
                        sandbox.worker(WorkerTrial.WORKER).controlPlane(),
                        sandbox.logs())) {
            new WorkerTrial(sandbox, probe, size, report).run(build);
            if (size.equals(SMALL)) {
                report.heading("The CLI, on a hub with %d jobs".formatted(WorkerTrial.JOBS));
                new CliTimes(build, sandbox.hub().kubeconfig()).measure(WorkerTrial.A_JOB, report);
            }
        }
    }
}
