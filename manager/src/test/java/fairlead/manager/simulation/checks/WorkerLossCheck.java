package fairlead.manager.simulation.checks;

import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks that no worker is declared lost too early. It measures by the messages on the links, not by the core's timers. */
public final class WorkerLossCheck {
    /** How long a manager may still act on a WorkerCluster's earlier version. */
    private static final Duration STALE_AT_MOST = Duration.ofSeconds(30);

    private final Timeline time;
    private final Duration timeout;
    private final Map<String, Instant> recordedUntil = new HashMap<>();
    private final Map<String, Instant> givenUpUntil = new HashMap<>();
    private final Map<String, Long> sessions = new HashMap<>();
    private final Set<String> reachable = new HashSet<>();
    private final Map<String, Instant> lastReachable = new HashMap<>();
    private Instant leadingSince;

    public WorkerLossCheck(Timeline time, ApiServer hub, Duration timeout) {
        this.time = time;
        this.timeout = timeout;
        hub.onCommit(this::follow);
    }

    /** Whether a WorkerCluster lists the attempt as lost, or did so recently enough for a lagging watch to show it. */
    boolean isRecordedAsLost(String attempt) {
        return time.now().isBefore(recordedUntil.getOrDefault(attempt, Instant.MIN));
    }

    /** Whether the cluster is given up, or was so recently enough for a lagging watch to show it. */
    boolean isGivenUp(String cluster) {
        return time.now().isBefore(givenUpUntil.getOrDefault(cluster, Instant.MIN));
    }

    public void newLeader() {
        leadingSince = time.now();
        sessions.clear();
        reachable.clear();
        lastReachable.clear();
    }

    public void welcomed(String cluster, long session) {
        sessions.put(cluster, session);
        ended(cluster, session);
    }

    public void heard(String cluster, long session, Message message) {
        if (message instanceof Message.Trouble) {
            ended(cluster, session);
        } else if (message instanceof Message.Inventory && isCurrent(cluster, session)) {
            reachable.add(cluster);
        }
    }

    public void ended(String cluster, long session) {
        if (isCurrent(cluster, session) && reachable.remove(cluster)) {
            lastReachable.put(cluster, time.now());
        }
    }

    /** Judges a write as it leaves the manager: by the time it lands, the worker may be back. */
    public void judge(Request write) {
        String cluster = write.key().name();
        if (!write.type().equals(HubTypes.WORKER_CLUSTER)
                || write.body().at("/status/lostAttempts").valueStream().allMatch(id -> isRecordedAsLost(id.asString()))
                || isGivenUp(cluster)) {
            return;
        }
        Duration away = reachable.contains(cluster)
                ? Duration.ZERO
                : Duration.between(lastReachable.getOrDefault(cluster, leadingSince), time.now());
        if (away.compareTo(timeout) < 0) {
            throw new AssertionError(
                    "Promise 3 is broken: %s is taken for lost after only %s".formatted(cluster, away));
        }
    }

    private boolean isCurrent(String cluster, long session) {
        return sessions.getOrDefault(cluster, 0L) == session;
    }

    private void follow(Commit commit) {
        commit.before()
                .at("/status/lostAttempts")
                .forEach(id -> recordedUntil.put(id.asString(), time.now().plus(STALE_AT_MOST)));
        commit.after().at("/status/lostAttempts").forEach(id -> recordedUntil.put(id.asString(), Instant.MAX));
        if (commit.after().path("spec").has("givenUp")) {
            givenUpUntil.put(Kube.name(commit.after()), Instant.MAX);
        } else if (commit.before().path("spec").has("givenUp")) {
            givenUpUntil.put(Kube.name(commit.after()), time.now().plus(STALE_AT_MOST));
        }
    }
}
