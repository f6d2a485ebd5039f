package fairlead.manager;

import fairlead.api.ManagerNotice;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.webhook.Registration;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the hub's webhooks pointed at the leader, for every kind of job. Use from one Vert.x context. */
final class WebhookKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookKeeper.class);
    /** How soon a configuration that someone has changed or deleted is put right. */
    private static final Duration RECHECK = Duration.ofSeconds(30);

    private final HubSetup setup;
    private final Supplier<Registration> registration;
    private final Supplier<ManagerNotice> notice;
    /** The version of each object at which it was known to say what {@link #registered} does. */
    private final Map<ResourceType, String> versions = new HashMap<>();

    private @Nullable Registration registered;
    private @Nullable ManagerNotice noticed;
    private @Nullable ObjectNode conversion;
    private long checkedAt = System.nanoTime();
    private boolean busy;

    WebhookKeeper(HubSetup setup, Supplier<Registration> registration, Supplier<ManagerNotice> notice) {
        this.setup = setup;
        this.registration = registration;
        this.notice = notice;
    }

    Future<?> register() {
        return registerConversion(registration.get()).compose(converting -> install());
    }

    /** Call regularly. */
    void keep() {
        if (!busy && (!isRegistered(registration.get()) || System.nanoTime() - checkedAt > RECHECK.toNanos())) {
            install().onFailure(failure -> LOG.error("The webhooks are out of date. {}", Text.cause(failure)));
        }
    }

    private boolean isRegistered(Registration wanted) {
        return wanted.equals(registered) && notice.get().equals(noticed);
    }

    /** Again only when the CA has changed. */
    private Future<?> registerConversion(Registration wanted) {
        ObjectNode clientConfig = wanted.conversion();
        return clientConfig.equals(conversion)
                ? Future.succeededFuture()
                : setup.registerConversion(clientConfig).onSuccess(done -> conversion = clientConfig);
    }

    private Future<?> install() {
        Registration wanted = registration.get();
        if (!isRegistered(wanted)) {
            versions.clear();
        }
        busy = true;
        registered = wanted;
        noticed = notice.get();
        Future<?> installed = Future.succeededFuture();
        for (Map.Entry<ResourceType, ObjectNode> object : wanted.objects().entrySet()) {
            installed = installed.compose(previous -> install(object.getKey(), object.getValue()));
        }
        return installed.compose(all -> registerConversion(wanted)).onComplete(done -> {
            busy = false;
            checkedAt = System.nanoTime();
        });
    }

    private Future<?> install(ResourceType type, ObjectNode object) {
        if (type.equals(Registration.MUTATING)) {
            notice.get().annotations().forEach(object.withObject("/metadata/annotations")::put);
        }
        return setup.install(type, object, versions.getOrDefault(type, ""))
                .onSuccess(stored -> versions.put(type, Meta.of(stored).resourceVersion()));
    }
}
