package fairlead.sandbox.fleet;

import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import java.time.Duration;
import java.util.List;

/** Two managers with the default Lease, and no proxy before them. The hub calls only the first one's webhooks. */
public record ManagerPair(FairleadProcess first, FairleadProcess second) {
    /** Neither is started. Both get these Java options after their launcher's. */
    public static ManagerPair install(Build build, Workspace workspace, ControlPlane hub, String javaOptions) {
        HubSpec spec = HubSpec.DEFAULT.withLease(Duration.ofSeconds(15)).replicated();
        List<FairleadProcess> managers = new Installer(build, new Network(false)).installManagers(workspace, hub, spec);
        managers.forEach(manager -> manager.useJavaOptions(javaOptions));
        return new ManagerPair(managers.get(0), managers.get(1));
    }
}
