package fairlead.agent;

import fairlead.api.kube.Change;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** Watches what running copies do not depend on, so a fault here does not put the worker out of reach. */
final class SideWatch {
    /** Watches are reopened every few minutes, which is no fault. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Watch watch;
    private boolean listed;
    private Instant trustedUntil = Instant.MIN;

    SideWatch(KubeClient kube, Watch.Scope scope, Consumer<Change> listener) {
        watch = kube.watch(scope, listener);
        watch.listed().onSuccess(all -> listed = true);
    }

    /** Whether the listener knows them all. Ask often: how long the watch has been down is measured between calls. */
    boolean isInView(Instant now) {
        if (listed && watch.isOpen()) {
            trustedUntil = now.plus(PATIENCE);
        }
        return now.isBefore(trustedUntil);
    }

    Optional<String> trouble() {
        return watch.trouble();
    }

    void stop() {
        watch.stop();
    }
}
