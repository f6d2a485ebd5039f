package fairlead.manager.core.harness;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gpuQuota;
import static fairlead.manager.core.harness.Samples.hello;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.Manifests;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.explain.Inspection;
import fairlead.manager.core.ledger.LedgerView;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueingPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A core on a hub that takes every write at once, with worker1 and worker2 registered. The test plays the agents. */
public abstract class CoreFixture {
    public static final Message.Welcome WELCOME = new Message.Welcome("hub-1", 7, true);

    private final FakeHub hub = new FakeHub(this::now, change -> this.core.handle(new Event.Observed(change), now()));
    private final List<FakeAgent> agents = new ArrayList<>();
    private final List<Request> writes = new ArrayList<>();
    private final List<Effect> performed = new ArrayList<>();
    private final List<Effect.Compute> heldComputations = new ArrayList<>();
    private final List<Effect> decidedWhileBehind = new ArrayList<>();
    private int turnsBehind;
    private QueueingPolicy policy = QueueingPolicy.DEFAULT;
    private Function<Request, Optional<Reply>> failure = request -> Optional.empty();
    private HubIdentity identity = new HubIdentity("fairlead-system", "hub-1", Optional.empty());
    private Core core = new Core(JobKinds.BUILT_IN, policy, identity);
    private Instant now = Instant.parse("2030-01-01T12:00:00Z");
    private ResourceType jobType = JOB.type();

    private boolean isInBatch;
    private boolean holdsComputations;

    @BeforeEach
    public void start() {
        Manifests.queues().forEach(stored -> hub.store(stored.type(), stored.object()));
        register("worker1");
        register("worker2");
        tell(new Event.Leads(WELCOME.epoch()));
    }

    public void configure(QueueingPolicy configured) {
        policy = configured;
        restartManager();
    }

    public void restartManager() {
        restartManagerAfter(Duration.ZERO);
    }

    /** After the restart, the agents have to connect again. */
    public void restartManagerAfter(Duration outage) {
        now = now.plus(outage);
        restartAsStandby();
        takeOver();
    }

    /** The leader is gone, and a new manager that has read the hub does not have the Lease yet. */
    public void restartAsStandby() {
        core = new Core(JobKinds.BUILT_IN, policy, identity);
        hub.objects.values().forEach(stored -> core.handle(new Event.Observed(stored), now));
        tell(new Event.Synced());
    }

    public void takeOver() {
        tell(new Event.Leads(WELCOME.epoch()));
    }

    /** Every object of the hub, as it is now. */
    public List<Change.Stored> backup() {
        return List.copyOf(hub.objects.values());
    }

    /** A manager starts on another cluster, whose hub is empty. */
    public void replaceHub(String clusterId, Optional<String> origin) {
        hub.objects.clear();
        identity = new HubIdentity("fairlead-system", clusterId, origin);
        restartManager();
    }

    /** Stores objects just as they are given. */
    public void storeAll(List<Change.Stored> objects) {
        objects.forEach(stored -> hub.store(stored.type(), stored.object()));
        settle();
    }

    public void register(String cluster) {
        hub.store(HubTypes.WORKER_CLUSTER, yaml("{metadata: {name: %s}, spec: {}}".formatted(cluster)));
    }

    public void unregister(String cluster) {
        delete(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(cluster));
    }

    public void add(ResourceType type, String manifest) {
        hub.store(type, yaml(manifest));
        settle();
    }

    public void delete(ResourceType type, ObjectKey key) {
        hub.remove(type, key);
        settle();
    }

    /** From now on these writes get this answer, and change nothing. */
    public void fail(Predicate<Request> which, Reply reply) {
        failure = request -> Optional.of(reply).filter(any -> which.test(request));
    }

    public void stopFailing() {
        failure = request -> Optional.empty();
    }

    /** Every write that was sent, whatever came of it. */
    public List<Request> writes() {
        return writes;
    }

    public List<Effect> effects() {
        return performed;
    }

    public MetricsSnapshot metricsSnapshot() {
        return core.metricsSnapshot(now);
    }

    public Inspection inspect() {
        return core.inspect(now);
    }

    public LedgerView ledger() {
        return core.ledger(now);
    }

    public Instant now() {
        return now;
    }

    public void editQueue(String patch) {
        edit(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster("fleet"), patch);
    }

    public void setQuota(int gpus) {
        editQueue("spec: {resourceGroups: %s}".formatted(gpuQuota(gpus)));
    }

    /** Adds a ClusterQueue that dispatches, and a LocalQueue of the same name. */
    public void addQueue(String name, int gpus, String patch) {
        ObjectNode queue = yaml("""
            metadata: {name: %s}
            spec: {namespaceSelector: {}, admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}, resourceGroups: %s}
            """.formatted(name, gpuQuota(gpus)));
        hub.store(HubTypes.CLUSTER_QUEUE, patched(queue, patch));
        add(
                HubTypes.LOCAL_QUEUE,
                "{metadata: {name: %s, namespace: ml}, spec: {clusterQueue: %s}}".formatted(name, name));
    }

    public void editWorker(String cluster, String patch) {
        hub.store(HubTypes.WORKER_CLUSTER, patched(get(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(cluster)), patch));
    }

    /** Submits the one job of a test, and returns its first attempt. */
    public Attempt submit() {
        return submit(patched(Manifests.job("train"), "spec: {suspend: true, managedBy: kueue.x-k8s.io/multikueue}"));
    }

    /** Submits any job, in the form that the webhook gives it. The methods that take no name are for ml/train. */
    public Attempt submit(ObjectNode job) {
        jobType = JobKinds.BUILT_IN.ofObject(job).orElseThrow().type();
        hub.store(jobType, job);
        settle();
        return new Attempt(Meta.of(workload(ObjectKey.of(job).name())).uid(), 1);
    }

    public void editJob(String patch) {
        edit(jobType, ObjectKey.of(job()), patch);
    }

    public void editWorkload(String patch) {
        edit(HubTypes.WORKLOAD, ObjectKey.of(workload()), patch);
    }

    public void edit(ResourceType type, ObjectKey key, String patch) {
        hub.store(type, patched(get(type, key), patch));
        settle();
    }

    public List<String> eventReasons() {
        return hub.eventReasons;
    }

    public ObjectNode job() {
        return get(jobType, new ObjectKey("ml", "train"));
    }

    public ObjectNode workload() {
        return workload("train");
    }

    public ObjectNode workload(String jobName) {
        Meta job = Meta.of(get(jobType, new ObjectKey("ml", jobName)));
        return get(HubTypes.WORKLOAD, HubJob.workloadKey(jobType, job.key(), job.uid()));
    }

    public Conditions workloadConditions() {
        return conditionsOf("train");
    }

    public Conditions conditionsOf(String jobName) {
        return Conditions.of(workload(jobName).path("status"));
    }

    /** The cluster that a job is assigned to, or the empty string. */
    public String clusterOf(String jobName) {
        return Json.text(workload(jobName).at("/status/clusterName"));
    }

    /** Waits until the reason is written. */
    public Problem whyWaits(String jobName) {
        pass(Duration.ofSeconds(6));
        assertThat(conditionsOf(jobName).isTrue("QuotaReserved"))
                .as(jobName + " has quota")
                .isFalse();
        return conditionsOf(jobName).why("QuotaReserved");
    }

    public boolean exists(ResourceType type, ObjectKey key) {
        return hub.objects.containsKey(List.of(type, key));
    }

    /** Waits until the cluster's status is written, which takes the core a few ticks. */
    public JsonNode statusOf(String cluster) {
        return statusOf(HubTypes.WORKER_CLUSTER, cluster);
    }

    public JsonNode statusOf(ResourceType type, String name) {
        pass(Duration.ofSeconds(7));
        return get(type, new ObjectKey(type.equals(HubTypes.LOCAL_QUEUE) ? "ml" : "", name))
                .path("status");
    }

    public void pass(Duration time) {
        Instant end = now.plus(time);
        while (now.isBefore(end)) {
            now = now.plus(Timeouts.CORE_TICK);
            settle();
        }
    }

    /** An agent that has dialled in and reported one free 8-GPU node. */
    public FakeAgent connect(String cluster, AttemptReport... attempts) {
        FakeAgent agent = dial(cluster, Link.AGENT, hello("agent-1", cluster + "-uid"));
        agent.inventory(attempts);
        return agent;
    }

    public FakeAgent dial(String cluster, Link link, Message.Hello hello) {
        FakeAgent agent = new FakeAgent(agents.size(), this::tell);
        agents.add(agent);
        tell(new Event.Greeted(agent.session, cluster, link, hello));
        return agent;
    }

    public void tell(Event event) {
        core.handle(event, now);
        settle();
    }

    /** The core hears of all these changes before it takes its next turn. */
    public void inOneBatch(Runnable changes) {
        isInBatch = true;
        changes.run();
        isInBatch = false;
        settle();
    }

    /** From now on, scheduling cycles and computations of reasons return only when the test lets them. */
    public void holdComputations() {
        holdsComputations = true;
    }

    /** Lets the computations that are under way return, and gives their results. Later computations are held again. */
    public List<Computation> finishComputations() {
        List<Computation> results =
                heldComputations.stream().map(compute -> compute.task().get()).toList();
        heldComputations.clear();
        results.forEach(result -> core.handle(new Event.Computed(result, Duration.ZERO), now));
        settle();
        return results;
    }

    /** Like {@link #finishComputations}, but later computations return at once. */
    public List<Computation> releaseComputations() {
        holdsComputations = false;
        return finishComputations();
    }

    /** How many turns have left workloads due. */
    public int turnsBehind() {
        return turnsBehind;
    }

    /** The effects of the turns that have left workloads due. */
    public List<Effect> decidedWhileBehind() {
        return decidedWhileBehind;
    }

    private void settle() {
        if (isInBatch) {
            return;
        }
        for (int round = 0; round < 50; round++) {
            List<Effect> effects = core.decide(now);
            if (effects.isEmpty() && !core.hasWorkLeft()) {
                return;
            }
            if (core.isBehind()) {
                turnsBehind++;
                decidedWhileBehind.addAll(effects);
            }
            effects.forEach(this::perform);
        }
        throw new AssertionError("The core does not come to rest.");
    }

    private void perform(Effect effect) {
        performed.add(effect);
        if (effect instanceof Effect.Send send) {
            agents.get((int) send.session()).received.add(send.message());
        } else if (effect instanceof Effect.Write write) {
            writes.add(write.request());
            Reply reply = failure.apply(write.request()).orElseGet(() -> hub.serve(write.request()));
            core.handle(new Event.Replied(write, reply), now);
        } else if (effect instanceof Effect.Compute compute && holdsComputations) {
            heldComputations.add(compute);
        } else if (effect instanceof Effect.Compute compute) {
            core.handle(new Event.Computed(compute.task().get(), Duration.ZERO), now);
        }
    }

    public ObjectNode get(ResourceType type, ObjectKey key) {
        return hub.get(type, key);
    }
}
