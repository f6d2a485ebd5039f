package fairlead.manager.core;

import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.Manifests;
import fairlead.manager.core.ledger.Ledger;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.FollowedObjects;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.core.workers.OpenReviews;
import fairlead.manager.core.workers.WorkerLossDetector;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.HubNodes;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadReconciler;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Counts the workloads that a change has revisited. In each of two namespaces, one runs on each worker and 20 wait. */
class CatalogUpdaterTest {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
    private static final int PER_NAMESPACE = 22;

    private final ObjectCache objects = new ObjectCache();
    private final Scheduler scheduler = new Scheduler(QueueingPolicy.DEFAULT.rules());
    private final WorkloadCache workloads = new WorkloadCache(JobKinds.BUILT_IN);
    private final WorkerRegistry workers = new WorkerRegistry(
            new HubIdentity("fairlead-system", "hub-1", Optional.empty()),
            new WorkerLossDetector(Duration.ofMinutes(15)),
            scheduler,
            workloads,
            effect -> {});
    private final WorkloadReconciler reconciler = new WorkloadReconciler(
            workloads,
            workers,
            new ClusterCircuitBreaker(workloads::revisitNamespace),
            new OpenReviews(workers, scheduler, workloads::revisit, effect -> {}),
            new FollowedObjects(workers, workloads::revisit, effect -> {}),
            new Ledger("fairlead-system", workloads::revisit, effect -> {}),
            new HubNodes(scheduler, workloads, effect -> {}),
            effect -> {});
    private final CatalogUpdater updater =
            new CatalogUpdater(objects, QueueingPolicy.DEFAULT, scheduler, workloads, workers);

    @BeforeEach
    void everyWorkloadHasBeenReconciled() {
        Manifests.queues().forEach(updater::observe);
        for (String worker : List.of("worker1", "worker2")) {
            add(HubTypes.WORKER_CLUSTER, "{metadata: {name: %s}, spec: {}}".formatted(worker));
        }
        for (String namespace : List.of("ml", "web")) {
            addWorkload(namespace, "on-worker1", admittedTo("worker1"));
            addWorkload(namespace, "on-worker2", admittedTo("worker2"));
            IntStream.range(2, PER_NAMESPACE).forEach(number -> addWorkload(namespace, "pending-" + number, "{}"));
        }
        updater.refresh(JobKinds.BUILT_IN);
        workloads
                .takeDue(Integer.MAX_VALUE)
                .forEach(key -> reconciler.reconcile(key, ExpectedNodes.NONE, () -> false, updater.catalog(), NOW));
        assertThat(revisited()).isEmpty();
    }

    @Test
    void aNamespaceRevisitsItsOwnWorkloadsAndLeavesTheCatalog() {
        QueueCatalog before = updater.catalog();

        edit(ResourceType.NAMESPACE, ObjectKey.cluster("ml"), "metadata: {labels: {team: speech}}");

        assertThat(revisited()).hasSize(PER_NAMESPACE).allMatch(key -> key.startsWith("ml/"));
        assertThat(updater.catalog()).isSameAs(before);
    }

    @Test
    void aNewNamespaceRevisitsNothing() {
        add(ResourceType.NAMESPACE, "metadata: {name: ci-1234}");

        assertThat(revisited()).isEmpty();
    }

    @Test
    void aLocalQueueOrALimitRangeRevisitsItsNamespace() {
        add(HubTypes.LOCAL_QUEUE, "{metadata: {name: batch, namespace: web}, spec: {clusterQueue: fleet}}");
        assertThat(revisited()).hasSize(PER_NAMESPACE).allMatch(key -> key.startsWith("web/"));
        assertThat(updater.hubLocalByQueue()).containsEntry(new ObjectKey("web", "batch"), false);

        add(HubTypes.LIMIT_RANGE, "{metadata: {name: limits, namespace: ml}, spec: {limits: []}}");
        assertThat(revisited()).hasSize(PER_NAMESPACE).allMatch(key -> key.startsWith("ml/"));
    }

    @Test
    void aWorkerClusterRevisitsTheWorkloadsOnItAndResolvesNoQueueAgain() {
        QuotaTrees before = updater.catalog().trees();

        editWorker("spec: {cordon: true}");

        assertThat(revisited()).containsExactly("ml/on-worker1", "web/on-worker1");
        assertThat(updater.catalog().worker("worker1").cordoned()).isTrue();
        assertThat(updater.catalog().trees()).isSameAs(before);
    }

    @Test
    void theStatusOrAnAnnotationOfAWorkerClusterRevisitsNothing() {
        editWorker("{metadata: {annotations: {note: rack 7}}, status: {nodes: 12}}");

        assertThat(revisited()).isEmpty();
    }

    @Test
    void aDeletedWorkerClusterRevisitsTheWorkloadsOnIt() {
        updater.observe(new Change.Deleted(HubTypes.WORKER_CLUSTER, ObjectKey.cluster("worker2"), ""));

        assertThat(revisited()).containsExactly("ml/on-worker2", "web/on-worker2");
    }

    @Test
    void aLabelThatASelectorMatchesReachesTheQueueWithoutRevisitingPendingWorkloads() {
        edit(
                HubTypes.CONFIG,
                ObjectKey.cluster("all"),
                "{metadata: {annotations: {%s: gpu=h100}}, spec: {clusters: [worker2]}}"
                        .formatted(Names.CLUSTER_SELECTOR_ANNOTATION));
        revisited();

        editWorker("metadata: {labels: {gpu: h100}}");

        assertThat(revisited()).containsExactly("ml/on-worker1", "web/on-worker1");
        assertThat(updater.catalog().activeQueues().get("fleet").checks().clusters())
                .containsExactly("worker2", "worker1");
    }

    @Test
    void aClusterQueueRevisitsEveryWorkload() {
        edit(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster("fleet"), "spec: {stopPolicy: Hold}");

        assertThat(revisited()).hasSize(2 * PER_NAMESPACE);
    }

    private List<String> revisited() {
        updater.refresh(JobKinds.BUILT_IN);
        workers.orphans().reconcile(updater.catalog());
        return workloads.takeDue(Integer.MAX_VALUE).stream()
                .map(ObjectKey::toString)
                .toList();
    }

    private void add(ResourceType type, String manifest) {
        updater.observe(Manifests.stored(type, manifest));
    }

    private void editWorker(String patch) {
        edit(HubTypes.WORKER_CLUSTER, ObjectKey.cluster("worker1"), patch);
    }

    private void edit(ResourceType type, ObjectKey key, String patch) {
        updater.observe(new Change.Stored(type, patched(objects.get(type, key).orElseThrow(), patch)));
    }

    private void addWorkload(String namespace, String name, String status) {
        ObjectNode workload = yaml("""
                metadata: {namespace: %1$s, name: %2$s, uid: %1$s-%2$s, resourceVersion: '1'}
                spec: {queueName: batch}
                status: %3$s
                """.formatted(namespace, name, status));
        workloads.workloadChanged(new Change.Stored(HubTypes.WORKLOAD, workload));
    }

    private static String admittedTo(String worker) {
        return "{clusterName: %s, admission: {clusterQueue: fleet}, conditions: [{type: Admitted, status: 'True'}]}"
                .formatted(worker);
    }
}
