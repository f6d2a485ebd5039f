package fairlead.bench.dispatch;

import fairlead.sandbox.cluster.AuditLog;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.ServerProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** Measures one dispatcher under bursts of jobs, and with one job at a time. */
final class ThroughputTrial {
    private static final int SINGLES = 40;
    private static final int WARM_BURSTS = 3;
    private static final int GPUS_PER_WORKER = 128;

    /** The jobs that a dispatcher has seen when its cold burst begins. */
    private static final int JOBS_BEFORE_COLD = 130;

    /** Longer than any dispatcher's pause between two writes for one job. */
    private static final Duration QUIET = Duration.ofMillis(1500);

    /** One burst. Writes and CPU are per job, and include the tidying up that follows the last completion. */
    record Burst(double jobsPerSecond, Percentiles untilComplete, double writes, CpuTimes cpu) {}

    /** {@code idle} is from submit to runnable, for one job at a time. */
    record Phase(Burst burst, Percentiles idle) {}

    record Result(Phase cold, Phase warm) {}

    private final Testbed testbed;
    private final List<ServerProcess> processes;
    private final LoadGenerator traffic;
    private final int jobs;

    private ThroughputTrial(Testbed testbed, List<ServerProcess> processes, int jobs) {
        this.testbed = testbed;
        this.processes = processes;
        this.traffic = new LoadGenerator(testbed);
        this.jobs = jobs;
    }

    static Result measure(Build build, Dispatcher dispatcher, Settings settings) throws InterruptedException {
        List<Integer> gpus = Collections.nCopies(settings.workers(), GPUS_PER_WORKER);
        try (var testbed = new Testbed(build, "throughput-" + dispatcher.name().toLowerCase(Locale.ROOT), gpus)) {
            testbed.addNodes();
            return new ThroughputTrial(testbed, dispatcher.start(testbed, QueueManifests.QUOTA_ONLY), settings.jobs())
                    .run(settings.warmUp());
        }
    }

    /** Each dispatcher is warmed up for the same time. A burst that alone takes that long is not repeated. */
    private Result run(Duration warmUp) throws InterruptedException {
        Instant warm = Instant.now().plus(warmUp);
        traffic.run(JOBS_BEFORE_COLD);
        Phase cold = new Phase(burst(), singles());
        while (Instant.now().isBefore(warm)) {
            traffic.run(jobs);
        }
        Instant end = Instant.now().plus(warmUp);
        List<Burst> bursts = new ArrayList<>();
        do {
            bursts.add(burst());
        } while (bursts.size() < WARM_BURSTS && Instant.now().isBefore(end));
        bursts.sort(Comparator.comparingDouble(Burst::jobsPerSecond));
        return new Result(cold, new Phase(bursts.get(bursts.size() / 2), singles()));
    }

    private Burst burst() throws InterruptedException {
        long writes = writesAtRest();
        CpuTimes cpu = CpuTimes.soFar(testbed, processes);
        List<LoadGenerator.Trip> trips = traffic.run(jobs);
        long last =
                trips.stream().mapToLong(trip -> trip.complete().join()).max().orElseThrow();
        return new Burst(
                jobs * 1e9 / (last - trips.get(0).submitted()),
                Percentiles.of(trips.stream().map(LoadGenerator.Trip::untilComplete)),
                (writesAtRest() - writes) / (double) jobs,
                CpuTimes.soFar(testbed, processes).perJobSince(cpu, jobs));
    }

    private Percentiles singles() throws InterruptedException {
        List<LoadGenerator.Trip> trips = new ArrayList<>();
        for (int i = 0; i < SINGLES; i++) {
            trips.addAll(traffic.run(1));
            awaitQuiet(QUIET.dividedBy(10));
        }
        return Percentiles.of(trips.stream().map(LoadGenerator.Trip::untilRunnable));
    }

    private long writesAtRest() {
        awaitQuiet(QUIET);
        return writes().count();
    }

    /** Lease renewals never stop, so they do not count here. */
    private void awaitQuiet(Duration quiet) {
        var seen = new AtomicLong(-1);
        Awaitility.await().atMost(Duration.ofMinutes(5)).pollInterval(quiet).until(() -> {
            long now =
                    writes().filter(write -> !write.resource().equals("leases")).count();
            return seen.getAndSet(now) == now;
        });
    }

    private Stream<AuditLog.Write> writes() {
        return testbed.clusters().stream()
                .flatMap(cluster -> cluster.audit().writes().stream())
                .filter(write -> write.user().startsWith("system:serviceaccount:"));
    }
}
