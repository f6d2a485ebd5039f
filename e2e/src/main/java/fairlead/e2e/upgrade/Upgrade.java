package fairlead.e2e.upgrade;

import static fairlead.e2e.upgrade.SampleJob.BLOCKER;
import static fairlead.e2e.upgrade.SampleJob.ENDED;
import static fairlead.e2e.upgrade.SampleJob.INDEXED;
import static fairlead.e2e.upgrade.SampleJob.JAX;
import static fairlead.e2e.upgrade.SampleJob.JOBSET;
import static fairlead.e2e.upgrade.SampleJob.MPI;
import static fairlead.e2e.upgrade.SampleJob.PLAIN;
import static fairlead.e2e.upgrade.SampleJob.PYTORCH;
import static fairlead.e2e.upgrade.SampleJob.RAY;
import static fairlead.e2e.upgrade.SampleJob.SUSPENDED;
import static fairlead.e2e.upgrade.SampleJob.TRAIN;
import static fairlead.e2e.upgrade.SampleJob.VOLCANO;
import static fairlead.e2e.upgrade.SampleJob.WRAPPER;

import fairlead.sandbox.Fleet;
import fairlead.sandbox.command.EntryPoint;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.HubSpec;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.Proxy;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One run of {@code make upgrade-test}. It throws at the first job that restarts, is stuck or fails. */
public final class Upgrade {
    private static final String DIALS_IN = "worker1";
    private static final String KUBECONFIG_ONLY = "worker2";
    private static final HubSpec HUB = HubSpec.DEFAULT.replicated().withLease(Duration.ofSeconds(15));

    /** The sandbox's hub runs no operator for these kinds, since their operators ignore managedBy. */
    private static final Set<SampleJob> ONLY_ON_WORKERS = Set.of(JAX, VOLCANO);

    private final Build release;
    private final Build current;
    private final Sandbox sandbox;
    private final PrintStream out;
    private final List<SandboxWorker> workers;
    private final List<TargetCluster> targets = new ArrayList<>();
    private final List<JobBatch> all = new ArrayList<>();

    private Upgrade(Build release, Build current, Sandbox sandbox, PrintStream out) {
        this.release = release;
        this.current = current;
        this.sandbox = sandbox;
        this.out = out;
        workers = List.of(sandbox.worker(DIALS_IN), sandbox.worker(KUBECONFIG_ONLY));
        workers.forEach(
                worker -> targets.add(new TargetCluster(sandbox.hub(), worker.controlPlane(), worker.kubelet())));
        targets.add(new TargetCluster(sandbox.hub(), sandbox.hub(), sandbox.hubKubelet()));
    }

    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> {
            run(released(), build, System.out);
            return 0;
        });
    }

    private static Build released() {
        String root = System.getProperty("fairlead.released", "");
        if (root.isBlank()) {
            throw new SandboxException(
                    "RELEASED (-Dfairlead.released) is empty. Name a built checkout of the release.");
        }
        return new Build(Path.of(root).toAbsolutePath());
    }

    private static void run(Build release, Build current, PrintStream out) {
        List<WorkerSpec> workers =
                List.of(worker(DIALS_IN), worker(KUBECONFIG_ONLY).withoutAgent());
        Path directory = current.root().resolve("e2e/target/upgrade");
        try (Sandbox sandbox = Sandbox.start(release, directory, HUB, workers, out::println)) {
            new Upgrade(release, current, sandbox, out).run();
        }
    }

    private void run() {
        out.printf("Starting jobs with the release in %s%n", release.root());
        for (TargetCluster target : targets) {
            target.cluster()
                    .apply(SampleJob.runningForever(release, "training-runtime").toString());
            target.openQueues();
        }
        List<JobBatch> old = start(
                "old", PLAIN, INDEXED, SUSPENDED, ENDED, BLOCKER, JOBSET, PYTORCH, JAX, MPI, TRAIN, RAY, WRAPPER,
                VOLCANO);
        List<JobBatch> lasting = start("lasting", INDEXED, PYTORCH);

        out.println("Upgrading the CRDs, the manager's role and the standby; the old leader goes on");
        // As docs/operating.md says for a manager outside the hub, whose URL would clash with the Service in the CRDs.
        String crds = release.file("deploy/crds").toString();
        sandbox.hub().kubectl("patch", "-f", crds, "--type=merge", "--patch={\"spec\":{\"conversion\":null}}");
        apply(sandbox.hub(), "deploy/crds");
        apply(sandbox.hub(), "deploy/manager-rbac.yaml");
        FairleadProcess leader = leader();
        FairleadProcess standby = sandbox.managers().get(1 - sandbox.managers().indexOf(leader));
        replace(standby, "dist/bin/fairlead-manager");
        List<JobBatch> mixed = startThroughWebhooksOf(standby);

        out.println("Upgrading the leader; the agent and the workers' roles stay old");
        replace(leader, "dist/bin/fairlead-manager");
        sandbox.restore();
        List<JobBatch> fresh = start("new", INDEXED, SUSPENDED, JOBSET, RAY);
        List<JobBatch> later = start("later", INDEXED, SUSPENDED);
        out.println("Finishing old and new jobs on the old agent");
        Stream.of(old, mixed, fresh).flatMap(List::stream).forEach(JobBatch::finish);

        out.println("Upgrading the workers' roles and the agent under running jobs");
        workers.forEach(worker -> apply(worker, "deploy/agent-rbac.yaml"));
        replace(sandbox.worker(DIALS_IN).agent(), "dist/bin/fairlead-agent");
        sandbox.restore();
        List<JobBatch> last = start("last", PLAIN);
        Stream.of(lasting, later, last).flatMap(List::stream).forEach(JobBatch::finish);

        all.forEach(JobBatch::delete);
        all.forEach(JobBatch::awaitGone);
        all.forEach(JobBatch::requireNoExtraPod);
        out.printf(
                "All %d jobs succeeded and were tidied up, and none restarted.%n",
                all.stream().mapToInt(JobBatch::jobs).sum());
    }

    /** Starts these jobs on every cluster, and leaves each in the state that it is named for. */
    private List<JobBatch> start(String name, SampleJob... samples) {
        List<JobBatch> batches = new ArrayList<>();
        for (TargetCluster target : targets) {
            var batch = new JobBatch(release, target, name);
            batch.submit(Stream.of(samples)
                    .filter(sample -> !target.isHub() || !ONLY_ON_WORKERS.contains(sample))
                    .toList());
            batches.add(batch);
        }
        batches.forEach(JobBatch::awaitStart);
        batches.forEach(JobBatch::stage);
        all.addAll(batches);
        return batches;
    }

    /** In the middle of a rolling update, the new replica's webhooks may be the ones to review the old leader's writes. */
    private List<JobBatch> startThroughWebhooksOf(FairleadProcess manager) {
        Proxy service = sandbox.network().webhooks();
        List<Integer> replicas = service.backends();
        service.routeTo(List.of(replicas.get(sandbox.managers().indexOf(manager))));
        awaitWebhooks();
        List<JobBatch> batches = start("mixed", PLAIN, SUSPENDED, JOBSET);
        service.routeTo(replicas);
        return batches;
    }

    /** The API server may first try a connection that has just been closed. */
    private void awaitWebhooks() {
        String[] probe = {
            "apply", "--dry-run=server", "-f", release.file("examples/job.yaml").toString()
        };
        Wait.until(
                "the webhooks to answer",
                () -> sandbox.hub().tryKubectl(probe).exitCode() == 0,
                () -> sandbox.hub().tryKubectl(probe).err());
    }

    private FairleadProcess leader() {
        return sandbox.managers().stream()
                .filter(FairleadProcess::leads)
                .findFirst()
                .orElseThrow();
    }

    private void replace(FairleadProcess process, String launcher) {
        process.stop().join();
        process.useLauncher(current.file(launcher));
        process.start();
        process.awaitReady();
        awaitWebhooks();
    }

    private void apply(Fleet.Cluster cluster, String manifests) {
        cluster.kubectl(
                "apply",
                "--server-side",
                "--force-conflicts",
                "-f",
                current.file(manifests).toString());
    }

    private static WorkerSpec worker(String name) {
        return WorkerSpec.of(name, SimulatedNode.named("node-1").cpu("64").memory("256Gi"))
                .withOperators();
    }
}
