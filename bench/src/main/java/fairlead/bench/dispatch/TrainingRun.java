package fairlead.bench.dispatch;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Installation;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes the ahead-of-time caches of the manager and the agent: the classes that they load and the profiles of their methods, while
 * jobs flow through a hub and one worker on loopback. The launchers must take JVM options from {@code JAVA_OPTS}.
 */
public record TrainingRun(Build build, Path managerLauncher, Path agentLauncher, Path caches) {
    private static final int GPUS = 128;
    private static final int PODS = 50;
    private static final int JOBS = 400;

    /** On a large machine the default heap is too large for compressed pointers, and the cache would then not suit a pod. */
    private static final String HEAP = "-Xmx1g";

    /** Takes the manager's launcher, the agent's launcher, and the directory for the caches. */
    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            new TrainingRun(build, Path.of(arguments[0]), Path.of(arguments[1]), Path.of(arguments[2])).run(System.out);
            return 0;
        });
    }

    ProgramCaches run(PrintStream out) throws InterruptedException {
        out.printf("Training the ahead-of-time caches on %d jobs%n", JOBS);
        Path manager = emptied("fairlead-manager.aot");
        Path agent = emptied("fairlead-agent.aot");
        try (var testbed = new Testbed(build, "training", List.of(GPUS))) {
            testbed.addNodes();
            addPods(testbed.workers().get(0));
            var installation =
                    Installation.start(build, testbed.workspace(), testbed.hub(), testbed.workers(), programs -> {
                        recordTo(manager, programs.manager(), managerLauncher);
                        recordTo(agent, programs.agents().get(0), agentLauncher);
                    });
            QueueManifests.QUOTA_ONLY.openOnHub(testbed, GPUS);
            // There are more jobs than GPUs, so some jobs wait.
            new LoadGenerator(testbed).run(JOBS);
            installation.processes().forEach(program -> program.get("/metrics"));
            // A JVM writes its cache as it exits.
            installation.processes().stream()
                    .map(FairleadProcess::stop)
                    .toList()
                    .forEach(exit -> exit.join());
        }
        return new ProgramCaches(checked(manager, managerLauncher), checked(agent, agentLauncher));
    }

    private Path emptied(String name) {
        try {
            Path cache = Files.createDirectories(caches).resolve(name);
            Files.deleteIfExists(cache);
            return cache;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void addPods(ControlPlane worker) {
        worker.kubectl("create", "serviceaccount", "default");
        worker.apply(IntStream.range(0, PODS)
                .mapToObj(i -> {
                    ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Testbed.NAMESPACE, "resident-" + i));
                    return pod.set("spec", QueueManifests.podSpec(0).put("nodeName", "gpu-" + i % 10))
                            .toString();
                })
                .collect(Collectors.joining("\n---\n")));
    }

    private void recordTo(Path cache, FairleadProcess program, Path launcher) {
        program.useLauncher(launcher);
        program.useJavaOptions(String.join(" ", flags(), HEAP, "-XX:AOTCacheOutput=" + cache));
    }

    /** Gives the options that use the cache. It fails if the JVM refuses the cache, which it would otherwise do in silence. */
    private String checked(Path cache, Path launcher) {
        String options = flags() + " -XX:AOTCache=" + cache;
        try (var processes = new Processes(Host.current())) {
            List<String> command = List.of(
                    "env",
                    "JAVA_HOME=" + System.getProperty("java.home"),
                    "JAVA_OPTS=" + String.join(" ", options, HEAP, "-XX:AOTMode=on", "-Xlog:aot=warning:stderr"),
                    launcher.toString(),
                    "--version");
            processes.run(Duration.ofMinutes(1), command).orThrow();
        }
        return options;
    }

    private String flags() {
        return "@" + build.file("deploy/cache.flags");
    }
}
