package fairlead.e2e.chaos;

import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.HubSpec;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code make chaos-processes}. */
public final class Chaos {
    static final String BOTH_LINKS = "worker1";
    static final String DIALS_IN = "worker2";
    static final String KUBECONFIG_ONLY = "worker3";

    private static final int JOBS_PER_ROUND = 500;
    /** Below the capacity of three workers and above that of two, so that both quota and room run out during a run. */
    private static final int CPU_QUOTA = 30;

    private static final int CPUS_PER_WORKER = 14;
    /** Once the faults have stopped, a run ends after this long without progress. */
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(75);

    /** Fairlead's defaults. The sandbox would otherwise shorten the Lease. */
    private static final HubSpec HUB = HubSpec.DEFAULT.replicated().withLease(Duration.ofSeconds(15));

    private final Sandbox sandbox;
    private final PrintStream out;
    private final Users users;
    private final FaultInjector faults;

    private Chaos(Sandbox sandbox, PrintStream out) {
        this.sandbox = sandbox;
        this.out = out;
        users = new Users(sandbox);
        faults = new FaultInjector(sandbox);
    }

    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            int jobs = number("fairlead.jobs", "JOBS");
            int seed = number("fairlead.seed", "SEED");
            System.out.println(EntryPoint.WHAT_IS_SIMULATED);
            return run(build, jobs, seed, System.out) ? 0 : 1;
        });
    }

    private static int number(String property, String variable) {
        String text = System.getProperty(property, "");
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new SandboxException(
                    "%s (-D%s) is \"%s\". Use a whole number from 1 to 999999999.".formatted(variable, property, text));
        }
        return Integer.parseInt(text);
    }

    /** Returns whether every promise held. */
    private static boolean run(Build build, int jobs, long seed, PrintStream out) throws InterruptedException {
        List<WorkerSpec> workers = List.of(
                worker(BOTH_LINKS), worker(DIALS_IN), worker(KUBECONFIG_ONLY).withoutAgent());
        try (Sandbox sandbox =
                Sandbox.start(build, build.root().resolve("e2e/target/chaos"), HUB, workers, out::println)) {
            return new Chaos(sandbox, out).run(build, jobs, seed);
        }
    }

    private boolean run(Build build, int jobs, long seed) throws InterruptedException {
        sandbox.hub().kubectl("delete", "multikueuecluster", DIALS_IN, "--cascade=orphan");
        sandbox.hub().kubectl("delete", "secret", DIALS_IN + "-secret", "--namespace=" + Sandbox.NAMESPACE);
        sandbox.network().ingress().closeIdleAfter(Duration.ofSeconds(12));
        out.printf(
                "%s has an agent and a kubeconfig, %s only dials in, and %s has only a kubeconfig.%n",
                BOTH_LINKS, DIALS_IN, KUBECONFIG_ONLY);
        users.setUp(build, CPU_QUOTA);

        var takeover = new LeaderFailover(sandbox, users);
        LeaderFailover.Times stopped = takeover.afterCleanStop();
        out.println("Takeover after a clean stop: " + stopped);
        LeaderFailover.Times killed = takeover.afterKill();
        out.println("Takeover after a kill:       " + killed);
        sandbox.restore();

        Duration length = FaultSchedule.ROUND.multipliedBy(jobs).dividedBy(JOBS_PER_ROUND);
        List<FaultSchedule.ScheduledFault> schedule = FaultSchedule.of(seed, length);
        out.printf(
                "Submitting %d jobs under %d faults, with seed %d, from %s%n",
                jobs, schedule.size(), seed, Instant.now());
        List<String> toEvict = users.startSweeps(length);
        FutureTask<?> submitting = inBackground(() -> users.submitShortJobs(jobs, length, new Random(seed)));
        FutureTask<?> evicting = inBackground(() -> users.evictRepeatedly(toEvict, length, new Random(seed)));
        faults.run(schedule, out::println);
        Instant faultsEnded = Instant.now();
        Wait.until(
                "the users to finish",
                () -> {
                    faults.restartWhatHasEnded();
                    return submitting.isDone() && evicting.isDone();
                },
                () -> "See " + sandbox.logs());
        rethrowFailure(submitting);
        rethrowFailure(evicting);

        out.println("The faults are over; waiting for the jobs to end");
        Evidence evidence = awaitDrained();
        boolean promisesHeld =
                report(evidence, faultsEnded, "make chaos-processes JOBS=%d SEED=%d".formatted(jobs, seed));
        long late =
                Stream.of(stopped, killed).filter(LeaderFailover.Times::isLate).count();
        out.printf("%5d late takeovers%n", late);
        long full = AdmissionHistory.usage(evidence.hubWrites()).stream()
                .filter(sample -> sample.cpus() == CPU_QUOTA)
                .count();
        out.printf("The quota of %d CPUs ran out %d times.%n", CPU_QUOTA, full);
        if (full == 0) {
            out.println("So this run says nothing about quota. Run it with more JOBS.");
        }
        return promisesHeld && late == 0 && full > 0;
    }

    private Evidence awaitDrained() throws InterruptedException {
        sandbox.hub().awaitReady();
        sandbox.workers()
                .forEach(worker -> sandbox.worker(worker.name()).controlPlane().awaitReady());
        long fewest = Long.MAX_VALUE;
        long progressAt = System.nanoTime();
        while (true) {
            faults.restartWhatHasEnded();
            users.finishLongRunningJobs();
            users.deleteCompleteJobs();
            Evidence evidence = Evidence.gather(sandbox, users, CPU_QUOTA);
            Map<Judge.Violation, List<String>> verdict = Judge.verdict(evidence);
            long open = Stream.of(Judge.Violation.LOST, Judge.Violation.ORPHAN, Judge.Violation.QUOTA)
                    .mapToLong(violation ->
                            verdict.getOrDefault(violation, List.of()).size())
                    .sum();
            // A sweep is one job with many indexes, so each finished index counts as progress.
            long toDo = open
                    - evidence.pods().stream().filter(PodLifetime::succeeded).count();
            if (toDo < fewest) {
                fewest = toDo;
                progressAt = System.nanoTime();
            }
            if (open == 0 || System.nanoTime() - progressAt > STALL_TIMEOUT.toNanos()) {
                return evidence;
            }
            TimeUnit.SECONDS.sleep(3);
        }
    }

    private boolean report(Evidence evidence, Instant faultsEnded, String command) {
        List<PodLifetime> successes =
                evidence.pods().stream().filter(PodLifetime::succeeded).toList();
        out.printf(
                "%n%d jobs ran as %d copies under %d changes of leader. %d pods succeeded before the faults ended, and all was over %d s after them.%n",
                evidence.submitted().size(),
                Judge.copies(evidence.pods()),
                ManagerWrites.takeovers(evidence.hubWrites()).size() - 1,
                successes.stream()
                        .filter(pod -> pod.end().isBefore(faultsEnded))
                        .count(),
                Duration.between(faultsEnded, Instant.now()).toSeconds());
        out.println("Successes by worker: "
                + successes.stream()
                        .collect(Collectors.groupingBy(
                                pod -> pod.copy().replaceAll("/.*", ""), TreeMap::new, Collectors.counting())));
        Map<Judge.Violation, List<String>> verdict = Judge.verdict(evidence);
        for (Judge.Violation violation : Judge.Violation.values()) {
            List<String> cases = verdict.getOrDefault(violation, List.of());
            out.printf("%5d %s%n", cases.size(), violation.label);
            cases.stream().limit(10).forEach(each -> out.println("        " + each));
        }
        if (!verdict.isEmpty()) {
            out.printf(
                    "Promises were broken. The logs are in %s. To repeat the schedule: %s%n", sandbox.logs(), command);
        }
        return verdict.isEmpty();
    }

    private static WorkerSpec worker(String name) {
        return WorkerSpec.of(
                name,
                SimulatedNode.named("node-1")
                        .cpu(Integer.toString(CPUS_PER_WORKER))
                        .label(Users.CLUSTER_LABEL, name));
    }

    private interface Work {
        void run() throws InterruptedException;
    }

    private static FutureTask<?> inBackground(Work work) {
        FutureTask<?> task = new FutureTask<>(() -> {
            work.run();
            return true;
        });
        Thread thread = new Thread(task, "chaos-users");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static void rethrowFailure(FutureTask<?> task) throws InterruptedException {
        try {
            task.get();
        } catch (ExecutionException e) {
            throw new SandboxException("The users gave up: " + e.getCause(), e);
        }
    }
}
