package fairlead.bench.dispatch;

import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Installation;
import fairlead.sandbox.host.ServerProcess;
import java.util.List;

/** The manager and an agent for each worker, from their launchers. */
record FairleadDispatcher(ProgramCaches caches) implements Dispatcher {
    @Override
    public String name() {
        return "Fairlead";
    }

    @Override
    public List<ServerProcess> start(Testbed testbed, QueueManifests queue) {
        var installation =
                Installation.start(testbed.build(), testbed.workspace(), testbed.hub(), testbed.workers(), programs -> {
                    programs.manager().useJavaOptions(caches.managerOptions());
                    programs.agents().forEach(agent -> agent.useJavaOptions(caches.agentOptions()));
                });
        queue.openOnHub(testbed, testbed.gpus());
        return installation.processes().stream().map(FairleadProcess::started).toList();
    }
}
