package fairlead.bench.dispatch;

import fairlead.sandbox.host.ServerProcess;
import java.util.List;

/** A dispatcher to be measured. On every API server it acts as a ServiceAccount, which nothing else there does. */
interface Dispatcher {
    String name();

    /** Installs the dispatcher on a fresh fleet with the queue of {@link QueueManifests}, and returns its processes. */
    List<ServerProcess> start(Testbed rig);
}
