package fairlead.sandbox.kubelet;

import fairlead.api.InvalidInputException;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.DaemonEndpoint;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeAddress;
import io.fabric8.kubernetes.api.model.NodeDaemonEndpoints;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.vertx.core.Vertx;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands in for the kubelets of all nodes of one cluster. No container runs: a bound pod that passes the {@link StartChecks} is
 * reported Running, follows its {@link PodScript}, and ends when deleted.
 */
public final class Kubelet implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Kubelet.class);
    private static final int KILLED_BY_SIGTERM = 143;
    private static final Duration RETRY_DELAY = Duration.ofMillis(500);
    private static final Duration RESTART_DELAY = Duration.ofSeconds(1);
    private static final int CONFLICT_RETRIES = 20;

    private final KubernetesClient client;
    private final Release release;
    private final StartChecks checks;
    private final SharedIndexInformer<Pod> pods;
    private final KubeletLogs logs;
    private final ScheduledExecutorService thread =
            new ScheduledThreadPoolExecutor(1, new ThreadPoolExecutor.DiscardPolicy());

    // These collections are keyed by pod UID.
    private final Map<String, Instant> stoppingSince = new ConcurrentHashMap<>();
    private final Map<String, Instant> runningSince = new ConcurrentHashMap<>();
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    private volatile String usualRun = PodScript.USUAL_RUN;

    private Kubelet(Vertx vertx, KubernetesClient client, Release release) {
        this.client = client;
        this.release = release;
        checks = new StartChecks(client);
        pods = client.pods().inAnyNamespace().withoutField("spec.nodeName", "").runnableInformer(0);
        logs = new KubeletLogs(
                vertx,
                client,
                pod -> Optional.ofNullable(pods.getStore().get(pod))
                        .filter(seen -> uid(seen).equals(uid(pod))));
    }

    /** Starts a kubelet, which closes the client when it is closed. */
    public static Kubelet start(Vertx vertx, KubernetesClient client, Release release) {
        var kubelet = new Kubelet(vertx, client, release);
        kubelet.pods.addEventHandler(kubelet.new Events());
        kubelet.pods.run();
        return kubelet;
    }

    public void addNode(SimulatedNode node) {
        Node object = node.toNode(release);
        object.getStatus().setAddresses(List.of(new NodeAddress(Ports.LOOPBACK, "InternalIP")));
        object.getStatus().setDaemonEndpoints(new NodeDaemonEndpoints(new DaemonEndpoint(logs.port())));
        client.resource(object).create();
    }

    /** Removes a node and deletes its pods, as Kubernetes would a minute later. */
    public void removeNode(String name) {
        if (client.nodes().withName(name).delete().isEmpty()) {
            throw new SandboxException("There is no node %s to remove.".formatted(name));
        }
        client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", name)
                .list()
                .getItems()
                .forEach(pod -> client.resource(pod).delete());
    }

    /** Ends a bound pod now, whatever its script and restart policy say. */
    public void endPod(Pod pod, int exitCode) {
        for (int conflicts = 0; ; conflicts++) {
            Pod current = client.resource(pod).get();
            if (current == null || !uid(current).equals(uid(pod))) {
                throw cannotEnd(pod, "it is gone");
            }
            if (current.getSpec().getNodeName() == null) {
                throw cannotEnd(pod, "it is not bound to a node");
            }
            if (PodStatuses.hasEnded(current)) {
                throw cannotEnd(pod, "it has already " + current.getStatus().getPhase());
            }
            try {
                report(PodStatuses.ended(current, exitCode));
                return;
            } catch (KubernetesClientException e) {
                if (e.getCode() != HttpURLConnection.HTTP_CONFLICT || conflicts == CONFLICT_RETRIES) {
                    throw e;
                }
            }
        }
    }

    /** Leaves a pod alone, as a dead node would: it does not end, and once deleted it stays Terminating. */
    public void hold(Pod pod) {
        held.add(uid(pod));
    }

    public void release(Pod pod) {
        held.remove(uid(pod));
        syncAfter(Duration.ZERO, pod);
    }

    /** From now on a pod that does not say how long it runs keeps running, as is needed for those that an operator adds. */
    public void keepPodsRunning() {
        usualRun = PodScript.FOREVER;
    }

    @Override
    public void close() {
        thread.shutdownNow();
        logs.close();
        pods.close();
        client.close();
    }

    private void syncAfter(Duration delay, Pod pod) {
        String key = pods.getStore().getKey(pod);
        var unused = thread.schedule(
                () -> Optional.ofNullable(pods.getStore().getByKey(key)).ifPresent(this::syncOrRetry),
                delay.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    private void syncOrRetry(Pod pod) {
        try {
            sync(pod);
        } catch (RuntimeException e) {
            // A conflict or a missing pod needs no retry: the change behind it arrives as a watch event.
            boolean stale = e instanceof KubernetesClientException refusal
                    && (refusal.getCode() == HttpURLConnection.HTTP_CONFLICT
                            || refusal.getCode() == HttpURLConnection.HTTP_NOT_FOUND);
            if (!stale && !thread.isShutdown()) {
                LOG.warn("Cannot update pod {}: {}", pod.getMetadata().getName(), e.toString());
                syncAfter(RETRY_DELAY, pod);
            }
        }
    }

    /**
     * Advances the pod to its next state. Every write carries the pod's resourceVersion, so a stale cache does no harm.
     */
    private void sync(Pod pod) {
        if (held.contains(uid(pod))) {
            return;
        }
        if (pod.isMarkedForDeletion()) {
            terminate(pod);
        } else if (!PodStatuses.hasEnded(pod)) {
            try {
                follow(pod, PodScript.of(pod, usualRun));
            } catch (InvalidInputException e) {
                report(PodStatuses.rejected(pod, String.valueOf(e.getMessage())));
            }
        }
    }

    private void follow(Pod pod, PodScript script) {
        if (!"Running".equals(pod.getStatus().getPhase())) {
            startUnlessBlocked(pod);
            return;
        }
        Instant since = runningSince.computeIfAbsent(uid(pod), uid -> Instant.now());
        if (script.runFor().isEmpty()) {
            return;
        }
        Duration left =
                Duration.between(Instant.now(), since.plus(script.runFor().get()));
        if (left.compareTo(Duration.ZERO) > 0) {
            syncAfter(left, pod);
        } else if (script.exitCode() != 0 && "OnFailure".equals(pod.getSpec().getRestartPolicy())) {
            report(PodStatuses.restarted(pod));
            runningSince.put(uid(pod), Instant.now().plus(RESTART_DELAY));
        } else {
            report(PodStatuses.ended(pod, script.exitCode()));
        }
    }

    private void startUnlessBlocked(Pod pod) {
        Optional<Pod> blocked = checks.blocked(pod);
        if (blocked.isEmpty()) {
            report(PodStatuses.running(pod));
        } else if (!PodStatuses.containerStates(blocked.get()).equals(PodStatuses.containerStates(pod))) {
            report(blocked.get());
        } else {
            syncAfter(RETRY_DELAY, pod);
        }
    }

    private void terminate(Pod pod) {
        Duration left = "Running".equals(pod.getStatus().getPhase())
                ? Duration.between(
                        Instant.now(),
                        stoppingSince
                                .computeIfAbsent(uid(pod), uid -> Instant.now())
                                .plus(PodScript.of(pod, usualRun).stopsAfter()))
                : Duration.ZERO;
        if (left.compareTo(Duration.ZERO) > 0) {
            syncAfter(left, pod);
        } else if (!PodStatuses.hasEnded(pod)) {
            report(PodStatuses.ended(pod, KILLED_BY_SIGTERM));
        } else if (!Long.valueOf(0).equals(pod.getMetadata().getDeletionGracePeriodSeconds())) {
            // The client's own delete cannot name a UID, and a new pod may have taken the name.
            client.raw(
                    "/api/v1/namespaces/%s/pods/%s"
                            .formatted(
                                    pod.getMetadata().getNamespace(),
                                    pod.getMetadata().getName()),
                    "DELETE",
                    new DeleteOptionsBuilder()
                            .withGracePeriodSeconds(0L)
                            .withNewPreconditions(null, uid(pod))
                            .build());
        }
    }

    private void report(Pod pod) {
        client.resource(pod).updateStatus();
    }

    private static String uid(Pod pod) {
        return pod.getMetadata().getUid();
    }

    private static SandboxException cannotEnd(Pod pod, String cause) {
        return new SandboxException("Cannot end pod %s: %s. Wait until it runs, and annotate it %s: %s."
                .formatted(pod.getMetadata().getName(), cause, PodScript.RUN_FOR, PodScript.FOREVER));
    }

    private final class Events implements ResourceEventHandler<Pod> {
        @Override
        public void onAdd(Pod pod) {
            syncAfter(Duration.ZERO, pod);
        }

        @Override
        public void onUpdate(Pod old, Pod pod) {
            syncAfter(Duration.ZERO, pod);
        }

        @Override
        public void onDelete(Pod pod, boolean finalStateUnknown) {
            runningSince.remove(uid(pod));
            stoppingSince.remove(uid(pod));
            checks.forget(pod);
            held.remove(uid(pod));
        }
    }
}
