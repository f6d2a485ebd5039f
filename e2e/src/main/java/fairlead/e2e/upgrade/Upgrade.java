package fairlead.e2e.upgrade;

import static fairlead.e2e.upgrade.Sample.BLOCKER;
import static fairlead.e2e.upgrade.Sample.ENDED;
import static fairlead.e2e.upgrade.Sample.INDEXED;
import static fairlead.e2e.upgrade.Sample.JAX;
import static fairlead.e2e.upgrade.Sample.JOBSET;
import static fairlead.e2e.upgrade.Sample.MPI;
import static fairlead.e2e.upgrade.Sample.PLAIN;
import static fairlead.e2e.upgrade.Sample.PYTORCH;
import static fairlead.e2e.upgrade.Sample.RAY;
import static fairlead.e2e.upgrade.Sample.SUSPENDED;
import static fairlead.e2e.upgrade.Sample.TRAIN;
import static fairlead.e2e.upgrade.Sample.VOLCANO;
import static fairlead.e2e.upgrade.Sample.WRAPPER;

import fairlead.e2e.Fleet;
import fairlead.e2e.cluster.SimulatedNode;
import fairlead.e2e.host.Proxy;
import fairlead.e2e.host.Wait;
import fairlead.e2e.sandbox.Build;
import fairlead.e2e.sandbox.FairleadProcess;
import fairlead.e2e.sandbox.HubSpec;
import fairlead.e2e.sandbox.Sandbox;
import fairlead.e2e.sandbox.SandboxWorker;
import fairlead.e2e.sandbox.WorkerSpec;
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

    /** The sandbox's hub runs no operator for these, since they ignore managedBy. */
    private static final Set<Sample> ONLY_ON_WORKERS = Set.of(JAX, VOLCANO);

    private final Build release;
    private final Build current;
    private final Sandbox sandbox;
    private final PrintStream out;
    private final List<SandboxWorker> workers;
    private final List<Place> places = new ArrayList<>();
    private final List<Batch> all = new ArrayList<>();

    private Upgrade(Build release, Build current, Sandbox sandbox, PrintStream out) {
        this.release = release;
        this.current = current;
        this.sandbox = sandbox;
        this.out = out;
        workers = List.of(sandbox.worker(DIALS_IN), sandbox.worker(KUBECONFIG_ONLY));
        workers.forEach(worker -> places.add(new Place(sandbox.hub(), worker.controlPlane(), worker.kubelet())));
        places.add(new Place(sandbox.hub(), sandbox.hub(), sandbox.hubKubelet()));
    }

    public static void run(Build release, Build current, PrintStream out) {
        List<WorkerSpec> workers =
                List.of(worker(DIALS_IN), worker(KUBECONFIG_ONLY).withoutAgent());
        Path directory = current.root().resolve("e2e/target/upgrade");
        try (Sandbox sandbox = Sandbox.start(release, directory, HUB, workers, out::println)) {
            new Upgrade(release, current, sandbox, out).run();
        }
    }

    private void run() {
        out.printf("Starting jobs with the release in %s%n", release.root());
        for (Place place : places) {
            place.cluster()
                    .apply(Sample.runningForever(release, "training-runtime").toString());
            place.openQueues();
        }
        List<Batch> old = start(
                "old", PLAIN, INDEXED, SUSPENDED, ENDED, BLOCKER, JOBSET, PYTORCH, JAX, MPI, TRAIN, RAY, WRAPPER,
                VOLCANO);
        List<Batch> lasting = start("lasting", INDEXED, PYTORCH);

        out.println("Upgrading the CRDs, the manager's role and the standby; the old leader goes on");
        // As docs/operating.md says for a manager outside the hub, whose URL would clash with the Service in the CRDs.
        String crds = release.file("deploy/crds").toString();
        sandbox.hub().kubectl("patch", "-f", crds, "--type=merge", "--patch={\"spec\":{\"conversion\":null}}");
        apply(sandbox.hub(), "deploy/crds");
        apply(sandbox.hub(), "deploy/manager-rbac.yaml");
        FairleadProcess leader = leader();
        FairleadProcess standby = sandbox.managers().get(1 - sandbox.managers().indexOf(leader));
        replace(standby, "dist/bin/fairlead-manager");
        List<Batch> mixed = startThroughWebhooksOf(standby);

        out.println("Upgrading the leader; the agent and the workers' roles stay old");
        replace(leader, "dist/bin/fairlead-manager");
        sandbox.restore();
        List<Batch> fresh = start("new", INDEXED, SUSPENDED, JOBSET, RAY);
        List<Batch> later = start("later", INDEXED, SUSPENDED);
        out.println("Finishing old and new jobs on the old agent");
        Stream.of(old, mixed, fresh).flatMap(List::stream).forEach(Batch::finish);

        out.println("Upgrading the workers' roles and the agent under running jobs");
        workers.forEach(worker -> apply(worker, "deploy/agent-rbac.yaml"));
        replace(sandbox.worker(DIALS_IN).agent(), "dist/bin/fairlead-agent");
        sandbox.restore();
        List<Batch> last = start("last", PLAIN);
        Stream.of(lasting, later, last).flatMap(List::stream).forEach(Batch::finish);

        all.forEach(Batch::delete);
        all.forEach(Batch::awaitGone);
        all.forEach(Batch::requireNoExtraPod);
        out.printf(
                "All %d jobs succeeded and were tidied up, and none restarted.%n",
                all.stream().mapToInt(Batch::jobs).sum());
    }

    /** Starts these jobs in every place, and leaves each in the state that it is named for. */
    private List<Batch> start(String name, Sample... samples) {
        List<Batch> batches = new ArrayList<>();
        for (Place place : places) {
            var batch = new Batch(release, place, name);
            batch.submit(Stream.of(samples)
                    .filter(sample -> !place.isHub() || !ONLY_ON_WORKERS.contains(sample))
                    .toList());
            batches.add(batch);
        }
        batches.forEach(Batch::awaitStart);
        batches.forEach(Batch::stage);
        all.addAll(batches);
        return batches;
    }

    /** In the middle of a rolling update, the new replica's webhooks may be the ones to review the old leader's writes. */
    private List<Batch> startThroughWebhooksOf(FairleadProcess manager) {
        Proxy service = sandbox.network().webhooks();
        List<Integer> replicas = service.backends();
        service.routeTo(List.of(replicas.get(sandbox.managers().indexOf(manager))));
        awaitWebhooks();
        List<Batch> batches = start("mixed", PLAIN, SUSPENDED, JOBSET);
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
