package fairlead.manager.core.workers;

import fairlead.api.worker.Link;
import fairlead.manager.lifecycle.input.CopyState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Runs the clocks of the workers that are out of reach, and says when each is taken for lost. */
public final class WorkerLossDetector {
    /** A fault that no outage on the hub's side can explain. */
    private static final String CLUSTER_CHANGED = "ClusterChanged";

    private static final Set<String> HANDOVER = Set.of("Connecting", "LeaseNotHeld");

    private final Duration timeout;

    public WorkerLossDetector(Duration timeout) {
        this.timeout = timeout;
    }

    CopyState.Loss of(Worker worker) {
        if (worker.isReachable()) {
            return CopyState.Loss.NONE;
        }
        if (worker.profile.givenUp()) {
            return CopyState.Loss.GIVEN_UP;
        }
        return !worker.isDenied() && worker.absence != null && worker.absence.exceeds(timeout)
                ? CopyState.Loss.TIMED_OUT
                : CopyState.Loss.NONE;
    }

    /** Returns the clusters whose time has run out just now. */
    List<String> tick(Collection<Worker> workers, Instant now) {
        workers.forEach(worker -> worker.absence = worker.isReachable()
                ? null
                : Objects.requireNonNullElseGet(worker.absence, () -> new OutageTimer(now)));
        workers.forEach(worker -> worker.agentAbsence = worker.hasAgent() || !worker.hadAgent
                ? null
                : Objects.requireNonNullElseGet(worker.agentAbsence, () -> new OutageTimer(now)));
        // With no worker in reach, a job that was given up would have nowhere to go.
        boolean anyInReach = workers.stream().anyMatch(Worker::isReachable);
        List<String> lost = new ArrayList<>();
        for (Worker worker : workers) {
            OutageTimer absence = worker.absence;
            if (absence != null
                    && runsOut(
                            absence,
                            anyInReach
                                    && !worker.isDenied()
                                    && !isChangingHands(worker, absence)
                                    && !isLikelyTheHubsFault(worker, absence, workers),
                            now)) {
                lost.add(worker.name);
            }
        }
        return lost;
    }

    private boolean runsOut(OutageTimer absence, boolean counts, Instant now) {
        boolean before = absence.exceeds(timeout);
        absence.tick(counts, now);
        return !before && absence.exceeds(timeout);
    }

    /** A new agent waits out its predecessor's Lease, which may take longer than a short timeout. */
    private static boolean isChangingHands(Worker worker, OutageTimer absence) {
        return absence.isBrief()
                && worker.session != null
                && HANDOVER.contains(worker.whyUnreachable().reason());
    }

    /** Whether every worker on its kind of link is out of reach, and another went when it did. */
    private static boolean isLikelyTheHubsFault(Worker worker, OutageTimer absence, Collection<Worker> workers) {
        if (hasOwnFault(worker)) {
            return false;
        }
        if (worker.lastLink == Link.AGENT) {
            // Agents that fell back on a kubeconfig count too: their workers are in reach, but not by the way that this
            // one needs.
            return workers.stream().noneMatch(Worker::hasAgent)
                    && workers.stream()
                            .anyMatch(other -> !other.equals(worker)
                                    && other.agentAbsence != null
                                    && other.agentAbsence.beganWith(absence));
        }
        List<Worker> peers = workers.stream()
                .filter(other -> !other.equals(worker) && other.lastLink == worker.lastLink)
                .toList();
        return peers.stream().noneMatch(Worker::isReachable)
                && peers.stream()
                        .anyMatch(
                                peer -> peer.absence != null && peer.absence.beganWith(absence) && !hasOwnFault(peer));
    }

    /** An agent that has dialled in and cannot vouch for its worker shows that the way to the hub is open. */
    private static boolean hasOwnFault(Worker worker) {
        return worker.lastLink == Link.AGENT
                ? worker.hasAgent()
                : worker.isDenied() || worker.whyUnreachable().reason().equals(CLUSTER_CHANGED);
    }
}
