package fairlead.manager;

import fairlead.agent.io.HealthServer;
import fairlead.agent.io.Kube;
import fairlead.agent.io.LeaseLock;
import fairlead.agent.io.Program;
import fairlead.api.InvalidInputException;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.fleet.AgentServer;
import fairlead.manager.fleet.Enrolment;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.tls.Authority;
import fairlead.manager.webhook.Registration;
import fairlead.manager.webhook.WebhookServer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the manager in order: certificates, webhooks, the Lease, and only then anything that decides. */
final class Manager implements Program.Service {
    private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

    private final Vertx vertx;
    private final Settings settings;
    private final JobKinds kinds;
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private @Nullable LeaseLock lease;
    private @Nullable Leader leader;

    Manager(Vertx vertx, Settings settings, JobKinds kinds) {
        this.vertx = vertx;
        this.settings = settings;
        this.kinds = kinds;
    }

    @Override
    public Future<?> run() {
        settings.configuration().notices().forEach(notice -> LOG.warn("{}", notice));
        return HealthServer.start(vertx, settings.healthListen(), metrics, this::notReady)
                .compose(listening -> Kube.connect(vertx, settings.hub()))
                .compose(hub -> {
                    HubSetup setup = new HubSetup(vertx, hub);
                    return setup.refuseKueue()
                            .compose(alone -> setup.authority(settings.namespace()))
                            .compose(authority -> listen(authority)
                                    .compose(listening -> register(setup, authority))
                                    .compose(registered -> origin(setup))
                                    .compose(origin -> lead(hub, origin, authority)));
                });
    }

    @Override
    public Future<?> stop() {
        LeaseLock held = lease;
        Future<?> stopped = leader == null ? Future.succeededFuture() : leader.stop();
        return held == null ? stopped : Future.join(stopped, held.release());
    }

    private Future<?> listen(Authority authority) {
        List<String> hosts = Stream.of(settings.webhookUrl(), settings.agentUrl())
                .map(url -> url.getHost().replaceAll("[\\[\\]]", ""))
                .distinct()
                .toList();
        return vertx.executeBlocking(() -> authority.issue(hosts, Instant.now()).options())
                .compose(identity -> Future.all(
                        WebhookServer.start(vertx, settings.webhookListen(), identity, kinds),
                        AgentServer.start(
                                vertx,
                                settings.agentListen(),
                                identity,
                                () -> Optional.ofNullable(leader).flatMap(Leader::fleet))));
    }

    private Future<?> register(HubSetup setup, Authority authority) {
        return setup.username().compose(username -> {
            Registration registration =
                    new Registration(settings.webhookUrl(), authority.certificatePem(), username, kinds);
            return setup.registerConversion(registration.conversion())
                    .compose(converting -> setup.install(Registration.MUTATING, registration.admission()));
        });
    }

    private Future<String> origin(HubSetup setup) {
        return settings.configuration().origin().map(Future::succeededFuture).orElseGet(setup::clusterId);
    }

    private Future<?> lead(Kube hub, String origin, Authority authority) {

        LeaseLock lock = new LeaseLock(
                vertx,
                hub,
                new ObjectKey(settings.namespace(), "fairlead-manager"),
                settings.configuration().leaseDuration(),
                new NextEpoch());
        lease = lock;
        return lock.acquire().compose(epoch -> {
            Enrolment enrolment =
                    new Enrolment(lock, origin, settings.agentUrl().toString(), authority.certificatePem());
            leader = new Leader(vertx, hub, settings, kinds, enrolment, metrics);
            Promise<Void> over = Promise.promise();
            leader.lead(origin, epoch).onFailure(over::tryFail);
            lock.lost()
                    .onSuccess(lost ->
                            over.tryFail(new InvalidInputException("Another manager has taken over. Stopping.")));
            return over.future();
        });
    }

    private Optional<String> notReady() {
        if (lease == null) {
            return Optional.of("Setting up the hub.");
        }
        return lease.trouble().or(() -> leader == null ? Optional.of("Starting.") : leader.notReady());
    }

    /** Above the predecessor's. The time of day keeps it rising if the Lease is deleted, or restored from a backup. */
    private static final class NextEpoch implements LongUnaryOperator {
        private long mine;

        @Override
        public long applyAsLong(long stored) {
            if (mine == 0 || stored > mine) {
                mine = Math.max(stored + 1, System.currentTimeMillis());
            }
            return mine;
        }
    }
}
