package fairlead.manager.core;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;

import fairlead.api.Attempt;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import fairlead.api.worker.Link;
import fairlead.manager.Manifests;
import fairlead.manager.lifecycle.HubJob;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A core on a hub that takes every write at once, with worker1 and worker2 registered. The test plays the agents. */
abstract class Bench {
    static final Message.Welcome WELCOME = new Message.Welcome("hub-1", 7);

    private final Map<List<Object>, Change.Stored> hub = new LinkedHashMap<>();
    private final List<String> eventReasons = new ArrayList<>();
    private final List<Agent> agents = new ArrayList<>();
    private Core core = new Core(JobKinds.BUILT_IN, Policy.DEFAULT, "hub-1", 7);
    private Instant now = Instant.parse("2030-01-01T12:00:00Z");
    private ResourceType jobType = JOB.type();
    private int version;

    @BeforeEach
    void start() {
        Manifests.queues().forEach(stored -> store(stored.type(), stored.object()));
        register("worker1");
        register("worker2");
        tell(new Event.Synced());
    }

    void restartManager() {
        core = new Core(JobKinds.BUILT_IN, Policy.DEFAULT, "hub-1", 7);
        hub.values().forEach(stored -> core.handle(new Event.Observed(stored), now));
        tell(new Event.Synced());
    }

    void register(String cluster) {
        store(HubTypes.WORKER_CLUSTER, yaml("{metadata: {name: %s}, spec: {}}".formatted(cluster)));
    }

    void unregister(String cluster) {
        ObjectKey key = ObjectKey.cluster(cluster);
        String uid = Meta.of(hub.remove(List.of(HubTypes.WORKER_CLUSTER, key)).object())
                .uid();
        tell(new Event.Observed(new Change.Deleted(HubTypes.WORKER_CLUSTER, key, uid)));
    }

    void editWorker(String cluster, String patch) {
        store(HubTypes.WORKER_CLUSTER, patched(get(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(cluster)), patch));
    }

    /** Submits the one job of a test, and returns its first attempt. */
    Attempt submit() {
        return submit(patched(Manifests.job("train"), "spec: {suspend: true, managedBy: kueue.x-k8s.io/multikueue}"));
    }

    /** The same for any job named ml/train, as the webhook lets it in. */
    Attempt submit(ObjectNode job) {
        jobType = JobKinds.BUILT_IN.ofObject(job).orElseThrow().type();
        store(jobType, job);
        settle();
        return new Attempt(Meta.of(workload()).uid(), 1);
    }

    void editJob(String patch) {
        edit(jobType, ObjectKey.of(job()), patch);
    }

    void editWorkload(String patch) {
        edit(HubTypes.WORKLOAD, ObjectKey.of(workload()), patch);
    }

    void edit(ResourceType type, ObjectKey key, String patch) {
        store(type, patched(get(type, key), patch));
        settle();
    }

    List<String> eventReasons() {
        return eventReasons;
    }

    ObjectNode job() {
        return get(jobType, new ObjectKey("ml", "train"));
    }

    ObjectNode workload() {
        Meta job = Meta.of(job());
        return get(HubTypes.WORKLOAD, HubJob.workloadKey(jobType, job.key(), job.uid()));
    }

    Conditions workloadConditions() {
        return Conditions.of(workload().path("status"));
    }

    /** Waits until the cluster's status is written, which takes the core a few ticks. */
    JsonNode statusOf(String cluster) {
        pass(Duration.ofSeconds(7));
        return get(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(cluster)).path("status");
    }

    void pass(Duration time) {
        Instant end = now.plus(time);
        while (now.isBefore(end)) {
            now = now.plus(Core.TICK);
            settle();
        }
    }

    /** An agent that has dialled in and reported one free 8-GPU node. */
    Agent connect(String cluster, AttemptReport... attempts) {
        Agent agent = dial(cluster, Link.AGENT, hello("agent-1", cluster + "-uid"));
        agent.inventory(attempts);
        return agent;
    }

    Agent dial(String cluster, Link link, Message.Hello hello) {
        Agent agent = new Agent(agents.size());
        agents.add(agent);
        tell(new Event.Greeted(agent.session, cluster, link, hello));
        return agent;
    }

    static Message.Hello hello(String instance, String clusterId) {
        return new Message.Hello(Message.VERSION, instance, clusterId, "v1.34.3", "0.1.0");
    }

    static AttemptReport report(Attempt attempt, Phase phase) {
        var status = yaml(phase == Phase.ENDED ? "conditions: [{type: Complete, status: 'True'}]" : "{}");
        return new AttemptReport(
                attempt, new ObjectKey("ml", "train"), phase, status, Map.of(), Map.of(), false, false, "");
    }

    final class Agent {
        final List<Message> received = new ArrayList<>();

        private final long session;

        private Agent(long session) {
            this.session = session;
        }

        void inventory(AttemptReport... attempts) {
            inventory(KindSupport.serving(List.of("batch/job")), attempts);
        }

        void inventory(KindSupport kinds, AttemptReport... attempts) {
            Resources free = Resources.parse(yaml("{nvidia.com/gpu: 8, pods: 110}"));
            NodeRoom node = NodeRoom.empty("n1", Map.of(), List.of(), free);
            say(new Message.Inventory(kinds, List.of(node), List.of(attempts), List.of()));
        }

        void say(AttemptReport report) {
            say(new Message.Delta(List.of(), List.of(), List.of(report)));
        }

        void say(Message message) {
            tell(new Event.Heard(session, message));
        }

        void hangUp() {
            tell(new Event.Closed(session, "connection reset"));
        }

        List<Attempt> assigned() {
            return all(Message.Assign.class).map(Message.Assign::attempt).toList();
        }

        List<Message.Remove> removals() {
            return all(Message.Remove.class).distinct().toList();
        }

        List<String> goodbyes() {
            return all(Message.Goodbye.class)
                    .map(goodbye -> goodbye.why().reason())
                    .toList();
        }

        private <T extends Message> Stream<T> all(Class<T> type) {
            return received.stream().filter(type::isInstance).map(type::cast);
        }
    }

    void tell(Event event) {
        core.handle(event, now);
        settle();
    }

    private void settle() {
        for (int round = 0; round < 50; round++) {
            List<Effect> effects = core.decide(now);
            if (effects.isEmpty()) {
                return;
            }
            effects.forEach(this::perform);
        }
        throw new AssertionError("The core does not come to rest.");
    }

    private void perform(Effect effect) {
        if (effect instanceof Effect.Send send) {
            agents.get((int) send.session()).received.add(send.message());
        } else if (effect instanceof Effect.Write write) {
            Request request = write.request();
            ObjectNode result = switch (request.verb()) {
                case CREATE -> request.body();
                case PATCH, PATCH_STATUS -> patched(get(request.type(), request.key()), request.body());
                default -> throw new AssertionError("Unexpected: " + request);
            };
            core.handle(new Event.Replied(write, new Reply.Ok(store(request.type(), result))), now);
        }
    }

    private ObjectNode store(ResourceType type, ObjectNode written) {
        ObjectNode object = written.deepCopy();
        ObjectNode metadata = object.withObject("/metadata").put("resourceVersion", Integer.toString(++version));
        metadata.put("uid", metadata.path("uid").asString("uid-" + version));
        Change.Stored stored = new Change.Stored(type, object);
        if (type.equals(ResourceType.EVENT)) {
            eventReasons.add(object.path("reason").asString());
        } else {
            hub.put(List.of(type, stored.key()), stored);
            core.handle(new Event.Observed(stored), now);
        }
        return object;
    }

    private ObjectNode get(ResourceType type, ObjectKey key) {
        return hub.get(List.of(type, key)).object();
    }
}
