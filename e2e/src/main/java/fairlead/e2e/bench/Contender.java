package fairlead.e2e.bench;

import fairlead.e2e.host.Server;
import java.util.List;

/** A dispatcher to be measured. On every API server it acts as a ServiceAccount, which nothing else there does. */
interface Contender {
    String name();

    /** Installs it on a fresh fleet with the queue of {@link Queues}, and returns its processes. */
    List<Server> start(Rig rig);
}
