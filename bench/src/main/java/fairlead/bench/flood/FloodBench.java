package fairlead.bench.flood;

import fairlead.api.Counts;
import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.bench.dispatch.Percentiles;
import fairlead.bench.dispatch.Testbed;
import fairlead.bench.scale.ManagerProbe;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Installation;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The entry point of {@code make bench-flood}. */
public final class FloodBench {
    private static final int CLIENTS = 16;
    private static final int WARM_UP_JOBS = 10;
    private static final Duration TARGET = Duration.ofSeconds(2);
    private static final Duration BETWEEN_URGENT_JOBS = Duration.ofSeconds(1);
    private static final Duration LONGEST_FLOOD = Duration.ofMinutes(10);

    private final Testbed testbed;
    private final Installation installation;
    private final KubeClient hub;
    private final UrgentJobs urgent;

    // The flooding team's objects that exist.
    private final Set<ObjectKey> workloads;
    private final Set<ObjectKey> copies;

    private FloodBench(Build build, Testbed testbed) {
        this.testbed = testbed;
        installation =
                Installation.start(build, testbed.workspace(), testbed.hub(), testbed.workers(), unchanged -> {});
        ControlPlane cluster = testbed.workers().get(0);
        Teams.open(testbed.hub(), cluster);
        hub = testbed.connect(testbed.hub());
        KubeClient worker = testbed.connect(cluster);
        urgent = new UrgentJobs(testbed, hub, worker);
        workloads = watchNames(hub, HubTypes.WORKLOAD);
        copies = watchNames(worker, Testbed.JOB);
    }

    /** The arguments are the numbers of small and of large jobs. */
    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            int small = Counts.positive("JOBS", arguments[0]);
            int large = Math.min(Counts.positive("LARGE_JOBS", arguments[1]), Teams.QUOTA);
            try (Testbed testbed = new Testbed(build, "flood", List.of(2 * Teams.QUOTA))) {
                new FloodBench(build, testbed).run(small, large);
            }
            return 0;
        });
    }

    private void run(int small, int large) throws InterruptedException {
        Stream.generate(urgent::run).limit(WARM_UP_JOBS).forEach(ignored -> {});
        System.out.printf(
                "%nSeconds from an urgent job's submission, median/longest, until it is%n%-40s %-11s %-11s %-11s %s%n",
                "", "stored", "queued", "admitted", "runnable");
        print("No flood", Stream.generate(urgent::run).limit(WARM_UP_JOBS).toList());

        List<Meta> jobs = submit("%d submissions".formatted(small), small, Teams::smallJob);
        flood(
                "%d deletions".formatted(small),
                () -> send(
                        small,
                        i -> Request.delete(
                                Testbed.JOB, jobs.get(i).key(), jobs.get(i).uid())),
                () -> workloads.isEmpty() && copies.isEmpty());

        ManagerProbe manager = new ManagerProbe(installation.manager(), testbed.workspace());
        ManagerProbe agent = new ManagerProbe(installation.agents().get(0), testbed.workspace());
        double managerBefore = manager.liveHeapMebibytes();
        double agentBefore = agent.liveHeapMebibytes();
        submit("%d large jobs".formatted(large), large, Teams::largeJob);
        Wait.until("every large job to be resumed on the hub", LONGEST_FLOOD, this::allHaveStarted, () -> "");
        System.out.printf(
                Locale.ROOT,
                "%nLive heap for each running job of %d KiB: the manager %.0f KiB, the agent %.0f KiB%n",
                Teams.largeJob(0).toString().length() >> 10,
                (manager.liveHeapMebibytes() - managerBefore) * 1024 / large,
                (agent.liveHeapMebibytes() - agentBefore) * 1024 / large);
    }

    private List<Meta> submit(String title, int count, IntFunction<ObjectNode> job) throws InterruptedException {
        return flood(
                title,
                () -> send(count, i -> Request.create(Testbed.JOB, job.apply(i))),
                () -> workloads.size() == count && copies.size() == Math.min(count, Teams.QUOTA));
    }

    /** Submits urgent jobs from the flood's first request until Fairlead has worked it off. */
    private List<Meta> flood(String title, Supplier<List<Meta>> requests, BooleanSupplier isWorkedOff)
            throws InterruptedException {
        Instant start = Instant.now();
        CompletableFuture<List<Meta>> sent = CompletableFuture.supplyAsync(requests, task -> new Thread(task).start());
        List<Map<UrgentJobs.Step, Duration>> trips = new ArrayList<>();
        do {
            Thread.sleep(BETWEEN_URGENT_JOBS.toMillis());
            trips.add(urgent.run());
            if (Instant.now().isAfter(start.plus(LONGEST_FLOOD))) {
                throw new SandboxException(
                        "The flood does not end. See " + testbed.workspace().logs());
            }
        } while (!sent.isCompletedExceptionally() && !(sent.isDone() && isWorkedOff.getAsBoolean()));
        List<Meta> objects = sent.join();
        print(
                "%s, in %d s"
                        .formatted(title, Duration.between(start, Instant.now()).toSeconds()),
                trips);
        return objects;
    }

    private List<Meta> send(int count, IntFunction<Request> requests) {
        Semaphore clients = new Semaphore(CLIENTS);
        List<Future<Meta>> answers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Request request = requests.apply(i);
            clients.acquireUninterruptibly();
            answers.add(hub.send(request, Duration.ofMinutes(1)).map(reply -> {
                clients.release();
                if (reply instanceof Reply.Ok ok) {
                    return Meta.of(ok.body());
                }
                throw new SandboxException("Could not %s: %s".formatted(request, reply.error()));
            }));
        }
        return answers.stream().map(answer -> answer.await()).toList();
    }

    private boolean allHaveStarted() {
        List<Meta> jobs = new ArrayList<>();
        hub.list(ApiPath.of(Testbed.JOB).in(Teams.FLOOD), KubeClient.METADATA_LIST, job -> jobs.add(Meta.of(job)))
                .await();
        return jobs.stream().allMatch(job -> job.annotations().containsKey(Names.STARTED_ANNOTATION));
    }

    private Set<ObjectKey> watchNames(KubeClient cluster, ResourceType type) {
        Set<ObjectKey> names = ConcurrentHashMap.newKeySet();
        testbed.keep(cluster.watchMetadata(ApiPath.of(type).in(Teams.FLOOD), change -> {
            if (change instanceof Change.Stored) {
                names.add(change.key());
            } else {
                names.remove(change.key());
            }
        }));
        return names;
    }

    private static void print(String title, List<Map<UrgentJobs.Step, Duration>> trips) {
        System.out.printf("%-40s", "%s (%d urgent)".formatted(title, trips.size()));
        for (UrgentJobs.Step step : UrgentJobs.Step.values()) {
            List<Double> seconds = trips.stream()
                    .map(trip -> Objects.requireNonNull(trip.get(step)).toMillis() / 1e3)
                    .sorted()
                    .toList();
            System.out.printf(Locale.ROOT, " %5.2f/%-5.2f", Percentiles.at(50, seconds), Percentiles.at(100, seconds));
        }
        long late = trips.stream()
                .filter(trip -> Objects.requireNonNull(trip.get(UrgentJobs.Step.RUNNABLE))
                                .compareTo(TARGET)
                        > 0)
                .count();
        System.out.printf(" %d over the target of %d s%n", late, TARGET.toSeconds());
    }
}
