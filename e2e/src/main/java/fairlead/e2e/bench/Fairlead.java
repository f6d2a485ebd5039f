package fairlead.e2e.bench;

import fairlead.e2e.host.Server;
import fairlead.e2e.sandbox.FairleadProcess;
import fairlead.e2e.sandbox.Installation;
import java.util.List;

/** The manager and an agent for each worker, from their launchers. */
final class Fairlead implements Contender {
    @Override
    public String name() {
        return "Fairlead";
    }

    @Override
    public List<Server> start(Rig rig) {
        var installation = Installation.start(rig.build(), rig.workspace(), rig.hub(), rig.workers());
        Queues.openOnHub(rig);
        return installation.processes().stream().map(FairleadProcess::started).toList();
    }
}
