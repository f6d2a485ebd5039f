package fairlead.sandbox.fleet;

import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Fairlead with the flags and credentials of its pods, on control planes that the caller runs. It ends with their workspace. */
public record Installation(FairleadProcess manager, List<FairleadProcess> agents) {
    private static final HubSpec HUB = HubSpec.DEFAULT.withLease(Duration.ofSeconds(15));

    /** Returns once every worker's agent has dialled in. {@code prepare} may first change how the programs are launched. */
    public static Installation start(
            Build build,
            Workspace workspace,
            ControlPlane hub,
            List<ControlPlane> workers,
            Consumer<Installation> prepare) {
        var installer = new Installer(build, new Network(false));
        FairleadProcess manager = installer.installManagers(workspace, hub, HUB).get(0);
        List<Registration> registrations = workers.stream()
                .map(worker ->
                        new Registration(hub, manager, worker, Optional.of(installer.installAgent(workspace, worker))))
                .toList();
        var installation = new Installation(
                manager,
                registrations.stream().flatMap(each -> each.agent().stream()).toList());
        installation.processes().forEach(process -> process.useJavaOptions(""));
        manager.runAsInPod(hub.serviceAccount(Sandbox.NAMESPACE, "fairlead-manager"));
        registrations.forEach(each -> each.agent()
                .orElseThrow()
                .runAsInPod(each.worker().serviceAccount(Sandbox.NAMESPACE, "fairlead-agent")));
        prepare.accept(installation);
        installation.processes().forEach(FairleadProcess::start);
        manager.awaitReady();
        registrations.forEach(registration -> registration.create(installer.network()));
        registrations.forEach(Registration::awaitReady);
        return installation;
    }

    /** The manager alone, with these Java options after its launcher's. Returns once it is ready. */
    public static FairleadProcess startManager(Build build, Workspace workspace, ControlPlane hub, String javaOptions) {
        FairleadProcess manager = new Installer(build, new Network(false))
                .installManagers(workspace, hub, HUB)
                .get(0);
        manager.useJavaOptions(javaOptions);
        manager.start();
        manager.awaitReady();
        return manager;
    }

    /** The manager alone, not yet started, on a hub that keeps Kueue's CRDs. */
    public static FairleadProcess besideKueue(
            Build build, Workspace workspace, ControlPlane hub, String configuration) {
        HubSpec spec = new HubSpec(configuration, Optional.empty(), false, HubSpec.DEFAULT.lease());
        return new Installer(build, new Network(false))
                .installBesideKueue(workspace, hub, spec)
                .get(0);
    }

    public List<FairleadProcess> processes() {
        return Stream.concat(Stream.of(manager), agents.stream()).toList();
    }
}
