package fairlead.bench.dispatch;

import fairlead.api.kube.Change;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.kubelet.SimulatedNode;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A hub and its workers with no dispatcher yet, and at first no controllers: each is an etcd and an API server. */
public final class Testbed implements AutoCloseable {
    static final String NAMESPACE = "default";
    public static final ResourceType JOB = new ResourceType("batch", "v1", "jobs", "Job");
    private static final int GPUS_PER_NODE = 8;

    /** A worker, and the GPUs of it that the queue may use. */
    record Member(ControlPlane cluster, int gpus) {}

    private final Vertx vertx =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    private final Build build;
    private final Workspace workspace;
    private final List<KubeClient> clients = new ArrayList<>();
    private final List<Watch> watches = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private final ControlPlane hub;

    /** If the constructor fails, the processes that it has started end with the JVM. */
    public Testbed(Build build, String name, List<Integer> gpusByWorker) {
        this.build = build;
        workspace = Workspace.open(build.root().resolve("bench/target/dispatch").resolve(name), System.out::println);
        hub = ControlPlane.start(workspace, "hub", Release.KUBERNETES);
        for (int gpus : gpusByWorker) {
            String worker = "worker" + (members.size() + 1);
            members.add(new Member(ControlPlane.start(workspace, worker, Release.KUBERNETES), gpus));
        }
    }

    Build build() {
        return build;
    }

    public Workspace workspace() {
        return workspace;
    }

    public ControlPlane hub() {
        return hub;
    }

    List<Member> members() {
        return List.copyOf(members);
    }

    int gpus() {
        return members.stream().mapToInt(Member::gpus).sum();
    }

    public List<ControlPlane> workers() {
        return members.stream().map(Member::cluster).toList();
    }

    List<ControlPlane> clusters() {
        return Stream.concat(Stream.of(hub), workers().stream()).toList();
    }

    /** Gives each worker its GPUs, on nodes that are only objects. */
    void addNodes() {
        for (Member worker : members) {
            for (int i = 0; i < worker.gpus() / GPUS_PER_NODE; i++) {
                SimulatedNode node = SimulatedNode.named("gpu-" + i)
                        .cpu("64")
                        .memory("512Gi")
                        .gpus(GPUS_PER_NODE);
                worker.cluster()
                        .client()
                        .resource(node.toNode(Release.KUBERNETES))
                        .create();
            }
        }
    }

    /** The benchmark's own client for a cluster. */
    public KubeClient connect(ControlPlane cluster) {
        KubeClient kube = KubeClient.connect(
                        vertx, new ConfigBuilder(cluster.client().getConfiguration()).build())
                .await();
        clients.add(kube);
        return kube;
    }

    /** Returns once the existing jobs have been passed to the consumer. */
    void watchJobs(KubeClient cluster, Consumer<Change> listener) {
        keep(cluster.watch(ApiPath.of(JOB), listener));
    }

    /** Returns once the watch has listed, and stops it with the testbed. */
    public void keep(Watch watch) {
        watches.add(watch);
        watch.listed().await();
    }

    /** A kubeconfig for a ServiceAccount that may do anything. */
    Path newAccount(ControlPlane cluster, String account) {
        cluster.kubectl("create", "serviceaccount", account);
        cluster.kubectl(
                "create",
                "clusterrolebinding",
                account,
                "--clusterrole=cluster-admin",
                "--serviceaccount=" + NAMESPACE + ":" + account);
        return Disk.write(
                scratch(cluster).resolve(account + ".kubeconfig"),
                cluster.serviceAccount(NAMESPACE, account).kubeconfig());
    }

    Path scratch(ControlPlane cluster) {
        return workspace.processes().scratch().resolve(cluster.name());
    }

    @Override
    public void close() {
        try (workspace) {
            watches.forEach(Watch::stop);
            clients.forEach(kube -> kube.close().await());
            clusters().forEach(ControlPlane::close);
            vertx.close().await();
        }
    }
}
