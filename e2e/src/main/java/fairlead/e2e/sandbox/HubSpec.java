package fairlead.e2e.sandbox;

import java.nio.file.Path;
import java.util.Optional;

/**
 * A hub to be started.
 *
 * @param configuration top-level YAML keys to add to the manager's Configuration, which has {@code leaderElection}
 * @param kueueCrds a directory to take the CRDs of Kueue's kinds from, in place of Fairlead's
 */
public record HubSpec(String configuration, Optional<Path> kueueCrds) {
    public static final HubSpec DEFAULT = new HubSpec("", Optional.empty());

    public HubSpec configured(String yaml) {
        return new HubSpec(yaml, kueueCrds);
    }

    public HubSpec withKueueCrds(Path directory) {
        return new HubSpec(configuration, Optional.of(directory));
    }
}
