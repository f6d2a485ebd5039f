package fairlead.e2e.sandbox;

import static fairlead.e2e.sandbox.Sandbox.NAMESPACE;

import fairlead.e2e.cluster.ControlPlane;
import fairlead.e2e.cluster.Workspace;
import fairlead.e2e.host.Disk;
import fairlead.e2e.host.Ports;
import java.nio.file.Path;
import java.util.List;

/** Installs Fairlead from deploy/ and dist/, each program under its own ServiceAccount. */
final class Installer {
    /** Short, so that a restarted manager or agent soon takes over from its predecessor. */
    private static final String LEASE_DURATION = "6s";

    private final Path managerLauncher;
    private final Path agentLauncher;
    private final Path crds;
    private final Path managerRbac;
    private final Path agentRbac;

    /** Checks that the build is complete, before any time is spent on clusters. */
    Installer(Build build) {
        managerLauncher = build.file("dist/bin/fairlead-manager");
        agentLauncher = build.file("dist/bin/fairlead-agent");
        crds = build.file("deploy/crds");
        managerRbac = build.file("deploy/manager-rbac.yaml");
        agentRbac = build.file("deploy/agent-rbac.yaml");
    }

    /** Returns the manager, not yet started. */
    FairleadProcess installManager(Workspace workspace, ControlPlane hub, HubSpec spec) {
        List<Path> sources = spec.kueueCrds()
                .map(theirs -> List.of(theirs, crds.resolve("fairlead.dev_workerclusters.yaml")))
                .orElse(List.of(crds));
        sources.forEach(source -> hub.kubectl("apply", "--server-side", "-f", source.toString()));
        hub.kubectl("apply", "--server-side", "-f", managerRbac.toString());
        hub.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crds", "--all");
        Path configuration = Disk.write(
                workspace.processes().scratch().resolve("manager.yaml"), withShortLease(spec.configuration()));
        String webhooks = Ports.freeAddress();
        String agents = Ports.freeAddress();
        return new FairleadProcess(
                workspace,
                "fairlead-manager",
                managerLauncher,
                List.of(
                        "--kubeconfig",
                        kubeconfig(workspace, hub, "fairlead-manager"),
                        "--namespace",
                        NAMESPACE,
                        "--webhook-listen",
                        webhooks,
                        "--webhook-url",
                        "https://" + webhooks,
                        "--agent-listen",
                        agents,
                        "--agent-url",
                        "wss://" + agents,
                        "--config",
                        configuration.toString()));
    }

    /** Returns the agent, not yet started. */
    FairleadProcess installAgent(Workspace workspace, ControlPlane worker) {
        worker.kubectl("apply", "--server-side", "-f", agentRbac.toString());
        return new FairleadProcess(
                workspace,
                worker.name() + "-fairlead-agent",
                agentLauncher,
                List.of(
                        "--kubeconfig",
                        kubeconfig(workspace, worker, "fairlead-agent"),
                        "--lease-duration",
                        LEASE_DURATION));
    }

    private static String withShortLease(String configuration) {
        return configuration.lines().anyMatch(line -> line.startsWith("leaderElection:"))
                ? configuration
                : configuration + "\nleaderElection: {leaseDuration: " + LEASE_DURATION + "}\n";
    }

    private static String kubeconfig(Workspace workspace, ControlPlane cluster, String account) {
        Path file = workspace.processes().scratch().resolve(cluster.name()).resolve(account + ".kubeconfig");
        return Disk.write(file, cluster.serviceAccount(NAMESPACE, account).kubeconfig())
                .toString();
    }
}
