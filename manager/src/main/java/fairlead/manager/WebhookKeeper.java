package fairlead.manager;

import fairlead.api.ManagerNotice;
import fairlead.api.Text;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.manager.hub.DefaultQueues;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.webhook.Registration;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the hub's webhooks pointed at the leader, for every kind and default queue. Use from one Vert.x context. */
final class WebhookKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookKeeper.class);
    /** How soon a configuration that someone has changed or deleted is put right. */
    private static final Duration RECHECK = Duration.ofSeconds(30);

    private final HubSetup setup;
    private final BiFunction<JobKinds, Set<String>, Registration> registration;
    private final Supplier<JobKinds> kinds;
    private final DefaultQueues defaults;
    private final Supplier<ManagerNotice> notice;
    /** Stands until the LocalQueues are listed, so that no job slips past its default queue during a restart. */
    private Set<String> inherited = Set.of();

    private @Nullable Registration registered;
    private @Nullable ManagerNotice noticed;
    private @Nullable ObjectNode conversion;
    private String version = "";
    private long checkedAt = System.nanoTime();
    private boolean busy;

    WebhookKeeper(
            HubSetup setup,
            BiFunction<JobKinds, Set<String>, Registration> registration,
            Supplier<JobKinds> kinds,
            DefaultQueues defaults,
            Supplier<ManagerNotice> notice) {
        this.setup = setup;
        this.registration = registration;
        this.kinds = kinds;
        this.defaults = defaults;
        this.notice = notice;
    }

    /** Does not wait for the LocalQueues: listing them may need conversion, which a Service passes on only once this is done. */
    Future<?> register() {
        return registerConversion(wanted())
                .compose(converting -> setup.registeredWebhooks())
                .compose(stored -> {
                    inherited = Registration.defaultQueuesIn(stored);
                    return install();
                });
    }

    /** Call regularly. */
    void keep() {
        if (!busy && (!isRegistered(wanted()) || System.nanoTime() - checkedAt > RECHECK.toNanos())) {
            install().onFailure(failure -> LOG.error("The webhooks are out of date. {}", Text.cause(failure)));
        }
    }

    private boolean isRegistered(Registration wanted) {
        return wanted.equals(registered) && notice.get().equals(noticed);
    }

    private Registration wanted() {
        return registration.apply(kinds.get(), defaults.namespaces().orElse(inherited));
    }

    /** Again only when the CA has changed. */
    private Future<?> registerConversion(Registration wanted) {
        ObjectNode clientConfig = wanted.conversion();
        return clientConfig.equals(conversion)
                ? Future.succeededFuture()
                : setup.registerConversion(clientConfig).onSuccess(done -> conversion = clientConfig);
    }

    private Future<?> install() {
        Registration wanted = wanted();
        String upToDate = isRegistered(wanted) ? version : "";
        busy = true;
        registered = wanted;
        version = "";
        ObjectNode configuration = wanted.admission();
        noticed = notice.get();
        noticed.annotations().forEach(configuration.withObject("/metadata/annotations")::put);
        return setup.install(Registration.MUTATING, configuration, upToDate)
                .onSuccess(stored -> version = Meta.of(stored).resourceVersion())
                .compose(stored -> registerConversion(wanted))
                .onComplete(done -> {
                    busy = false;
                    checkedAt = System.nanoTime();
                });
    }
}
