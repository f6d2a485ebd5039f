package fairlead.manager.logs;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.protocol.Message;
import fairlead.manager.apiserver.ApiCall;
import fairlead.manager.apiserver.ApiError;
import fairlead.manager.core.Event;
import fairlead.manager.fleet.LogChannel;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.process.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Serves jobs' logs on the leader. It observes each change to a Workload ahead of the core, so it knows of a job's end
 * by the time the core orders the copy deleted. Use from one Vert.x context.
 */
public final class JobLogs implements ApiCall.Handler {
    /** Selects the Secrets that are not last lines. */
    public static final String OTHER_SECRETS = "!" + LastLines.LABEL;

    private final Vertx vertx;
    private final Function<String, Optional<LogChannel>> links;
    private final String namespace;
    private final LastLinesStore store;
    private final LastLinesCollector collector;
    private final Map<ObjectKey, LogLocation> byKey = new HashMap<>();
    private final Map<String, LogLocation> byUid = new HashMap<>();
    /** From the UID in adopted attempts to the UID of the Workload that has adopted them. */
    private final Map<String, String> adopters = new HashMap<>();

    private final List<JobLogStream> streams = new ArrayList<>();
    private long ticker = -1;

    /** {@code links} gives the session of a cluster, and {@code namespace} is the manager's own. */
    public JobLogs(
            Vertx vertx,
            Function<String, Optional<LogChannel>> links,
            Function<Request, Future<Reply>> hub,
            String namespace) {
        this.vertx = vertx;
        this.links = links;
        this.namespace = namespace;
        this.store = new LastLinesStore(hub, namespace);
        this.collector = new LastLinesCollector(vertx, links, store);
    }

    /** The Secrets to {@link #observe}, besides all Workloads. */
    public ApiPath secrets() {
        return ApiPath.of(ResourceType.SECRET).in(namespace).labelled(LastLines.LABEL);
    }

    /** Starts the timer, which among other things deletes the last lines of every Workload not observed by now. */
    public void start() {
        ticker = vertx.setPeriodic(Timeouts.LOG_TICK.toMillis(), id -> {
            List.copyOf(streams).forEach(JobLogStream::tick);
            collector.startDue();
            store.sweep(byUid::containsKey);
        });
    }

    public void stop(Problem why) {
        vertx.cancelTimer(ticker);
        Problem cut = new Problem(why.reason(), "The log is cut short. " + why.message());
        List.copyOf(streams).forEach(stream -> stream.end(cut));
    }

    public void observe(Change change) {
        if (change.type().equals(ResourceType.SECRET)) {
            store.observe(change);
        } else if (change instanceof Change.Stored stored) {
            parseIfNew(stored.object()).ifPresent(this::stored);
        } else {
            forget(change.key());
        }
    }

    /** The answer to a write shows a change sooner than the watch does. */
    public void observe(Event event) {
        if (event instanceof Event.Replied replied
                && replied.write().request().type().equals(HubTypes.WORKLOAD)
                && replied.reply() instanceof Reply.Ok ok
                && ok.body().has("spec")) {
            parseIfNew(ok.body()).filter(job -> byUid.containsKey(job.uid())).ifPresent(this::stored);
        }
    }

    /**
     * Completes when this order may go to its agent. Only the deletion of a finished job's copy ever waits: for the
     * readers of its logs, and for its last lines if the job failed.
     */
    public Future<?> whenSafeToSend(Message order) {
        String uid = order instanceof Message.Remove remove ? remove.attempt().workloadUid() : null;
        LogLocation job = byUid.get(adopters.getOrDefault(uid, uid));
        if (job == null || job.stage() != LogLocation.Stage.FINISHED) {
            return Future.succeededFuture();
        }
        List<Future<?>> awaited = new ArrayList<>(List.of(collector.ensure(job)));
        for (JobLogStream stream : streamsOf(job.uid())) {
            stream.step();
            awaited.add(stream.drained());
        }
        return awaited.stream().allMatch(Future::isComplete)
                ? Future.succeededFuture()
                : Deadline.within(vertx, Timeouts.HOLD_COPY_FOR_LOGS, Future.join(awaited));
    }

    @Override
    public Future<?> answer(ApiCall call) {
        Map<String, String> parameters = call.parameters();
        boolean framed = "true".equals(parameters.remove(LogFrame.PARAMETER));
        LogQuery query = LogQuery.parse(parameters);
        LogLocation job = locate(call.key());
        requireRoom(call.key().namespace());

        LogResponse reader = new LogResponse(call.response(), framed);
        JobLogStream stream = new JobLogStream(job, query, reader, links, store);
        streams.add(stream);
        stream.step();
        return reader.done().onComplete(done -> streams.remove(stream));
    }

    LogLocation locate(ObjectKey workload) {
        return Optional.ofNullable(byKey.get(workload))
                .orElseThrow(
                        () -> ApiError.notFound("There is no Workload %s. See fairlead jobs.".formatted(workload)));
    }

    private void requireRoom(String tenant) {
        long ofTenant = streams.stream()
                .filter(stream -> stream.job().key().namespace().equals(tenant))
                .count();
        if (ofTenant >= Thresholds.MAX_LOG_READERS_PER_NAMESPACE) {
            throw ApiError.tooManyRequests("%d logs of namespace %s are being read, which is the limit. Close one."
                    .formatted(ofTenant, tenant));
        }
        if (streams.size() >= Thresholds.MAX_LOG_READERS) {
            throw ApiError.tooManyRequests("%d logs are being read, which is the manager's limit. Try again later."
                    .formatted(Thresholds.MAX_LOG_READERS));
        }
    }

    private void stored(LogLocation job) {
        LogLocation known = byUid.get(job.uid());
        if (known != null && !known.meta().isOlderThan(job.meta())) {
            return;
        }
        if (known == null) {
            forget(job.key());
        }
        byKey.put(job.key(), job);
        byUid.put(job.uid(), job);
        if (!job.uid().equals(job.attempt().workloadUid())) {
            adopters.put(job.attempt().workloadUid(), job.uid());
        }
        streamsOf(job.uid()).forEach(stream -> stream.moved(job));
        if (job.released()) {
            collector.forget(job.uid());
        } else {
            collector.ensure(job);
        }
    }

    private void forget(ObjectKey key) {
        LogLocation job = byKey.remove(key);
        if (job != null) {
            byUid.remove(job.uid());
            adopters.remove(job.attempt().workloadUid(), job.uid());
            collector.forget(job.uid());
            streamsOf(job.uid()).forEach(JobLogStream::deleted);
        }
    }

    private List<JobLogStream> streamsOf(String uid) {
        return streams.stream().filter(stream -> stream.job().uid().equals(uid)).toList();
    }

    /** Each own write is seen twice, in its answer and in the watch. An unreadable Workload is left to the core to report. */
    private Optional<LogLocation> parseIfNew(ObjectNode workload) {
        JsonNode metadata = workload.path("metadata");
        LogLocation known = byUid.get(Json.text(metadata.path("uid")));
        if (known != null && known.meta().resourceVersion().equals(Json.text(metadata.path("resourceVersion")))) {
            return Optional.empty();
        }
        try {
            return Optional.of(LogLocation.of(workload));
        } catch (InvalidInputException | JacksonException unreadable) {
            return Optional.empty();
        }
    }
}
