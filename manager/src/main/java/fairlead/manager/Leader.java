package fairlead.manager;

import fairlead.agent.LocalNodeWatch;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.inspect.Route;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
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
import fairlead.manager.hub.CatchUp;
import fairlead.manager.hub.CoreThread;
import fairlead.manager.hub.FollowableObjects;
import fairlead.manager.hub.HubWriter;
import fairlead.manager.hub.JobWatches;
import fairlead.manager.hub.KindRegistry;
import fairlead.manager.limits.TakeoverLimits;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.logs.JobLogs;
import fairlead.manager.logs.PodCalls;
import fairlead.manager.metrics.LeaderMetrics;
import fairlead.manager.webhook.server.DryRunWebhook;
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

/**
 * One term of leadership, and the wait for it: the core, and the watches, writer and fleet around it. Use from one
 * Vert.x context.
 */
final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    private enum State {
        /** Another manager holds the Lease. */
        STANDING_BY,
        /** This manager holds the Lease, and its watches are listing or catching up. */
        TAKING_OVER,
        /** The hub is unreachable, or the manager is stopping. */
        PAUSED,
        SERVING
    }

    private record Term(long epoch, WebhookReconciler webhooks) {}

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
    private final HubWatches watches;
    private final MeterRegistry metrics;
    private final EstimateHandlers estimates;
    private final InspectionHandlers inspection;
    private final LeaderMetrics leaderMetrics;
    private @Nullable LocalNodeWatch hubNodes;
    private volatile @Nullable Term term;
    private boolean isSynced;
    private volatile boolean isWarm;
    private boolean stopped;
    private long ticker = -1;
    private long metricsTimer = -1;
    private Future<?> lastPublished = Future.succeededFuture();
    private long publishedAt = System.nanoTime();
    private volatile State state = State.STANDING_BY;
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
        this.metrics = metrics;
        this.lease = enrolment.hub();
        this.sessions = new SessionRouter(
                vertx, coreThread::post, () -> Future.fromCompletionStage(coreThread.reportsTaken(), context));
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
        this.watches = new HubWatches(
                context, this.hub, settings, jobs, followable, new HubWatches.Listeners(coreThread::post, logs, fleet));
    }

    /** Passes on a change from the manager's watch of the hub's identity. Safe from any thread. */
    void identityChanged(Change change) {
        coreThread.post(new Event.Observed(change));
    }

    /**
     * Starts the core and the watches, and writes nothing. The result completes only if the core fails.
     *
     * @param running the watches that the manager has opened earlier
     */
    Future<Void> standBy(HubIdentity identity, List<Watch> running) {
        watches.start(identity.clusterId(), running);
        ticker = vertx.setPeriodic(1, Timeouts.LEADER_TICK.toMillis(), id -> tick());
        Core core = new Core(JobKinds.BUILT_IN, settings.configuration().policy(), identity);
        return Future.fromCompletionStage(coreThread.start(core, this::perform), context);
    }

    /** Call on taking the Lease, if the watches began before that. They may lag behind the last leader's writes. */
    void catchUp(long epoch) {
        watches.catchUp(new CatchUp(
                epoch,
                TakeoverLimits.MAX_OBJECTS_TO_RELIST,
                lease::send,
                time -> vertx.timer(time.toMillis()),
                line -> LOG.warn("{}", line)));
    }

    /** Leads as soon as the watches have listed, and have caught up if they must. */
    void lead(long epoch, WebhookReconciler webhooks) {
        if (stopped) {
            return;
        }
        term = new Term(epoch, webhooks);
        state = State.TAKING_OVER;
        gauge("fairlead.workloads.waiting", "Active workloads without admission", Core.Figures::waiting);
        gauge("fairlead.workloads.admitted", "Unfinished workloads that hold quota", Core.Figures::admitted);
        gauge("fairlead.workers.registered", "WorkerClusters", Core.Figures::workers);
        gauge("fairlead.workers.ready", "WorkerClusters in reach", Core.Figures::workersInReach);
        metricsTimer = vertx.setPeriodic(Timeouts.METRICS_SNAPSHOT.toMillis(), id -> publishMetrics());
    }

    /** Whether this manager has the Lease, or could lead at once if it had. Safe from any thread. */
    boolean isReady() {
        return term != null || isWarm;
    }

    /** Present while agents should be served. */
    Optional<Fleet> fleet() {
        return state == State.SERVING ? Optional.of(fleet) : Optional.empty();
    }

    boolean isStarting() {
        return state == State.TAKING_OVER;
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

    /** Empty until the watches have caught up, since nobody can tell how far they lag. Safe from any thread. */
    Optional<Boolean> isHubLocal(ObjectKey localQueue) {
        return Optional.ofNullable(coreThread.hubLocalByQueue().get(localQueue))
                .filter(any -> term != null && !isStarting());
    }

    Future<?> stop() {
        state = State.PAUSED;
        vertx.cancelTimer(ticker);
        vertx.cancelTimer(metricsTimer);
        publishMetrics();
        watches.stop();
        stopped = true;
        watchHubNodes(false);
        Problem why = new Problem("ManagerStopping", "The manager is stopping.");
        logs.stop(why);
        // Sessions first: releasing a distant worker's Lease can take seconds, in which agents can find the new leader.
        sessions.dismissAll(why);
        return fleet.stop();
    }

    private void tick() {
        boolean isUpToDate = watches.refresh();
        if (isUpToDate && !isSynced) {
            isSynced = true;
            coreThread.post(new Event.Synced());
        }
        Term own = term;
        if (own == null) {
            noteWhenWarm();
            return;
        }
        if (isUpToDate && state == State.TAKING_OVER) {
            state = State.PAUSED;
            coreThread.post(new Event.Leads(own.epoch()));
        }
        jobs.report();
        writer.drain();
        serveWhileHubIsInSight();
        if (lease.trouble().isEmpty()) {
            own.webhooks().reconcile();
        }
    }

    private void noteWhenWarm() {
        if (isSynced && !isWarm) {
            Future.fromCompletionStage(coreThread.read((core, now) -> core.isWarm()), context)
                    .onSuccess(warm -> {
                        if (warm && !isWarm) {
                            isWarm = true;
                            LOG.info("Standing by, and ready to take over");
                        }
                    });
        }
    }

    /** A leader that cannot reach the hub closes its sessions: it must admit nothing, and may already have a successor. */
    private void serveWhileHubIsInSight() {
        Optional<String> trouble = lease.trouble().or(watches::trouble);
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

    private void gauge(String name, String description, ToLongFunction<Core.Figures> figure) {
        Gauge.builder(name, () -> figure.applyAsLong(coreThread.figures()))
                .description(description)
                .register(metrics);
    }
}
