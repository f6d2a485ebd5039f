package fairlead.agent;

import fairlead.agent.io.Kube;
import fairlead.agent.io.Watch;
import fairlead.api.kube.Change;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** Watches the worker's namespaces. The agent works without them, so a fault here is no trouble of the worker's. */
final class NamespaceWatch {
    /** Watches are reopened every few minutes, which is no fault. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Watch watch;
    private boolean listed;
    private Instant trustedUntil = Instant.MIN;

    NamespaceWatch(Kube kube, Consumer<Change> listener) {
        watch = kube.watch(Watch.Scope.all(ResourceType.NAMESPACE), listener);
        watch.listed().onSuccess(all -> listed = true);
    }

    /** Whether the listener knows them all. Ask often: how long the watch has been down is measured between calls. */
    boolean isInView(Instant now) {
        if (listed && watch.isOpen()) {
            trustedUntil = now.plus(PATIENCE);
        }
        return now.isBefore(trustedUntil);
    }

    boolean hasFailed() {
        return watch.trouble().isPresent();
    }

    void stop() {
        watch.stop();
    }
}
