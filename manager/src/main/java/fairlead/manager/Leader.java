package fairlead.manager;

import fairlead.agent.io.Kube;
import fairlead.agent.io.Watch;
import fairlead.api.Names;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Core;
import fairlead.manager.core.Effect;
import fairlead.manager.core.Event;
import fairlead.manager.fleet.Enrolment;
import fairlead.manager.fleet.Fleet;
import fairlead.manager.fleet.Sessions;
import fairlead.manager.hub.CoreThread;
import fairlead.manager.hub.HubWriter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One term of leadership: the core, and the watches, writer and fleet around it. Use from one Vert.x context. */
final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    private final Vertx vertx;
    private final Context context;
    private final Kube hub;
    private final JobKinds kinds;
    private final String namespace;
    private final CoreThread coreThread = new CoreThread();
    private final Sessions sessions;
    private final HubWriter writer;
    private final Fleet fleet;
    private final List<Watch> watches = new ArrayList<>();
    private boolean synced;

    Leader(Vertx vertx, Kube hub, Settings settings, JobKinds kinds, Enrolment enrolment, MeterRegistry metrics) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.hub = hub;
        this.kinds = kinds;
        this.namespace = settings.namespace();
        this.sessions = new Sessions(vertx, coreThread::post);
        this.writer = new HubWriter(enrolment.hub(), coreThread::post, metrics);
        // Workers are further away than the hub, and their admission webhooks may be slow.
        Duration workerLease = settings.configuration().leaseDuration().multipliedBy(2);
        this.fleet =
                new Fleet(vertx, new Fleet.Parts(coreThread::post, sessions, enrolment, kinds, namespace, workerLease));
        gauge(metrics, "fairlead.workloads.waiting", "Active workloads without admission", Core.Figures::waiting);
        gauge(metrics, "fairlead.workloads.admitted", "Unfinished workloads that hold quota", Core.Figures::admitted);
        gauge(metrics, "fairlead.workers.registered", "WorkerClusters", Core.Figures::workers);
        gauge(metrics, "fairlead.workers.ready", "WorkerClusters in reach", Core.Figures::workersInReach);
    }

    /** Starts leading. The result completes only if the core fails. */
    Future<Void> lead(String origin, long epoch) {
        Core.watchedTypes().forEach(type -> watch(Watch.Scope.all(type)));
        kinds.all().forEach(kind -> watch(Watch.Scope.all(kind.type()).labelled(Names.QUEUE_LABEL)));
        watch(Watch.Scope.all(ResourceType.SECRET).in(namespace));
        Future.all(watches.stream().map(Watch::listed).toList()).onSuccess(all -> {
            synced = true;
            coreThread.post(new Event.Synced());
            fleet.start();
            LOG.info("Leading as origin {}, epoch {}", origin, epoch);
        });
        vertx.setPeriodic(Core.TICK.toMillis(), id -> writer.drain());
        return Future.fromCompletionStage(coreThread.start(new Core(kinds, origin, epoch), this::perform), context);
    }

    Optional<Fleet> fleet() {
        return synced ? Optional.of(fleet) : Optional.empty();
    }

    Optional<String> notReady() {
        return synced
                ? Optional.empty()
                : Optional.of(watches.stream()
                        .flatMap(watch -> watch.trouble().stream())
                        .findFirst()
                        .orElse("Reading the hub."));
    }

    Future<?> stop() {
        synced = false;
        watches.forEach(Watch::stop);
        return fleet.stop();
    }

    /** The core hears of a change first, so it knows a cluster before the fleet reports on it. Secrets never reach it. */
    private void watch(Watch.Scope scope) {
        watches.add(hub.watch(scope, change -> {
            if (!scope.type().equals(ResourceType.SECRET)) {
                coreThread.post(new Event.Observed(change));
            }
            if (Fleet.TYPES.contains(scope.type())) {
                context.runOnContext(unused -> fleet.observe(change));
            }
        }));
    }

    private void perform(List<Effect> effects) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Log log) {
                LOG.info("{}", log.line());
            } else if (effect instanceof Effect.Write write) {
                context.runOnContext(unused -> writer.submit(write));
            } else if (effect instanceof Effect.Send send) {
                context.runOnContext(unused -> sessions.deliver(send));
            }
        }
    }

    private void gauge(MeterRegistry metrics, String name, String description, ToLongFunction<Core.Figures> figure) {
        Gauge.builder(name, () -> figure.applyAsLong(coreThread.figures()))
                .description(description)
                .register(metrics);
    }
}
