package fairlead.sandbox.fleet;

import fairlead.sandbox.host.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A hub to be started.
 *
 * @param configuration the manager's Configuration, to which the sandbox adds {@code leaderElection} if it has none
 * @param kueueCrds a directory to take the CRDs of Kueue's kinds from, in place of Fairlead's
 * @param isReplicated whether there are two managers, and proxies on all links of the {@link Network}
 */
public record HubSpec(String configuration, Optional<Path> kueueCrds, boolean isReplicated, Duration lease) {
    /** The Lease is short, so that a restarted manager soon takes over from its predecessor. */
    public static final HubSpec DEFAULT = new HubSpec(
            "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n",
            Optional.empty(),
            false,
            Duration.ofSeconds(6));

    /** Adds top-level YAML keys to the Configuration. */
    public HubSpec configured(String yaml) {
        return new HubSpec(configuration + "\n" + yaml, kueueCrds, isReplicated, lease);
    }

    public HubSpec configuredBy(Path file) {
        return new HubSpec(Disk.read(file), kueueCrds, isReplicated, lease);
    }

    public HubSpec withKueueCrds(Path directory) {
        return new HubSpec(configuration, Optional.of(directory), isReplicated, lease);
    }

    public HubSpec replicated() {
        return new HubSpec(configuration, kueueCrds, true, lease);
    }

    public HubSpec withLease(Duration other) {
        return new HubSpec(configuration, kueueCrds, isReplicated, other);
    }
}
