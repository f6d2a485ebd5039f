package fairlead.manager.simulation;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.simulation.checks.WorkerLossCheck;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Client;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.GarbageCollector;
import fairlead.manager.simulation.kubernetes.Kube;
import fairlead.manager.simulation.kubernetes.Nodes;
import fairlead.manager.webhook.server.Webhooks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The hub cluster: its API server, its queues, and one or two managers that are started again whenever they die. */
public final class Hub {
    static final String ORIGIN = "this-hub";
    static final HubIdentity IDENTITY = new HubIdentity("fairlead-system", ORIGIN, Optional.empty());
    /**
     * The most CPUs in use: by ClusterQueue and flavor, and by flavor in their cohort. They follow from the quotas that are
     * set up here. There is less quota than room, so that both are contended.
     */
    public static final Map<String, Integer> LIMITS =
            Map.of("shared/spot", 4, "shared/fixed", 5, "strict/fixed", 5, "spot", 4, "fixed", 6);

    static final String URGENT = "urgent";

    private final Timeline time;
    private final Faults faults;
    private final QueueingPolicy policy;
    private final ApiServer api;
    private final Client client;
    private final WorkerLossCheck lossCheck;
    /** The manager that holds the Lease, or is the next to. */
    private ManagerProcess manager;

    private Optional<ManagerProcess> standby = Optional.empty();
    private boolean isReplicated;
    private long epoch;

    Hub(Timeline time, Faults faults, QueueingPolicy policy, List<String> workers) {
        this.time = time;
        this.policy = policy;
        this.faults = faults;
        this.api = new ApiServer("hub", time, Duration.ZERO, this::review);
        this.client = new Client(time, faults, api, Actor.MANAGER);
        this.lossCheck = new WorkerLossCheck(time, api, policy.workerLostTimeout());
        GarbageCollector.start(time, api, HubTypes.WORKLOAD);
        api.onCommit(Kube.JOB, this::expire);
        setUp(workers);
        startManager();
    }

    public ApiServer api() {
        return api;
    }

    public WorkerLossCheck lossCheck() {
        return lossCheck;
    }

    ManagerProcess manager() {
        return manager;
    }

    /** From now on a second manager stands by, with watches that lag and break like the leader's. */
    void scaleUp() {
        isReplicated = true;
        startManager();
    }

    void scaleDown() {
        isReplicated = false;
        standby.ifPresent(ManagerProcess::stop);
        standby = Optional.empty();
    }

    /** Makes a queue requeue its jobs when their worker is lost. */
    void chooseRequeue(String queue) {
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/annotations").put(Names.ON_WORKER_LOST_ANNOTATION, "Requeue");
        api.all(HubTypes.CLUSTER_QUEUE)
                .filter(object -> Kube.name(object).equals(queue))
                .forEach(object -> api.patch(Actor.PERSON, HubTypes.CLUSTER_QUEUE, object, patch));
    }

    private void startManager() {
        if (manager == null || !manager.isUp()) {
            promote(newManager());
        } else if (isReplicated && standby.isEmpty()) {
            standby = Optional.of(newManager());
            standby.orElseThrow().fallBehind();
        }
    }

    private ManagerProcess newManager() {
        return new ManagerProcess(time, faults, client, lossCheck, policy, () -> {
            standby.ifPresent(this::promote);
            standby = Optional.empty();
            time.after(time.millis(100, 6000), this::startManager);
        });
    }

    private void promote(ManagerProcess next) {
        manager = next;
        next.contend(++epoch);
    }

    /** As in the manifests: only people's edits are reviewed. The webhooks of Jobs and pods fail closed, and the Workload webhook open. */
    private Reply review(Actor actor, ResourceType type, JsonNode before, ObjectNode after) {
        if (actor == Actor.PERSON && (type.equals(Kube.JOB) || type.equals(ResourceType.POD))) {
            return manager.isUp() ? Webhooks.admit(before, after) : new Reply.Unknown("the webhook is down");
        }
        return actor == Actor.PERSON && type.equals(HubTypes.WORKLOAD) && manager.isUp()
                ? Webhooks.admit(before, after)
                : new Reply.Ok(after);
    }

    /** The TTL controller, for a TTL of zero. */
    private void expire(Commit commit) {
        ObjectNode job = commit.after();
        if (job.path("spec").has("ttlSecondsAfterFinished") && Kube.hasEnded(job) && !Kube.hasEnded(commit.before())) {
            time.after(time.millis(0, 50), () -> api.delete(Actor.KUBERNETES, Kube.JOB, job, "Foreground"));
        }
    }

    private void setUp(List<String> workers) {
        create(ResourceType.NAMESPACE, Kube.NAMESPACE, "{}");
        workers.forEach(worker -> create(HubTypes.WORKER_CLUSTER, worker, "{}"));
        create(HubTypes.CONFIG, "fleet", "{'clusters': ['" + String.join("', '", workers) + "']}");
        create(HubTypes.CHECK, "dispatch", """
                {'controllerName': 'kueue.x-k8s.io/multikueue',
                 'parameters': {'apiGroup': 'kueue.x-k8s.io', 'kind': 'MultiKueueConfig', 'name': 'fleet'}}""");
        for (String pool : List.of("spot", "fixed")) {
            create(HubTypes.FLAVOR, pool, "{'nodeLabels': {'%s': '%s'}}".formatted(Nodes.POOL, pool));
        }
        api.create(
                Actor.PERSON,
                HubTypes.WORKLOAD_PRIORITY,
                HubTypes.WORKLOAD_PRIORITY.newObject(ObjectKey.cluster(URGENT)).put("value", 1));
        queue(
                "shared",
                "BestEffortFIFO",
                quota("spot", "'nominalQuota': '4'") + ", " + quota("fixed", "'nominalQuota': '2'"));
        queue(
                "strict",
                "StrictFIFO",
                quota("fixed", "'nominalQuota': '4', 'lendingLimit': '3', 'borrowingLimit': '1'"));
    }

    private static String quota(String flavor, String cpus) {
        return "{'name': '%s', 'resources': [{'name': 'cpu', %s}]}".formatted(flavor, cpus);
    }

    private void queue(String name, String strategy, String quotas) {
        create(HubTypes.CLUSTER_QUEUE, name, """
                {'namespaceSelector': {}, 'cohortName': 'lab', 'queueingStrategy': '%s',
                 'admissionChecksStrategy': {'admissionChecks': [{'name': 'dispatch'}]},
                 'resourceGroups': [{'coveredResources': ['cpu'], 'flavors': [%s]}]}""".formatted(strategy, quotas));
        create(HubTypes.LOCAL_QUEUE, name, "{'clusterQueue': '%s'}".formatted(name));
    }

    private void create(ResourceType type, String name, String spec) {
        ObjectKey key = new ObjectKey(type.equals(HubTypes.LOCAL_QUEUE) ? Kube.NAMESPACE : "", name);
        api.create(Actor.PERSON, type, type.newObject(key).set("spec", Kube.json(spec)));
    }
}
