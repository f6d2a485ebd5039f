package fairlead.manager;

import fairlead.api.Text;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.manager.hub.HubSetup;
import fairlead.manager.webhook.Registration;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the hub's webhooks pointed at the leader, with a rule for every kind. Use from one Vert.x context. */
final class WebhookKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookKeeper.class);
    /** How soon a configuration that someone has changed or deleted is put right. */
    private static final Duration RECHECK = Duration.ofSeconds(30);

    private final HubSetup setup;
    private final Function<JobKinds, Registration> registration;
    private final Supplier<JobKinds> kinds;
    private @Nullable JobKinds registered;
    private String version = "";
    private long checkedAt = System.nanoTime();
    private boolean busy;

    WebhookKeeper(HubSetup setup, Function<JobKinds, Registration> registration, Supplier<JobKinds> kinds) {
        this.setup = setup;
        this.registration = registration;
        this.kinds = kinds;
    }

    Future<?> register() {
        return setup.registerConversion(registration.apply(kinds.get()).conversion())
                .compose(converting -> install());
    }

    /** Call regularly. */
    void keep() {
        if (!busy && (!kinds.get().equals(registered) || System.nanoTime() - checkedAt > RECHECK.toNanos())) {
            install().onFailure(failure -> LOG.error("The webhooks are out of date. {}", Text.cause(failure)));
        }
    }

    private Future<?> install() {
        JobKinds wanted = kinds.get();
        String upToDate = wanted.equals(registered) ? version : "";
        busy = true;
        registered = wanted;
        version = "";
        return setup.install(Registration.MUTATING, registration.apply(wanted).admission(), upToDate)
                .onSuccess(stored -> version = Meta.of(stored).resourceVersion())
                .onComplete(done -> {
                    busy = false;
                    checkedAt = System.nanoTime();
                });
    }
}
