package fairlead.manager.core.workers;

import fairlead.api.Problem;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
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

    /** How long a worker has been out of reach. Only time that a leader has watched counts, so a hub outage adds none. */
    static final class OutageTimer {
        private final Instant since;
        private Instant lastTick;
        private Duration counted = Duration.ZERO;

        OutageTimer(Instant now) {
            since = now;
            lastTick = now;
        }

        void tick(boolean counts, Instant now) {
            if (counts) {
                counted = counted.plus(
                        Collections.min(List.of(Duration.between(lastTick, now), Timeouts.LONGEST_CORE_TICK)));
            }
            lastTick = now;
        }

        boolean isBrief() {
            return lastTick.isBefore(since.plus(Timeouts.BRIEF_OUTAGE));
        }

        boolean exceeds(Duration timeout) {
            return counted.compareTo(timeout) > 0;
        }

        boolean beganWith(@Nullable OutageTimer other) {
            return other != null && Duration.between(since, other.since).abs().compareTo(Timeouts.BRIEF_OUTAGE) <= 0;
        }
    }

    /** Why a worker is out of reach. Agents and stored conditions give the reason as text, which only this type reads. */
    enum OutageCause {
        /** Credentials or rights are missing. The worker's jobs probably run on, so it is never taken for lost. */
        ACCESS_DENIED,
        /** A new agent is reading the worker, or waits for its predecessor's Lease to expire. */
        HANDOVER,
        /** The worker's name now leads to another cluster, which no outage on the hub's side can explain. */
        CLUSTER_CHANGED,
        OTHER;

        /** An agent that is refused in the middle of a session reports a lost Lease or watch, and quotes the 401 or 403. */
        private static final Pattern QUOTED_REFUSAL =
                Pattern.compile("\\b(unauthorized|forbidden|HTTP 40[13])\\b", Pattern.CASE_INSENSITIVE);

        static OutageCause of(Problem fault) {
            if (QUOTED_REFUSAL.matcher(fault.message()).find()) {
                return ACCESS_DENIED;
            }
            return switch (fault.reason()) {
                case "CredentialsRejected", "PermissionMissing", "BadKubeConfig", "BadClusterProfile" -> ACCESS_DENIED;
                case "Connecting", "LeaseNotHeld" -> HANDOVER;
                case "ClusterChanged" -> CLUSTER_CHANGED;
                default -> OTHER;
            };
        }
    }
}
