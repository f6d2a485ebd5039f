package fairlead.manager;

import fairlead.api.InvalidInputException;
import fairlead.api.ManagerInfo;
import fairlead.api.Names;
import fairlead.api.inspect.Route;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.apiserver.ApiCall;
import fairlead.manager.config.UnlabelledJobs;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.fleet.AgentServer;
import fairlead.manager.fleet.Enrolment;
import fairlead.manager.fleet.Fleet;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.hub.KindRegistry;
import fairlead.manager.hub.MigrationGate;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.tls.CertificateRotator;
import fairlead.manager.tls.SelfIssuedCertificates;
import fairlead.manager.tls.ServingCertificate;
import fairlead.manager.tls.TlsListener;
import fairlead.manager.webhook.registration.WebhookRegistration;
import fairlead.manager.webhook.server.DryRunWebhook;
import fairlead.manager.webhook.server.JobContextLoader;
import fairlead.manager.webhook.server.WebhookServer;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import fairlead.runtime.lease.LeaseLock;
import fairlead.runtime.process.HealthServer;
import fairlead.runtime.process.Program;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the manager in order: certificates, webhooks, the Lease, and only then anything that decides. */
final class Manager implements Program.Service {
    private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

    private final Vertx vertx;
    private final ManagerSettings settings;
    private final KindRegistry kinds = new KindRegistry();
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private @Nullable LeaseLock lease;
    private long ownEpoch;
    private volatile @Nullable Leader leader;
    private volatile @Nullable HubIdentity identity;

    Manager(Vertx vertx, ManagerSettings settings) {
        this.vertx = vertx;
        this.settings = settings;
    }

    @Override
    public Future<?> run() {
        settings.configuration().warnings().forEach(warning -> LOG.warn("{}", warning));
        Gauge.builder("fairlead.leader", () -> fleet().isPresent() ? 1 : 0)
                .description("1 while this manager leads, and can see the hub")
                .register(metrics);
        return HealthServer.start(vertx, settings.healthListen(), metrics, this::notReady, this::refreshMetrics)
                .compose(listening -> KubeClient.connect(vertx, settings.hub()))
                .compose(hub -> {
                    HubSetup setup = new HubSetup(vertx, hub);
                    return new MigrationGate(setup, settings.namespace(), settings.configuration())
                            .pass()
                            .compose(open -> setup.refuseKueue())
                            .compose(alone -> certificateSource(setup))
                            .compose(source -> CertificateRotator.open(vertx, source, Instant::now))
                            .compose(certificates -> serve(hub, setup, certificates));
                });
    }

    private Future<?> serve(KubeClient hub, HubSetup setup, CertificateRotator certificates) {
        Supplier<String> ca = () -> certificates.serving().caPem();
        return watchKinds(hub)
                .compose(kindWatch -> AggregatedApi.open(vertx, settings, certificates::serving)
                        .compose(api -> listen(hub, certificates, api)
                                .compose(listening -> lead(hub, setup, api, ca, kindWatch))));
    }

    @Override
    public Future<?> stop() {
        LeaseLock held = lease;
        Future<?> stopped = leader == null ? Future.succeededFuture() : leader.stop();
        return held == null ? stopped : Future.join(stopped, held.release());
    }

    private Future<Watch> watchKinds(KubeClient hub) {
        Context context = vertx.getOrCreateContext();
        ApiPath collection =
                ApiPath.of(ResourceType.CONFIG_MAP).in(settings.namespace()).labelled(Names.KIND_LABEL);
        Watch watch = hub.watch(collection, change -> context.runOnContext(unused -> kinds.apply(change)));
        return watch.listed().onSuccess(listed -> warnOfUndescribedKinds()).map(watch);
    }

    /** Kueue's externalFrameworks lists do not say where a kind's pod sets are, so a kind also needs a description. */
    private void warnOfUndescribedKinds() {
        Set<String> undescribed = new TreeSet<>(settings.configuration().externalKinds());
        kinds.current().all().stream()
                .map(JobKind::type)
                .forEach(type -> undescribed.remove(String.join(".", type.kind(), type.version(), type.group())));
        undescribed.forEach(kind -> LOG.warn(
                "{} is listed in externalFrameworks, but is not queued until it is described. See docs/job-kinds.md.",
                kind));
    }

    private Future<ServingCertificate.Source> certificateSource(HubSetup setup) {
        if (settings.certificateFiles().isPresent()) {
            return Future.succeededFuture(settings.certificateFiles().get());
        }
        List<String> hosts = new ArrayList<>(ManagerSettings.hosts(settings.webhookUrl(), settings.agentUrl()));
        hosts.add(settings.apiServices().host());
        return setup.authority(settings.namespace()).map(authority -> new SelfIssuedCertificates(authority, hosts));
    }

    private Future<?> listen(KubeClient hub, CertificateRotator certificates, AggregatedApi api) {
        PemKeyCertOptions identity = certificates.serving().identity().options();
        certificates.measure(metrics);
        WebhookServer webhooks = new WebhookServer(vertx, kinds::current, jobContexts(hub));
        Optional<Handler<HttpServerRequest>> aggregated = api.server(this::handler);
        List<Future<TlsListener>> servers = new ArrayList<>(List.of(
                webhooks.start(settings.webhookListen(), identity, aggregated),
                new AgentServer(vertx, this::fleet, this::isReadingHub)
                        .start(settings.agentListen(), identity)
                        .map(TlsListener::new)));
        settings.configuration()
                .visibilityServer()
                .ifPresent(own -> servers.add(webhooks.startWithoutWebhooks(
                        own.address(), "visibilityServer in the Configuration", identity, aggregated.orElseThrow())));
        return Future.all(servers)
                .onSuccess(listeners -> certificates.rotate(listeners.list(), Timeouts.CERTIFICATE_CHECK));
    }

    /** Stands by while another manager holds the Lease, and then leads. */
    private Future<?> lead(KubeClient hub, HubSetup setup, AggregatedApi api, Supplier<String> ca, Watch kindWatch) {
        LeaseLock lock = new LeaseLock(
                vertx,
                hub,
                new ObjectKey(settings.namespace(), Names.MANAGER),
                settings.configuration().leaseDuration(),
                this::nextEpoch,
                null);
        lease = lock;
        Future<String> username = setup.username();
        Future<Watch> identityWatch = followIdentity(hub, setup);
        Promise<Void> over = Promise.promise();
        lock.lost()
                .onSuccess(
                        lost -> over.tryFail(new InvalidInputException("Another manager has taken over. Stopping.")));
        Supplier<Leader> start = () -> {
            Enrolment enrolment = new Enrolment(
                    lock, () -> identity().origin(), settings.agentUrl().toString(), ca);
            var dryRun = new DryRunWebhook(vertx, kinds::current, jobContexts(api.hub()), unlabelled()::sparesByName);
            Leader started = new Leader(vertx, hub, settings, kinds, enrolment, dryRun, metrics);
            leader = started;
            started.standBy(identity(), List.of(identityWatch.result(), kindWatch))
                    .onFailure(over::tryFail);
            return started;
        };
        Future<Leader> standby = lock.foundHeld().map(held -> start.get()).onFailure(over::tryFail);
        Future.all(username, identityWatch)
                .compose(known -> lock.acquire())
                .compose(epoch -> {
                    if (standby.succeeded()) {
                        standby.result().catchUp(epoch);
                    }
                    // Only the holder of the Lease registers the webhooks, so a second manager cannot divert them.
                    WebhookReconciler webhooks =
                            new WebhookReconciler(setup, () -> registration(username.result(), ca));
                    return webhooks.register().map(registered -> {
                        LOG.info("Leading as origin {}, epoch {}", identity().origin(), epoch);
                        Leader leading = standby.succeeded() ? standby.result() : start.get();
                        api.lead(lock, epoch);
                        leading.lead(epoch, webhooks);
                        return leading;
                    });
                })
                .onFailure(over::tryFail);
        return over.future();
    }

    private WebhookRegistration registration(String username, Supplier<String> ca) {
        var info = new ManagerInfo(
                settings.namespace(), identity().origin(), settings.agentUrl().toString());
        return new WebhookRegistration(settings.webhookUrl(), ca.get(), username, kinds.current(), unlabelled(), info);
    }

    private UnlabelledJobs unlabelled() {
        return settings.configuration().unlabelledJobs().sparingTheSystem(settings.namespace());
    }

    private HubIdentity identity() {
        return Objects.requireNonNull(identity);
    }

    /** The origin can change under a running manager, when a backup is restored into its hub. */
    private Future<Watch> followIdentity(KubeClient hub, HubSetup setup) {
        return setup.clusterId().compose(clusterId -> {
            identity = new HubIdentity(
                    settings.namespace(), clusterId, settings.configuration().origin());
            ApiPath collection = ApiPath.of(HubIdentity.TYPE)
                    .in(settings.namespace())
                    .with("fieldSelector", "metadata.name=" + HubIdentity.NAME);
            Watch watch = hub.watch(collection, change -> {
                // In this order, a new core either starts from the changed identity or is told of the change.
                identity = identity().after(change);
                Optional.ofNullable(leader).ifPresent(leading -> leading.identityChanged(change));
            });
            return watch.listed().map(watch);
        });
    }

    private Optional<ApiCall.Handler> handler(Route route) {
        return Optional.ofNullable(leader).flatMap(leading -> leading.handler(route));
    }

    private JobContextLoader jobContexts(KubeClient hub) {
        return new JobContextLoader(
                hub,
                queue -> Optional.ofNullable(leader).flatMap(leading -> leading.isHubLocal(queue)),
                settings.configuration().unlabelledJobs());
    }

    private Optional<Fleet> fleet() {
        return Optional.ofNullable(leader).flatMap(Leader::fleet);
    }

    private boolean isReadingHub() {
        return Optional.ofNullable(leader).filter(Leader::isStarting).isPresent();
    }

    /**
     * A standby is ready once it could take over at once, since a rolling update then ends the leader. If the leader has
     * died, it is ready sooner, since no other manager may be answering the webhooks.
     */
    private Optional<String> notReady() {
        Leader started = leader;
        if (started == null) {
            return Optional.of("Setting up the hub.");
        }
        return started.isReady() || (lease != null && lease.isAbandoned())
                ? Optional.empty()
                : Optional.of("Reading the hub, to be able to take over.");
    }

    private Future<Void> refreshMetrics() {
        return Optional.ofNullable(leader).map(Leader::refreshMetrics).orElseGet(Future::succeededFuture);
    }

    /**
     * Picks an epoch above the previous leader's. The wall clock keeps it rising if the Lease is deleted or restored.
     */
    private long nextEpoch(long stored) {
        if (ownEpoch == 0 || stored > ownEpoch) {
            ownEpoch = Math.max(stored + 1, System.currentTimeMillis());
        }
        return ownEpoch;
    }
}
