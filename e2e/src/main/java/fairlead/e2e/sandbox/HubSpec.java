package fairlead.e2e.sandbox;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A hub to be started.
 *
 * @param configuration top-level YAML keys to add to the manager's Configuration, which has {@code leaderElection}
 * @param kueueCrds a directory to take the CRDs of Kueue's kinds from, in place of Fairlead's
 * @param isReplicated whether there are two managers, and proxies on all links of the {@link Network}
 */
public record HubSpec(String configuration, Optional<Path> kueueCrds, boolean isReplicated, Duration lease) {
    /** The Lease is short, so that a restarted manager soon takes over from its predecessor. */
    public static final HubSpec DEFAULT = new HubSpec("", Optional.empty(), false, Duration.ofSeconds(6));

    public HubSpec configured(String yaml) {
        return new HubSpec(yaml, kueueCrds, isReplicated, lease);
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
