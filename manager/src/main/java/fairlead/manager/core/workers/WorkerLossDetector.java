package fairlead.manager.core.workers;

import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.lifecycle.input.CopyState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the timers of the workers that are out of reach, and says when each is taken for lost. */
public record WorkerLossDetector(Duration timeout) {
    CopyState.Loss of(Worker worker) {
        if (worker.isReachable()) {
            return CopyState.Loss.NONE;
        }
        if (worker.profile.givenUp()) {
            return CopyState.Loss.GIVEN_UP;
        }
        return !worker.isDenied() && worker.outage != null && worker.outage.exceeds(timeout)
                ? CopyState.Loss.TIMED_OUT
                : CopyState.Loss.NONE;
    }

    /** Returns the clusters whose time has run out just now. */
    List<String> tick(Collection<Worker> workers, Instant now) {
        for (Worker worker : workers) {
            worker.outage = worker.isReachable() ? null : running(worker.outage, now);
            worker.agentOutage = worker.hasAgent() || !worker.hadAgent ? null : running(worker.agentOutage, now);
        }
        // The timers pause while every worker is out of reach, since a requeued job would have nowhere to go.
        boolean anyInReach = workers.stream().anyMatch(Worker::isReachable);
        List<String> lost = new ArrayList<>();
        for (Worker worker : workers) {
            OutageTimer outage = worker.outage;
            if (outage != null) {
                boolean wasLost = outage.exceeds(timeout);
                outage.tick(anyInReach && !isExcused(worker, outage, workers), now);
                if (!wasLost && outage.exceeds(timeout)) {
                    lost.add(worker.name);
                }
            }
        }
        return lost;
    }

    private static OutageTimer running(@Nullable OutageTimer timer, Instant now) {
        return timer == null ? new OutageTimer(now) : timer;
    }

    /** Whether the outage says nothing about the worker's health, so that its timer pauses. */
    private static boolean isExcused(Worker worker, OutageTimer outage, Collection<Worker> workers) {
        // A new agent waits out its predecessor's Lease, which may take longer than a short timeout.
        boolean isChangingHands = outage.isBrief() && worker.session != null && cause(worker) == OutageCause.HANDOVER;
        return worker.isDenied()
                || isChangingHands
                || (!hasOwnFault(worker) && isLinkDownForAll(worker, outage, workers));
    }

    /** Whether no worker has this kind of link, and another lost it at the same time. That points at the hub. */
    private static boolean isLinkDownForAll(Worker worker, OutageTimer outage, Collection<Worker> workers) {
        List<Worker> others =
                workers.stream().filter(other -> !other.equals(worker)).toList();
        if (worker.lastLink == Link.AGENT) {
            // A worker that fell back on its kubeconfig is in reach, but its agent's outage counts here too.
            return others.stream().noneMatch(Worker::hasAgent)
                    && others.stream().anyMatch(other -> outage.beganWith(other.agentOutage));
        }
        List<Worker> peers = others.stream()
                .filter(other -> other.lastLink == worker.lastLink)
                .toList();
        return peers.stream().noneMatch(Worker::isReachable)
                && peers.stream().anyMatch(peer -> outage.beganWith(peer.outage) && !hasOwnFault(peer));
    }

    /** An agent that has dialled in and cannot read its worker shows that the way to the hub is open. */
    private static boolean hasOwnFault(Worker worker) {
        return worker.lastLink == Link.AGENT
                ? worker.hasAgent()
                : worker.isDenied() || cause(worker) == OutageCause.CLUSTER_CHANGED;
    }

    private static OutageCause cause(Worker worker) {
        return OutageCause.of(worker.whyUnreachable());
    }
}
