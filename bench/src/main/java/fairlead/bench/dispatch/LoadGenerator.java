package fairlead.bench.dispatch;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.host.SandboxException;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Submits one-pod Jobs, completes each on its worker as soon as it is runnable there, and times what the watches show. */
final class LoadGenerator {
    private static final int SUBMITTERS = 16;
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    /** The timestamps of one job, from {@link System#nanoTime}. */
    record Trip(
            long submitted,
            CompletableFuture<Long> runnable,
            CompletableFuture<Long> complete,
            CompletableFuture<Long> cleared) {
        Trip() {
            this(System.nanoTime(), new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        }

        Duration untilRunnable() {
            return Duration.ofNanos(runnable.join() - submitted);
        }

        Duration untilComplete() {
            return Duration.ofNanos(complete.join() - submitted);
        }

        void fail(String why) {
            cleared.completeExceptionally(new SandboxException(why));
        }
    }

    private final KubeClient hub;
    private final Map<String, Trip> trips = new ConcurrentHashMap<>();
    private final Map<String, String> copyUids = new ConcurrentHashMap<>();
    private final Path logs;

    LoadGenerator(Testbed testbed) {
        logs = testbed.workspace().logs();
        hub = testbed.connect(testbed.hub());
        testbed.watchJobs(hub, this::onHub);
        for (ControlPlane cluster : testbed.workers()) {
            KubeClient worker = testbed.connect(cluster);
            testbed.watchJobs(worker, change -> onWorker(worker, change));
        }
    }

    /** Returns once every job is complete on the hub and its copy is gone. */
    List<Trip> run(int jobs) throws InterruptedException {
        var submitters = new Semaphore(SUBMITTERS);
        List<Trip> started = new ArrayList<>();
        for (int i = 0; i < jobs; i++) {
            submitters.acquire();
            String name = "job-" + trips.size();
            var trip = new Trip();
            trips.put(name, trip);
            started.add(trip);
            send(hub, Request.create(Testbed.JOB, QueueManifests.job(name, 1, 1)), trip)
                    .onComplete(done -> submitters.release());
        }
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        for (Trip trip : started) {
            await(trip.cleared(), deadline);
            await(trip.complete(), deadline);
        }
        return started;
    }

    private void await(CompletableFuture<Long> moment, long deadline) throws InterruptedException {
        try {
            moment.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new SandboxException("A job did not get through: %s. See %s.".formatted(Text.cause(e), logs), e);
        }
    }

    private void onHub(Change change) {
        Trip trip = trips.get(change.key().name());
        if (trip != null && change instanceof Change.Stored stored && isComplete(stored.object())) {
            trip.complete().complete(System.nanoTime());
        }
    }

    private void onWorker(KubeClient worker, Change change) {
        String name = change.key().name();
        Trip trip = trips.get(name);
        if (trip == null) {
            return;
        }
        if (change instanceof Change.Deleted deleted && deleted.uid().equals(copyUids.get(name))) {
            trip.cleared().complete(System.nanoTime());
        } else if (change instanceof Change.Stored stored
                && !stored.object().at("/spec/suspend").asBoolean(false)
                && trip.runnable().complete(System.nanoTime())) {
            copyUids.put(name, Meta.of(stored.object()).uid());
            send(worker, new Request(Request.Verb.PATCH_STATUS, Testbed.JOB, change.key(), success()), trip);
        }
    }

    private static boolean isComplete(ObjectNode job) {
        return Conditions.of(job.path("status")).isTrue("Complete");
    }

    private static ObjectNode success() {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode patch = Json.object();
        ArrayNode conditions = patch.putObject("status")
                .put("startTime", now)
                .put("completionTime", now)
                .put("succeeded", 1)
                .putArray("conditions");
        for (String type : List.of("SuccessCriteriaMet", "Complete")) {
            conditions.addObject().put("type", type).put("status", "True").put("lastTransitionTime", now);
        }
        return patch;
    }

    private static Future<Reply> send(KubeClient cluster, Request request, Trip trip) {
        return cluster.send(request, Duration.ofMinutes(1)).onSuccess(reply -> {
            if (!(reply instanceof Reply.Ok)) {
                trip.fail("could not %s: %s".formatted(request, reply.error()));
            }
        });
    }
}
