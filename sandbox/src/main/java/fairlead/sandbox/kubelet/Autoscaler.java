package fairlead.sandbox.kubelet;

import fairlead.api.Json;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Simulates a cluster autoscaler with one node pool, which starts empty and never shrinks. It adds enough nodes for the
 * Unschedulable pods that fit a node of the pool.
 */
public final class Autoscaler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Autoscaler.class);
    private static final Duration SCAN_INTERVAL = Duration.ofMillis(500);

    private final KubernetesClient client;
    private final Kubelet kubelet;
    private final SimulatedNode shape;
    private final NodeInfo empty;
    private final int maximum;
    private final List<String> nodes = new ArrayList<>();
    private final ScheduledExecutorService thread = new ScheduledThreadPoolExecutor(1);

    private Autoscaler(KubernetesClient client, Kubelet kubelet, SimulatedNode shape, int maximum) {
        this.client = client;
        this.kubelet = kubelet;
        this.shape = shape;
        this.maximum = maximum;
        empty = NodeInfo.parse(Json.tree(shape.toNode(Release.KUBERNETES)));
    }

    /** Each node is named after the shape, with a number from 1. */
    public static Autoscaler start(Fleet.Cluster cluster, Kubelet kubelet, SimulatedNode shape, int maximum) {
        var autoscaler = new Autoscaler(cluster.client(), kubelet, shape, maximum);
        var unused = autoscaler.thread.scheduleWithFixedDelay(
                autoscaler::scanOrWarn, 0, SCAN_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return autoscaler;
    }

    /** The names of the nodes that it has added. */
    public synchronized List<String> nodes() {
        return List.copyOf(nodes);
    }

    /** Stops, and removes the pool's nodes with their pods. */
    @Override
    public synchronized void close() {
        thread.shutdown();
        nodes.forEach(kubelet::removeNode);
        nodes.clear();
    }

    private synchronized void scanOrWarn() {
        if (thread.isShutdown() || nodes.size() >= maximum) {
            return;
        }
        try {
            int wanted = Math.min(
                    maximum, nodesNeeded(client.pods().inAnyNamespace().list().getItems()));

            while (nodes.size() < wanted) {
                SimulatedNode node = shape.renamed(shape.name() + "-" + (nodes.size() + 1));
                kubelet.addNode(node);
                nodes.add(node.name());
            }
        } catch (RuntimeException e) {
            LOG.warn("Cannot scale pool {}: {}", shape.name(), e.toString());
        }
    }

    /** A pod stays Unschedulable for a moment after its node has come, so the pool's free room is counted first. */
    private int nodesNeeded(List<Pod> pods) {
        List<Resources> free = new ArrayList<>(Collections.nCopies(nodes.size(), empty.free()));
        for (Pod pod : pods) {
            int node = nodes.indexOf(pod.getSpec().getNodeName());
            if (node >= 0 && !PodStatuses.hasEnded(pod)) {
                free.set(node, free.get(node).minus(shapeOf(pod).footprint()));
            }
        }
        pods.stream()
                .filter(Autoscaler::isUnschedulable)
                .map(Autoscaler::shapeOf)
                .filter(pod -> pod.mayRunOn(empty) && empty.free().holds(pod.footprint()) > 0)
                .forEach(pod -> takeFirstFit(free, pod.footprint()));
        return free.size();
    }

    private void takeFirstFit(List<Resources> free, Resources pod) {
        for (int node = 0; node < free.size(); node++) {
            if (free.get(node).holds(pod) > 0) {
                free.set(node, free.get(node).minus(pod));
                return;
            }
        }
        free.add(empty.free().minus(pod));
    }

    private static boolean isUnschedulable(Pod pod) {
        return pod.getSpec().getNodeName() == null
                && !pod.isMarkedForDeletion()
                && pod.getStatus().getConditions().stream()
                        .anyMatch(condition -> "Unschedulable".equals(condition.getReason()));
    }

    private static PodShape shapeOf(Pod pod) {
        return PodShape.parse(Json.tree(pod.getSpec()));
    }
}
