package fairlead.e2e.sandbox;

import fairlead.e2e.host.Disk;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A hub to be started.
 *
 * @param configuration the manager's Configuration, to which the sandbox adds {@code leaderElection} if it has none
 * @param kueueCrds a directory to take the CRDs of Kueue's kinds from, in place of Fairlead's
 */
public record HubSpec(String configuration, Optional<Path> kueueCrds) {
    public static final HubSpec DEFAULT =
            new HubSpec("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n", Optional.empty());

    /** Adds top-level YAML keys to the Configuration. */
    public HubSpec configured(String yaml) {
        return new HubSpec(configuration + "\n" + yaml, kueueCrds);
    }

    public HubSpec configuredBy(Path file) {
        return new HubSpec(Disk.read(file), kueueCrds);
    }

    public HubSpec withKueueCrds(Path directory) {
        return new HubSpec(configuration, Optional.of(directory));
    }
}
