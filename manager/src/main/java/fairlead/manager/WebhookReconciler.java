package fairlead.manager;

import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.webhook.registration.WebhookRegistration;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the hub's webhooks pointed at the leader, for every kind of job. Use from one Vert.x context. */
final class WebhookReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookReconciler.class);

    private final HubSetup setup;
    private final Supplier<WebhookRegistration> registration;
    /** The resourceVersion at which each stored object was known to match {@link #registered}. */
    private final Map<ResourceType, String> versions = new HashMap<>();

    private @Nullable WebhookRegistration registered;
    private @Nullable ObjectNode conversion;
    private long checkedAt = System.nanoTime();
    private boolean busy;

    WebhookReconciler(HubSetup setup, Supplier<WebhookRegistration> registration) {
        this.setup = setup;
        this.registration = registration;
    }

    Future<?> register() {
        return registerConversion(registration.get()).compose(converting -> install());
    }

    /** Call regularly. */
    void reconcile() {
        if (!busy
                && (!registration.get().equals(registered)
                        || System.nanoTime() - checkedAt > Timeouts.REPAIR.toNanos())) {
            install().onFailure(failure -> LOG.error("The webhooks are out of date. {}", Text.cause(failure)));
        }
    }

    /** Writes to the CRDs only when the client configuration has changed, as it does with a new CA. */
    private Future<?> registerConversion(WebhookRegistration wanted) {
        ObjectNode clientConfig = wanted.conversion();
        return clientConfig.equals(conversion)
                ? Future.succeededFuture()
                : setup.registerConversion(clientConfig).onSuccess(done -> conversion = clientConfig);
    }

    private Future<?> install() {
        WebhookRegistration wanted = registration.get();
        if (!wanted.equals(registered)) {
            versions.clear();
        }
        busy = true;
        registered = wanted;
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
        return setup.install(type, object, versions.getOrDefault(type, ""))
                .onSuccess(stored -> versions.put(type, Meta.of(stored).resourceVersion()));
    }
}
