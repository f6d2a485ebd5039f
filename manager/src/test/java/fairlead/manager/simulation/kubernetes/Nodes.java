package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Debouncer;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A worker's nodes, with their scheduler and kubelets. Pods take time to start, to end and to terminate, and leave events. */
public final class Nodes {
    public static final int CPUS = 4;
    public static final String POOL = "sim/pool";
    /** A label that says for how many milliseconds a pod runs. */
    public static final String MILLIS = "sim/millis";

    private static final ObjectNode UNSCHEDULABLE = Kube.json("""
            {'status': {'conditions': [
              {'type': 'PodScheduled', 'status': 'False', 'reason': 'Unschedulable', 'message': 'Insufficient cpu'}
            ]}}""");

    private final Timeline time;
    private final Faults faults;
    private final ApiServer api;

    private Nodes(Timeline time, Faults faults, ApiServer api) {
        this.time = time;
        this.faults = faults;
        this.api = api;
    }

    /** Starts one node in each pool. */
    public static void start(Timeline time, Faults faults, ApiServer api, List<String> pools) {
        Nodes nodes = new Nodes(time, faults, api);
        pools.forEach(nodes::join);
        Debouncer schedule = new Debouncer(time, 300, nodes::schedule);
        api.onCommit(ResourceType.POD, commit -> {
            schedule.ask();
            if (commit.beginsDeletion()) {
                time.after(time.millis(50, 12_000), () -> nodes.setPhase(commit.after(), "Failed"));
            }
        });
    }

    /** Ends the pods of some node as its kubelet does in a shutdown. The node itself is back at once. */
    public static boolean shutDownOne(Timeline time, ApiServer api) {
        return disruptOne(time, api, pod -> {
            ObjectNode node = ResourceType.NODE.newObject(ObjectKey.cluster(Kube.node(pod)));
            record(api, node, "Shutdown", "Shutdown manager detected shutdown event", Kube.node(pod));
            recordKilling(api, pod);
            ObjectNode patch = disruption(api, "TerminationByKubelet");
            patch.withObjectProperty("status").put("phase", "Failed").put("reason", "Terminated");
            api.patch(Actor.KUBERNETES, ResourceType.POD, pod, patch);
        });
    }

    /** Evicts the pods of some node, as the Eviction API does. */
    public static boolean drainOne(Timeline time, ApiServer api) {
        return disruptOne(time, api, pod -> {
            api.patch(Actor.KUBERNETES, ResourceType.POD, pod, disruption(api, "EvictionByEvictionAPI"));
            api.delete(Actor.KUBERNETES, ResourceType.POD, pod, "Background");
        });
    }

    /** Whether a shutdown or a drain has hit the pod. */
    public static boolean isLost(JsonNode pod) {
        return Conditions.of(pod.path("status")).isTrue("DisruptionTarget");
    }

    private static boolean disruptOne(Timeline time, ApiServer api, Consumer<ObjectNode> disrupt) {
        List<ObjectNode> running = api.all(ResourceType.POD)
                .filter(pod -> Kube.phase(pod).equals("Running") && !Kube.isDeleting(pod))
                .toList();
        Optional<String> node = time.pick(running.stream()).map(Kube::node);
        running.stream().filter(pod -> node.equals(Optional.of(Kube.node(pod)))).forEach(disrupt);
        return node.isPresent();
    }

    private static void recordKilling(ApiServer api, ObjectNode pod) {
        record(api, pod, "Killing", "Stopping container main", Kube.node(pod));
    }

    /** The same event within one second is stored once. {@code host} is empty unless a kubelet records it. */
    private static void record(ApiServer api, ObjectNode about, String reason, String message, String host) {
        String namespace = ObjectKey.of(about).namespace();
        String name = "%s.%s.%d".formatted(Kube.name(about), reason, api.now().getEpochSecond());
        ObjectNode event = ResourceType.EVENT
                .newObject(new ObjectKey(namespace.isEmpty() ? "default" : namespace, name))
                .put("type", "Normal")
                .put("reason", reason)
                .put("message", message);
        event.putObject("source").put("host", host);
        event.putObject("involvedObject")
                .put("kind", Json.text(about.path("kind")))
                .put("name", Kube.name(about))
                .put("uid", Kube.uid(about));
        api.create(Actor.KUBERNETES, ResourceType.EVENT, event);
    }

    private static ObjectNode disruption(ApiServer api, String reason) {
        ObjectNode patch = Json.object();
        patch.putObject("status")
                .set(
                        "conditions",
                        Conditions.of(patch)
                                .with("DisruptionTarget", true, new Problem(reason, ""), api.now())
                                .toJson());
        return patch;
    }

    private void join(String pool) {
        ObjectNode node = ResourceType.NODE.newObject(ObjectKey.cluster(pool));
        node.withObject("/metadata/labels").put(POOL, pool);
        api.create(Actor.KUBERNETES, ResourceType.NODE, node);
        ObjectNode ready = Kube.json("{'status': {'conditions': [{'type': 'Ready', 'status': 'True'}]}}");
        ready.withObject("/status/allocatable").put("cpu", "" + CPUS).put("pods", "110");
        api.patch(Actor.KUBERNETES, ResourceType.NODE, node, ready);
    }

    private void schedule() {
        api.all(ResourceType.POD)
                .filter(pod -> Kube.node(pod).isEmpty())
                .sorted(Comparator.comparing(pod -> Meta.of(pod).created()))
                .forEach(pod -> time.pick(api.all(ResourceType.NODE).filter(node -> fits(pod, node)))
                        .ifPresentOrElse(
                                node -> bind(pod, node),
                                () -> api.patch(Actor.KUBERNETES, ResourceType.POD, pod, UNSCHEDULABLE)));
    }

    private boolean fits(ObjectNode pod, ObjectNode node) {
        int taken = api.all(ResourceType.POD)
                .filter(other -> Kube.node(other).equals(Kube.name(node)) && Kube.isUnfinished(other))
                .mapToInt(Kube::cpus)
                .sum();
        String pool = Json.text(pod.at("/spec/nodeSelector").path(POOL));
        return taken + Kube.cpus(pod) <= CPUS && (pool.isEmpty() || pool.equals(Kube.label(node, POOL)));
    }

    private void bind(ObjectNode pod, ObjectNode node) {
        ObjectNode binding = Json.object();
        binding.putObject("spec").put("nodeName", Kube.name(node));
        api.patch(Actor.KUBERNETES, ResourceType.POD, pod, binding);
        record(
                api,
                pod,
                "Scheduled",
                "Successfully assigned %s to %s".formatted(ObjectKey.of(pod), Kube.name(node)),
                "");
        Duration runs = Duration.ofMillis(Long.parseLong(Kube.label(pod, MILLIS)));
        time.after(time.millis(10, 500), () -> {
            setPhase(pod, "Running");
            time.after(runs, () -> setPhase(pod, faults.injects(Fault.POD_FAILS, 0.3) ? "Failed" : "Succeeded"));
        });
    }

    /** A deleted pod is killed, so it cannot succeed. */
    private void setPhase(ObjectNode pod, String phase) {
        api.find(ResourceType.POD, Kube.uid(pod)).filter(Kube::isUnfinished).ifPresent(live -> {
            boolean killed = Kube.isDeleting(live) && phase.equals("Succeeded");
            if (Kube.isDeleting(live) && !phase.equals("Running")) {
                recordKilling(api, live);
            }
            ObjectNode patch = Json.object();
            patch.putObject("status").put("phase", killed ? "Failed" : phase);
            if (!isLost(live)) {
                patch.withObjectProperty("status").putNull("conditions");
            }
            if (!phase.equals("Running")) {
                patch.withArray("/status/containerStatuses")
                        .addObject()
                        .put("name", "main")
                        .withObject("/state/terminated")
                        .put("exitCode", Kube.isDeleting(live) ? 143 : phase.equals("Succeeded") ? 0 : 1)
                        .put("finishedAt", Conditions.timestamp(api.now()));
            }
            api.patch(Actor.KUBERNETES, ResourceType.POD, live, patch);
        });
    }
}
