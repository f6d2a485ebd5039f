package fairlead.manager.uninstall;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops the managers of one namespace. A manager that does not run in a pod can only be waited for. */
final class ManagerShutdown {
    private static final Logger LOG = LoggerFactory.getLogger(ManagerShutdown.class);
    /** A stopping manager is usually gone within a second or two. */
    private static final Duration POLL = Duration.ofMillis(250);

    private final KubernetesClient hub;
    private final String namespace;
    private String leaseVersion = "";
    private long leaseChangedAt;

    ManagerShutdown(KubernetesClient hub, String namespace) {
        this.hub = hub;
        this.namespace = namespace;
    }

    /** Returns once no manager leads, and no standby's pod is left to take over. */
    void stop(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        LOG.info("Stopping the managers of namespace {}", namespace);
        hub.apps().deployments().inNamespace(namespace).withName(Names.MANAGER).delete();
        await(this::livePod, deadline);
        await(this::leader, deadline);
        // Otherwise the next installation would wait for a holder that is long gone.
        lease().delete();
    }

    private static void await(Supplier<Optional<String>> obstacle, long deadline) throws InterruptedException {
        for (Optional<String> found = obstacle.get(); found.isPresent(); found = obstacle.get()) {
            if (System.nanoTime() - deadline > 0) {
                throw new InvalidInputException(
                        "%s, and would put the webhooks back. Stop it, and run this again.".formatted(found.get()));
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    private Optional<String> livePod() {
        return hub
                .pods()
                .inNamespace(namespace)
                .withLabel("app.kubernetes.io/name", Names.MANAGER)
                .list()
                .getItems()
                .stream()
                .filter(ManagerShutdown::mayRun)
                .map(pod -> "The manager's pod %s/%s is still there"
                        .formatted(namespace, pod.getMetadata().getName()))
                .findFirst();
    }

    /** A pod that outstays its grace period is on a dead node, and may never go. */
    private static boolean mayRun(Pod pod) {
        String killedAt = pod.getMetadata().getDeletionTimestamp();
        return !Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase())
                && (killedAt == null || Instant.parse(killedAt).isAfter(Instant.now()));
    }

    /** The Lease's holder counts as the leader until a whole lease duration passes without a renewal. */
    private Optional<String> leader() {
        Lease lease = lease().get();
        if (lease == null
                || Objects.toString(lease.getSpec().getHolderIdentity(), "").isEmpty()) {
            return Optional.empty();
        }
        if (!lease.getMetadata().getResourceVersion().equals(leaseVersion)) {
            leaseVersion = lease.getMetadata().getResourceVersion();
            leaseChangedAt = System.nanoTime();
        }
        int seconds = Objects.requireNonNullElse(lease.getSpec().getLeaseDurationSeconds(), 0);
        return Duration.ofNanos(System.nanoTime() - leaseChangedAt).toSeconds() >= seconds
                ? Optional.empty()
                : Optional.of("The manager %s still holds Lease %s/%s"
                        .formatted(lease.getSpec().getHolderIdentity(), namespace, Names.MANAGER));
    }

    private Resource<Lease> lease() {
        return hub.leases().inNamespace(namespace).withName(Names.MANAGER);
    }
}
