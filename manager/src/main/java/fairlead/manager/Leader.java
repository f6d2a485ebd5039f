package fairlead.manager;

import fairlead.agent.LocalNodeWatch;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.inspect.Route;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.PodSelector;
import fairlead.api.kube.ResourceType;
import fairlead.manager.apiserver.ApiCall;
import fairlead.manager.apiserver.EstimateHandlers;
import fairlead.manager.apiserver.InspectionHandlers;
import fairlead.manager.apiserver.LedgerHandlers;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.fleet.Enrolment;
import fairlead.manager.fleet.Fleet;
import fairlead.manager.fleet.SessionRouter;
import fairlead.manager.hub.CoreThread;
import fairlead.manager.hub.FollowableObjects;
import fairlead.manager.hub.HubWriter;
import fairlead.manager.hub.JobWatches;
import fairlead.manager.hub.KindRegistry;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.logs.JobLogs;
import fairlead.manager.logs.PodCalls;
import fairlead.manager.metrics.LeaderMetrics;
import fairlead.manager.webhook.server.DryRunWebhook;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import fairlead.runtime.lease.LeaseLock;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/** One term of leadership: the core, and the watches, writer and fleet around it. Use from one Vert.x context. */
final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    private enum State {
        /** The first lists of the hub's objects are not complete. */
        LISTING,
        /** Only the lists of jobs may still be incomplete. */
        LISTING_JOBS,
        /** The hub is unreachable, or the manager is stopping. */
        PAUSED,
        SERVING
    }

    private final Vertx vertx;
    private final Context context;
    private final KubeClient hub;
    private final ManagerSettings settings;
    private final LeaseLock lease;
    private final CoreThread coreThread;
    private final SessionRouter sessions;
    private final HubWriter writer;
    private final Fleet fleet;
    private final JobWatches jobs;
    private final JobLogs logs;
    private final PodCalls pods;
    private final FollowableObjects followable;
    private final List<Watch> watches = new ArrayList<>();
    private final EstimateHandlers estimates;
    private final InspectionHandlers inspection;
    private final LeaderMetrics leaderMetrics;
    private @Nullable LocalNodeWatch hubNodes;
    private boolean stopped;
    private long ticker = -1;
    private long metricsTimer = -1;
    private Future<?> lastPublished = Future.succeededFuture();
    private long publishedAt = System.nanoTime();
    private State state = State.LISTING;
    /** Counted in ticks, not by the clock, so that a process waking from a pause first gets to renew its Lease. */
    private long ticksInTrouble;

    Leader(
            Vertx vertx,
            KubeClient hub,
            ManagerSettings settings,
            KindRegistry kinds,
            Enrolment enrolment,
            DryRunWebhook dryRun,
            MeterRegistry metrics) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.coreThread = new CoreThread(metrics);
        Supplier<Future<?>> caughtUp = () -> Future.fromCompletionStage(coreThread.caughtUp(), context);
        // A listed object takes many times more memory until the core has compacted it, so lists wait for the core.
        this.hub = hub.pacedBy(caughtUp);
        this.settings = settings;
        this.lease = enrolment.hub();
        this.sessions = new SessionRouter(vertx, coreThread::post, caughtUp);
        this.logs = new JobLogs(vertx, sessions::logs, lease::send, settings.namespace());
        this.pods = new PodCalls(vertx, logs, sessions);
        this.followable = new FollowableObjects(this.hub, settings.followJobsIn(), coreThread::post);
        this.estimates = new EstimateHandlers(vertx, coreThread);
        this.inspection = new InspectionHandlers(vertx, coreThread, dryRun, estimates);
        this.leaderMetrics = new LeaderMetrics(metrics);
        this.writer = new HubWriter(
                lease,
                event -> {
                    logs.observe(event);
                    coreThread.post(event);
                },
                metrics);
        this.jobs = new JobWatches(
                vertx, this.hub, kinds, coreThread::post, event -> writer.submit(new Effect.Write(event, null)));
        // Workers are further away than the hub, and their admission webhooks may be slow.
        Duration workerLease = settings.configuration().leaseDuration().multipliedBy(2);
        this.fleet = new Fleet(new Fleet.Dependencies(
                vertx, hub, coreThread::post, sessions, enrolment, settings.sources(), workerLease));
        gauge(metrics, "fairlead.workloads.waiting", "Active workloads without admission", Core.Figures::waiting);
        gauge(metrics, "fairlead.workloads.admitted", "Unfinished workloads that hold quota", Core.Figures::admitted);
        gauge(metrics, "fairlead.workers.registered", "WorkerClusters", Core.Figures::workers);
        gauge(metrics, "fairlead.workers.ready", "WorkerClusters in reach", Core.Figures::workersInReach);
    }

    /** Passes on a change from the manager's watch of the hub's identity. Safe from any thread. */
    void identityChanged(Change change) {
        coreThread.post(new Event.Observed(change));
    }

    /** Starts leading. The result completes only if the core fails. */
    Future<Void> lead(HubIdentity identity, Watch identityWatch, long epoch, WebhookReconciler webhooks) {
        Core.watchedTypes().forEach(type -> watch(ApiPath.of(type)));
        watches.add(identityWatch);
        watch(ApiPath.of(ResourceType.CONFIG_MAP).in(settings.namespace()).labelled(Names.LEDGER_LABEL));
        followable.start(identity.clusterId());
        watch(ApiPath.of(ResourceType.SECRET).in(settings.namespace()).labelled(JobLogs.OTHER_SECRETS));
        watches.add(hub.watch(logs.secrets(), change -> context.runOnContext(unused -> logs.observe(change))));
        for (String hubLocal :
                List.of(Names.WORKLOAD_UID_LABEL + ",!" + Names.ORIGIN_LABEL, PodSelector.INHERITED_ON_HUB)) {
            watch(Watch.UNFINISHED_PODS.labelled(hubLocal));
            watches.add(hub.watch(
                    Watch.FAILED_PODS.labelled(hubLocal), change -> coreThread.post(new Event.FailedHubPod(change))));
        }
        Future.all(watches.stream().map(Watch::listed).toList()).onSuccess(all -> state = State.LISTING_JOBS);
        ticker = vertx.setPeriodic(1, Timeouts.LEADER_TICK.toMillis(), id -> {
            tick();
            if (lease.trouble().isEmpty()) {
                webhooks.reconcile();
            }
        });
        metricsTimer = vertx.setPeriodic(Timeouts.METRICS_SNAPSHOT.toMillis(), id -> publishMetrics());
        LOG.info("Leading as origin {}, epoch {}", identity.origin(), epoch);
        return Future.fromCompletionStage(
                coreThread.start(
                        new Core(JobKinds.BUILT_IN, settings.configuration().policy(), identity, epoch), this::perform),
                context);
    }

    /** Present while agents should be served. */
    Optional<Fleet> fleet() {
        return state == State.SERVING ? Optional.of(fleet) : Optional.empty();
    }

    boolean isStarting() {
        return state == State.LISTING || state == State.LISTING_JOBS;
    }

    /** Present while the core's answers can be trusted. */
    Optional<ApiCall.Handler> handler(Route route) {
        ApiCall.Handler handler = switch (route) {
            case LOG -> logs;
            case PODS, EVENTS, EXEC, PORT_FORWARD -> pods;
            case START_ESTIMATES -> estimates;
            case HISTORY, USAGE -> new LedgerHandlers(vertx, coreThread);
            case EXPLANATION, PREVIEW, CLUSTER_QUEUE_PENDING, LOCAL_QUEUE_PENDING -> inspection;
        };
        return Optional.of(handler).filter(any -> state == State.SERVING);
    }

    /** Safe from any thread. */
    Optional<Boolean> isHubLocal(ObjectKey localQueue) {
        return Optional.ofNullable(coreThread.hubLocalByQueue().get(localQueue));
    }

    Future<?> stop() {
        state = State.PAUSED;
        vertx.cancelTimer(ticker);
        vertx.cancelTimer(metricsTimer);
        publishMetrics();
        watches.forEach(Watch::stop);
        jobs.stop();
        followable.stop();
        stopped = true;
        watchHubNodes(false);
        Problem why = new Problem("ManagerStopping", "The manager is stopping.");
        logs.stop(why);
        // Sessions first: releasing a distant worker's Lease can take seconds, in which agents can find the new leader.
        sessions.dismissAll(why);
        return fleet.stop();
    }

    /**
     * A leader that cannot reach the hub closes its sessions: it must admit nothing, and may already have a successor.
     */
    private void tick() {
        writer.drain();
        if (jobs.refresh() && followable.isSettled() && state == State.LISTING_JOBS) {
            state = State.PAUSED;
            coreThread.post(new Event.Synced());
        }
        Optional<String> trouble = lease.trouble()
                .or(() -> watches.stream()
                        .flatMap(watch -> watch.trouble().stream())
                        .findFirst());
        ticksInTrouble = trouble.isPresent() ? ticksInTrouble + 1 : 0;
        if (state == State.PAUSED && trouble.isEmpty()) {
            state = State.SERVING;
            fleet.start();
            publishMetrics();
            logs.start();
        } else if (state == State.SERVING
                && ticksInTrouble > settings.configuration().leaseDuration().dividedBy(Timeouts.LEADER_TICK)) {
            state = State.PAUSED;
            Problem why = new Problem("HubOutOfReach", "The manager has lost sight of the hub: " + trouble.orElse(""));
            LOG.error("{}. Nothing is dispatched until that is mended.", why.message());
            logs.stop(why);
            sessions.dismissAll(why);
            fleet.stop();
        }
    }

    /** The core hears of a change first, so it knows a cluster before the fleet reports on it. Secrets never reach it. */
    private void watch(ApiPath collection) {
        watches.add(hub.watch(collection, change -> {
            if (collection.type().equals(HubTypes.WORKLOAD)
                    && settings.aggregatedApi().isPresent()) {
                context.runOnContext(unused -> logs.observe(change));
            }
            if (!collection.type().equals(ResourceType.SECRET)) {
                coreThread.post(new Event.Observed(change));
            }
            if (Fleet.TYPES.contains(collection.type())) {
                context.runOnContext(unused -> fleet.observe(change));
            }
        }));
    }

    private void watchHubNodes(boolean isWanted) {
        if (hubNodes != null) {
            hubNodes.stop();
        }
        hubNodes = isWanted && !stopped
                ? new LocalNodeWatch(vertx, hub, report -> coreThread.post(new Event.HubNodesChanged(report)))
                : null;
    }

    /** Brings the gauges up to date for a scrape. Scrapes that come close together share one snapshot. Safe from any thread. */
    Future<Void> refreshMetrics() {
        Promise<Void> refreshed = Promise.promise();
        context.runOnContext(unused -> {
            if (state == State.SERVING
                    && lastPublished.isComplete()
                    && System.nanoTime() - publishedAt > Timeouts.FRESH_METRICS.toNanos()) {
                publishMetrics();
            }
            lastPublished.onComplete(any -> refreshed.complete());
        });
        return refreshed.future().timeout(Timeouts.WAIT_FOR_METRICS.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** A leader that cannot reach the hub drops its gauges, since they would be stale. */
    private void publishMetrics() {
        publishedAt = System.nanoTime();
        Future<Optional<MetricsSnapshot>> snapshot = state == State.SERVING
                ? Future.fromCompletionStage(coreThread.read(Core::metricsSnapshot), context)
                        .map(Optional::of)
                : Future.succeededFuture(Optional.empty());
        lastPublished = snapshot.compose(taken -> context.executeBlocking(() -> {
                    taken.ifPresentOrElse(leaderMetrics::publish, leaderMetrics::dropGauges);
                    return null;
                }))
                .onFailure(failure -> LOG.warn("Cannot update the metrics: {}", Text.cause(failure)));
    }

    private void perform(List<Effect> effects) {
        if (!effects.isEmpty()) {
            // Counting waits its turn behind the publishing of gauges, which is too slow for the core's thread.
            context.executeBlocking(Executors.callable(() -> leaderMetrics.count(effects)))
                    .onFailure(failure -> LOG.warn("Cannot update the metrics: {}", Text.cause(failure)));
        }
        for (Effect effect : effects) {
            if (effect instanceof Effect.Log log) {
                LoggingEventBuilder record = LOG.atInfo();
                for (Map.Entry<String, Object> field : log.fields().entrySet()) {
                    record = record.addKeyValue(field.getKey(), field.getValue());
                }
                record.log("{}", log.line());
            } else if (effect instanceof Effect.Write write) {
                context.runOnContext(unused -> writer.submit(write));
            } else if (effect instanceof Effect.WatchHubNodes watch) {
                context.runOnContext(unused -> watchHubNodes(watch.isWanted()));
            } else if (effect instanceof Effect.Fetch fetch) {
                context.runOnContext(unused -> followable.answer(fetch).onSuccess(sessions::deliver));
            } else if (effect instanceof Effect.Send send) {
                context.runOnContext(
                        unused -> logs.whenSafeToSend(send.message()).onComplete(cleared -> sessions.deliver(send)));
            }
        }
    }

    private void gauge(MeterRegistry metrics, String name, String description, ToLongFunction<Core.Figures> figure) {
        Gauge.builder(name, () -> figure.applyAsLong(coreThread.figures()))
                .description(description)
                .register(metrics);
    }
}
