package fairlead.bench.flood;

import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.bench.dispatch.Testbed;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.host.SandboxException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.node.ObjectNode;

/** Submits one urgent job at a time, and times its way to the worker by what watches show. */
final class UrgentJobs {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    /** The steps on a job's way, in their order. */
    enum Step {
        STORED,
        QUEUED,
        ADMITTED,
        RUNNABLE
    }

    private record Moment(String job, Step step) {}

    private final KubeClient hub;
    private final Map<Moment, CompletableFuture<Long>> moments = new ConcurrentHashMap<>();
    private int submitted;

    UrgentJobs(Testbed testbed, KubeClient hub, KubeClient worker) {
        this.hub = hub;
        testbed.keep(hub.watch(ApiPath.of(HubTypes.WORKLOAD).in(Teams.URGENT), change -> {
            if (change instanceof Change.Stored stored) {
                String job = Meta.controllerOf(stored.object()).path("name").asString();
                reached(job, Step.QUEUED);
                if (Conditions.of(stored.object().path("status")).isTrue("Admitted")) {
                    reached(job, Step.ADMITTED);
                }
            }
        }));
        testbed.keep(worker.watch(
                ApiPath.of(Testbed.JOB).in(Teams.URGENT),
                change -> reached(change.key().name(), Step.RUNNABLE)));
    }

    /** Returns how long after its submission the job reached each step. It is then deleted. */
    Map<Step, Duration> run() {
        ObjectNode job = Teams.urgentJob(submitted++);
        long start = System.nanoTime();
        Meta meta = Meta.of(send(Request.create(Testbed.JOB, job)));
        reached(meta.name(), Step.STORED);
        Map<Step, Duration> times = new ConcurrentHashMap<>();
        for (Step step : Step.values()) {
            long at = moment(meta.name(), step)
                    .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            times.put(step, Duration.ofNanos(at - start));
        }
        send(Request.delete(Testbed.JOB, meta.key(), meta.uid()));
        return times;
    }

    private ObjectNode send(Request request) {
        Reply reply = hub.send(request, TIMEOUT).await();
        if (reply instanceof Reply.Ok ok) {
            return ok.body();
        }
        throw new SandboxException("Could not %s: %s".formatted(request, reply.error()));
    }

    private void reached(String job, Step step) {
        moment(job, step).complete(System.nanoTime());
    }

    private CompletableFuture<Long> moment(String job, Step step) {
        return moments.computeIfAbsent(new Moment(job, step), first -> new CompletableFuture<>());
    }
}
