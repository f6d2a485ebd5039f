package fairlead.e2e.operators;

import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts a sandbox whose operators are the programs in a directory, installed by the manifests beside them. */
public final class RealOperators {
    private static final String VOLCANO_JOBS = "jobs.batch.volcano.sh";

    /** What the tests wrap in AppWrappers, beyond what that controller's own role covers. */
    private static final String WRAPPED_KINDS = """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata: {name: wrapped-kinds}
            rules: [{apiGroups: ["", batch.volcano.sh], resources: [configmaps, jobs], verbs: ["*"]}]
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRoleBinding
            metadata: {name: wrapped-kinds}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wrapped-kinds}
            subjects: [{kind: Group, name: "system:serviceaccounts:appwrapper-system"}]
            """;

    private RealOperators() {}

    /** Empty if the operators are to be simulated. */
    public static Optional<Path> directory() {
        return Optional.ofNullable(System.getProperty("fairlead.operators")).map(Path::of);
    }

    public static Sandbox startSandbox(Build build, Path directory) {
        List<OperatorRelease> releases = OperatorRelease.allIn(directory);
        List<WorkerSpec> workers =
                WorkerSpec.DEFAULTS.stream().map(WorkerSpec::withoutOperators).toList();
        Sandbox sandbox =
                Sandbox.start(build, build.root().resolve("e2e/target/operators"), workers, System.out::println);
        try {
            sandbox.hubKubelet().keepPodsRunning();
            install(build, sandbox, sandbox.hub(), releases);
            for (WorkerSpec spec : workers) {
                SandboxWorker worker = sandbox.worker(spec.name());
                worker.kubelet().keepPodsRunning();
                install(build, sandbox, worker.controlPlane(), releases);
                worker.apply(Disk.read(build.file("deploy/agent-appwrapper-rbac.yaml")));
            }
            return sandbox;
        } catch (RuntimeException e) {
            sandbox.close();
            throw e;
        }
    }

    private static void install(Build build, Sandbox sandbox, ControlPlane cluster, List<OperatorRelease> releases) {
        OperatorPod.Host host = OperatorPod.Host.of(build, sandbox.workspace(), cluster);
        List<OperatorPod> pods = new ArrayList<>();
        for (OperatorRelease release : releases) {
            System.out.printf("Installing %s on %s%n", release.file().getFileName(), cluster.name());
            boolean isVolcano = release.defines(VOLCANO_JOBS);
            // Nothing can hold Volcano's controller back, so a hub must have only its CRDs.
            if (isVolcano && cluster.equals(sandbox.hub())) {
                release.installCrds(cluster);
            } else {
                pods.addAll(release.install(host));
                if (isVolcano) {
                    VolcanoScheduler.standIn(cluster);
                }
            }
        }
        cluster.apply(WRAPPED_KINDS);
        pods.forEach(OperatorPod::awaitReady);
    }
}
