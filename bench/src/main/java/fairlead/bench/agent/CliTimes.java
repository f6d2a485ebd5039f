package fairlead.bench.agent;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Times whole commands from dist/bin, for a user whose cache is empty at first. */
record CliTimes(Build build, Path kubeconfig) {
    private static final int RUNS = 7;

    void measure(String job, Report report) {
        try (Processes processes = new Processes(Host.current())) {
            Path cache = processes.scratch();
            report.times(
                    "clusters, where no cache can be written",
                    times(processes, Path.of("/dev/null"), "clusters", RUNS));
            report.times("clusters, the first time", times(processes, cache, "clusters", 1));
            Wait.until("the archive of classes", () -> hasArchive(cache), () -> "See " + cache);
            for (String command : List.of("--help", "clusters", "queues", "jobs", "explain " + job)) {
                report.times(command, times(processes, cache, command, RUNS));
            }
        }
    }

    private static boolean hasArchive(Path cache) throws IOException {
        try (Stream<Path> files = Files.list(cache.resolve("fairlead/classes"))) {
            return files.anyMatch(file -> file.toString().endsWith(".jsa"));
        }
    }

    private List<Duration> times(Processes processes, Path cache, String arguments, int runs) {
        List<String> command = Stream.concat(
                        Stream.of(
                                "env",
                                "XDG_CACHE_HOME=" + cache,
                                "JAVA_HOME=" + System.getProperty("java.home"),
                                build.file("dist/bin/fairlead").toString(),
                                "--kubeconfig=" + kubeconfig),
                        Stream.of(arguments.split(" ", -1)))
                .toList();
        List<Duration> times = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            long started = System.nanoTime();
            processes.run(Duration.ofMinutes(2), command).orThrow();
            times.add(Duration.ofNanos(System.nanoTime() - started));
        }
        return times;
    }
}
