package fairlead.manager.core.workers;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.hello;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Counts the copies that are compared with their Workloads, on a worker that runs 200 jobs. */
class OrphanReconcilerTest implements WorkloadIndex {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

    private final Map<String, HubWorkload> workloads = new HashMap<>();
    private final List<String> changedUids = new ArrayList<>();
    private final Set<String> lookedUp = new HashSet<>();
    private final List<String> revisited = new ArrayList<>();
    private final QueueCatalog catalog = new QueueCatalog(new ObjectCache(), QueueingPolicy.DEFAULT);
    private final WorkerRegistry workers = new WorkerRegistry(
            new HubIdentity("fairlead-system", "hub-1", Optional.empty()),
            new WorkerLossDetector(Duration.ofMinutes(15)),
            new Scheduler(QueueingPolicy.DEFAULT.rules()),
            this,
            effect -> {});

    @BeforeEach
    void theWorkerHasReported() {
        List<AttemptReport> reports = IntStream.range(0, 200)
                .mapToObj(number -> report("job-" + number))
                .toList();
        reports.forEach(report -> workloads.put(report.job().name(), HubWorkload.parse(yaml("""
                metadata: {namespace: ml, name: %1$s, uid: %1$s}
                status: {clusterName: worker1, admission: {clusterQueue: q}, conditions: [{type: Admitted, status: 'True'}]}
                """.formatted(
                        report.job().name())))));
        workers.registered(yaml("{metadata: {name: worker1}, spec: {}}"));
        workers.greeted("worker1", new Worker.Session(1, Link.AGENT, hello("agent-1", "worker1-uid")));
        workers.heard(1, new Message.Inventory(KindSupport.NONE, List.of(), reports, List.of()), NOW);
        assertThat(checkedInOneTick()).hasSize(200);
    }

    @Test
    void aTickWithoutChangesChecksNoCopy() {
        assertThat(checkedInOneTick()).isEmpty();
    }

    @Test
    void aReportChecksOnlyItsOwnCopy() {
        workers.heard(1, new Message.Delta(List.of(), List.of(), List.of(report("job-7"))), NOW);

        assertThat(checkedInOneTick()).containsExactly("job-7");
    }

    @Test
    void aDeletedWorkloadOrphansItsCopyAndRevisitsOnlyItsJob() {
        workloads.remove("job-7");
        changedUids.add("job-7");

        assertThat(checkedInOneTick()).containsExactly("job-7");
        assertThat(workers.find("worker1").orElseThrow().runningOrphans).containsExactly(new Attempt("job-7", 1));
        assertThat(revisited).containsExactly("ml/job-7");
        assertThat(checkedInOneTick()).isEmpty();
    }

    private Set<String> checkedInOneTick() {
        lookedUp.clear();
        workers.orphans().reconcile(catalog);
        workers.tick(NOW);
        return lookedUp;
    }

    private static AttemptReport report(String job) {
        return AttemptReport.of(new Attempt(job, 1), new ObjectKey("ml", job), Phase.RUNNING, "");
    }

    @Override
    public Optional<HubWorkload> owning(Attempt attempt) {
        lookedUp.add(attempt.workloadUid());
        return Optional.ofNullable(workloads.get(attempt.workloadUid()));
    }

    @Override
    public List<String> takeChangedUids() {
        List<String> taken = List.copyOf(changedUids);
        changedUids.clear();
        return taken;
    }

    @Override
    public void revisitJob(ObjectKey job) {
        revisited.add(job.toString());
    }

    @Override
    public void revisitAll() {
        revisited.add("all");
    }

    @Override
    public boolean anyAssignedTo(String cluster) {
        return true;
    }

    @Override
    public List<Attempt> attemptsOn(String cluster, BiPredicate<WorkloadSource, HubWorkload> which) {
        return List.of();
    }

    @Override
    public void revisitWorkload(String uid) {}

    @Override
    public void revisitAllOn(String cluster) {}
}
