package fairlead.manager.queues;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kueue.queue.ClusterQueueSpec;
import fairlead.api.kueue.queue.LocalQueueSpec;
import fairlead.api.kueue.queue.StopPolicy;
import fairlead.api.kueue.workload.WorkloadSpec.PriorityClassGroup;
import fairlead.api.kueue.workload.WorkloadSpec.PriorityClassKind;
import fairlead.api.kueue.workload.WorkloadSpec.PriorityClassRef;
import fairlead.api.nodes.Requirement;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.Flavor;
import fairlead.manager.scheduler.quota.QuotaSpec;
import fairlead.manager.scheduler.quota.QuotaTrees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers what the queue objects mean for a job. Make a new one whenever the shelf changes. */
public final class QueueCatalog {
    private static final String MISCONFIGURED = "Misconfigured";
    private static final String SUSPENDED = "Suspended";

    private final ObjectCache shelf;
    private final Map<String, Resolved<ClusterQueueInfo>> queues = new TreeMap<>();
    private final Map<ObjectKey, Resolved<String>> routes = new HashMap<>();

    private final Map<String, WorkerProfile> workers = new HashMap<>();
    private final QueueingPolicy policy;
    private final QuotaTrees trees;

    public QueueCatalog(ObjectCache shelf, QueueingPolicy policy) {
        this.shelf = shelf;
        this.policy = policy;
        CohortResolver cohorts = new CohortResolver(shelf);
        List<QuotaSpec> members = new ArrayList<>();
        for (ObjectNode queue : shelf.list(HubTypes.CLUSTER_QUEUE)) {
            String name = ObjectKey.of(queue).name();
            try {
                ClusterQueueSpec spec = Json.read(queue.path("spec"), ClusterQueueSpec.class);
                QuotaSpec member =
                        CohortResolver.member(name, spec.cohortName(), spec.fairSharing(), spec.resourceGroups());
                Optional<Problem> fault = cohorts.fault(member.cohort());
                if (fault.isEmpty()) {
                    members.add(member);
                }
                queues.put(
                        name,
                        fault.isPresent()
                                ? new Resolved.Broken<>(fault.get())
                                : ClusterQueueResolver.resolve(Meta.of(queue), spec, shelf));
            } catch (InvalidInputException | JacksonException unreadable) {
                queues.put(name, ClusterQueueResolver.invalid(name, Text.cause(unreadable)));
            }
        }
        trees = new QuotaTrees(List.copyOf(members), cohorts.sound());
    }

    public QueueingPolicy policy() {
        return policy;
    }

    public QuotaTrees trees() {
        return trees;
    }

    public WorkerProfile worker(String name) {
        return workers.computeIfAbsent(
                name,
                first -> shelf.get(HubTypes.WORKER_CLUSTER, name)
                        .map(WorkerProfile::parse)
                        .orElse(WorkerProfile.PLAIN));
    }

    public Map<String, ClusterQueueInfo> activeQueues() {
        Map<String, ClusterQueueInfo> active = new TreeMap<>();
        queues.forEach((name, resolved) -> resolved.found().ifPresent(queue -> active.put(name, queue)));
        return active;
    }

    public Resolved<ClusterQueueInfo> clusterQueue(String name) {
        return queues.getOrDefault(
                name,
                Resolved.broken(
                        "ClusterQueueDoesNotExist", "ClusterQueue %s does not exist. Create it.".formatted(name)));
    }

    /** The name of the ClusterQueue behind a LocalQueue, whatever the state of either. */
    public String clusterQueueOf(ObjectKey localQueue) {
        return shelf.get(HubTypes.LOCAL_QUEUE, localQueue)
                .map(queue -> Json.text(queue.at("/spec/clusterQueue")))
                .orElse("");
    }

    /** The admission checks that a ClusterQueue names, whatever its state. */
    public List<String> checksOf(String clusterQueue) {
        return shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue)
                .map(AdmissionChecks::namedBy)
                .orElse(List.of());
    }

    /** For each LocalQueue whose ClusterQueue and checks exist, whether that runs its jobs on the hub. */
    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        Map<ObjectKey, Boolean> byQueue = new HashMap<>();
        shelf.list(HubTypes.LOCAL_QUEUE).stream()
                .map(ObjectKey::of)
                .forEach(key -> shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueueOf(key))
                        .flatMap(this::isHubLocal)
                        .ifPresent(local -> byQueue.put(key, local)));
        return Map.copyOf(byQueue);
    }

    /** The ClusterQueue in which a LocalQueue's jobs can wait. The reasons are those of a Workload. */
    public Resolved<String> route(ObjectKey localQueue) {
        return routes.computeIfAbsent(localQueue, this::resolveRoute);
    }

    public boolean isTerminating(String namespace) {
        return shelf.get(ResourceType.NAMESPACE, namespace)
                .filter(object -> object.path("metadata").hasNonNull("deletionTimestamp"))
                .isPresent();
    }

    /** Why a LocalQueue admits nothing, if it was stopped. */
    public Optional<Problem> whyStopped(ObjectKey localQueue) {
        return shelf.spec(HubTypes.LOCAL_QUEUE, localQueue, LocalQueueSpec.class)
                .filter(spec -> isStopped(spec.stopPolicy()))
                .map(spec -> new Problem(
                        "Stopped", "LocalQueue %s is stopped. Set its stopPolicy to None.".formatted(localQueue)));
    }

    /** Why jobs that were admitted through these queues must stop. */
    public Optional<Problem> whyDrained(ObjectKey localQueue, String clusterQueue) {
        return whyDrained(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster(clusterQueue))
                .or(() -> whyDrained(HubTypes.LOCAL_QUEUE, localQueue));
    }

    /** Whatever the state of the queue, since its jobs may run while it admits no more. Empty if it does not exist. */
    public Optional<Map<String, String>> annotationsOf(String clusterQueue) {
        return shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue)
                .map(queue -> Meta.of(queue).annotations());
    }

    public Optional<Flavor> flavor(String name) {
        return ClusterQueueResolver.flavor(name, shelf);
    }

    /** As in Kueue: the workload's own class, else that of its pods, else the cluster's default for pods. */
    public Resolved<Priority> priority(String workloadClass, String podClass) {
        if (!workloadClass.isEmpty()) {
            return priority(
                    HubTypes.WORKLOAD_PRIORITY,
                    new PriorityClassRef(
                            PriorityClassGroup.KUEUE, PriorityClassKind.WORKLOAD_PRIORITY_CLASS, workloadClass));
        }
        // Every cluster has Kubernetes' own classes, so no administrator has offered them to jobs.
        return Optional.of(podClass)
                .filter(name -> !name.isEmpty() && !name.startsWith("system-"))
                .or(() -> shelf.list(HubTypes.POD_PRIORITY).stream()
                        .filter(candidate -> candidate.path("globalDefault").asBoolean(false))
                        // A race can leave several defaults, and Kubernetes then takes the lowest.
                        .min(Comparator.comparingInt(
                                candidate -> candidate.path("value").asInt(0)))
                        .map(candidate -> ObjectKey.of(candidate).name()))
                .map(name -> priority(
                        HubTypes.POD_PRIORITY,
                        new PriorityClassRef(PriorityClassGroup.SCHEDULING, PriorityClassKind.PRIORITY_CLASS, name)))
                .orElseGet(() -> new Resolved.Found<>(Priority.DEFAULT));
    }

    /** The value that a Workload's class has now. */
    public Resolved<Priority> priorityOf(PriorityClassRef source) {
        return priority(
                source.kind() == PriorityClassKind.PRIORITY_CLASS ? HubTypes.POD_PRIORITY : HubTypes.WORKLOAD_PRIORITY,
                source);
    }

    public PodDefaults podDefaults(String namespace, List<PodSetTemplate> templates) {
        return PodDefaults.of(namespace, templates, shelf);
    }

    /** Why the namespace's LimitRanges would refuse these pods. */
    public Optional<Problem> limitRangeBreach(String namespace, List<PodSetTemplate> templates) {
        try {
            return LimitRanges.breach(namespace, templates, shelf).map(breach -> new Problem(MISCONFIGURED, breach));
        } catch (InvalidInputException unreadable) {
            return Optional.of(new Problem(
                    MISCONFIGURED,
                    "In a LimitRange of namespace %s or in the job's RuntimeClass, %s"
                            .formatted(namespace, unreadable.getMessage())));
        }
    }

    static boolean isStopped(@Nullable StopPolicy policy) {
        return policy != null && policy != StopPolicy.NONE;
    }

    private Optional<Boolean> isHubLocal(JsonNode clusterQueue) {
        List<String> names = AdmissionChecks.namedBy(clusterQueue);
        List<ObjectNode> checks = names.stream()
                .flatMap(name -> shelf.get(HubTypes.CHECK, name).stream())
                .toList();
        return checks.size() < names.size()
                ? Optional.empty()
                : Optional.of(checks.stream().noneMatch(AdmissionChecks::isMultiKueue));
    }

    private Resolved<Priority> priority(ResourceType type, PriorityClassRef source) {
        return shelf.get(type, source.name())
                .<Resolved<Priority>>map(found ->
                        new Resolved.Found<>(new Priority(found.path("value").asInt(0), source)))
                .orElseGet(() -> Resolved.broken(
                        MISCONFIGURED,
                        "%s %s does not exist on the hub. Create it, or name another."
                                .formatted(type.kind(), source.name())));
    }

    private Resolved<String> resolveRoute(ObjectKey localQueue) {
        if (isTerminating(localQueue.namespace())) {
            return Resolved.broken(
                    "NamespaceTerminating",
                    "Namespace %s is being deleted. Submit the job in another.".formatted(localQueue.namespace()));
        }
        if (shelf.get(HubTypes.LOCAL_QUEUE, localQueue).isEmpty()) {
            return Resolved.broken(
                    MISCONFIGURED,
                    "LocalQueue %s does not exist. Create it, or change the job's label %s."
                            .formatted(localQueue, Names.QUEUE_LABEL));
        }
        Optional<Problem> stop = whyStopped(localQueue);
        if (stop.isPresent()) {
            return Resolved.broken(SUSPENDED, stop.get().message());
        }
        String name = clusterQueueOf(localQueue);
        Resolved<ClusterQueueInfo> queue = clusterQueue(name);
        boolean stopped =
                queue.fault().filter(why -> why.reason().equals("Stopped")).isPresent();
        return queue.withReason(stopped ? SUSPENDED : MISCONFIGURED)
                .flatMap(active -> accepts(name, localQueue.namespace())
                        ? new Resolved.Found<>(name)
                        : Resolved.broken(
                                MISCONFIGURED,
                                ("ClusterQueue %s does not accept jobs from namespace %s."
                                                + " Change its namespaceSelector; {} accepts all.")
                                        .formatted(name, localQueue.namespace())));
    }

    /** As in Kueue, a queue without a selector accepts no namespace. One not seen yet passes only an empty one. */
    private boolean accepts(String clusterQueue, String namespace) {
        return shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue)
                .map(queue -> queue.at("/spec/namespaceSelector"))
                .filter(JsonNode::isObject)
                .map(Requirement::parseSelector)
                .filter(selector -> shelf.get(ResourceType.NAMESPACE, namespace)
                        .map(object -> Requirement.allMatch(selector, Json.strings(object.at("/metadata/labels"))))
                        .orElse(selector.isEmpty()))
                .isPresent();
    }

    private Optional<Problem> whyDrained(ResourceType type, ObjectKey key) {
        return shelf.get(type, key)
                .filter(queue -> Json.text(queue.at("/spec/stopPolicy")).equals("HoldAndDrain"))
                .map(queue -> new Problem(
                        type.kind() + "Stopped",
                        "%s %s is being drained. Set its stopPolicy to None.".formatted(type.kind(), key)));
    }
}
