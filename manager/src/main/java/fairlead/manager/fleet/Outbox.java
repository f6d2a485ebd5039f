package fairlead.manager.fleet;

import fairlead.api.Attempt;
import fairlead.api.fairness.FairQueue;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.manager.limits.Thresholds;
import fairlead.runtime.socket.Peer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What the core sends in one session. Assignments carry whole jobs, so they wait here while the link is busy, and their
 * namespaces take turns. Every other message goes ahead of them. Use from one Vert.x context.
 *
 * <p>The buffers of a connection hold several large jobs, which nothing could overtake there. So a namespace's large jobs also
 * wait until the agent has created the earlier ones.
 */
final class Outbox {
    private record Turn(Attempt attempt, String namespace) {}

    private final Peer peer;
    private final FairQueue<Turn> turns = new FairQueue<>(Turn::namespace);
    private final Map<Attempt, Message.Assign> waiting = new HashMap<>();
    private final Consumer<Runnable> later;

    /** The sizes of the large jobs that have been sent, and whose copies have not been reported. */
    private final Map<Turn, Integer> uncreated = new HashMap<>();

    private int bytesInFlight;
    private boolean isDraining;

    /** {@code later} runs a task once a create has had its time. */
    Outbox(Peer peer, Consumer<Runnable> later) {
        this.later = later;
        this.peer = peer;
    }

    void send(Message message) {
        if (message instanceof Message.Assign assign) {
            Turn turn = turnOf(assign);
            // Packed, a job that has to wait shares its bulk with the core's.
            waiting.put(
                    assign.attempt(),
                    mayHaveTurn(turn.namespace())
                            ? assign
                            : new Message.Assign(assign.attempt(), Bulk.packed(assign.job()), assign.progress()));
            turns.add(turn);
            drain();
        } else {
            // Only an attempt's latest order counts, so an assignment that is overtaken is never sent.
            attemptOf(message).map(waiting::remove).map(Outbox::turnOf).ifPresent(turns::remove);
            peer.send(message);
        }
    }

    void heard(Message message) {
        if (message instanceof Message.Delta delta && !uncreated.isEmpty()) {
            delta.attempts().stream()
                    .filter(report -> report.phase() != AttemptReport.Phase.CREATING)
                    .forEach(report -> uncreated.remove(
                            new Turn(report.attempt(), report.job().namespace())));
            drain();
        } else if (message instanceof Message.Trouble) {
            forgetWaiting();
        }
    }

    /** Call when the worker goes out of reach. Its jobs may move meanwhile, and the core repeats the other orders once it is back. */
    void forgetWaiting() {
        waiting.values().stream().map(Outbox::turnOf).forEach(turns::remove);
        waiting.clear();
    }

    private boolean mayHaveTurn(String namespace) {
        int bytesUncreated = uncreated.entrySet().stream()
                .filter(job -> job.getKey().namespace().equals(namespace))
                .mapToInt(Map.Entry::getValue)
                .sum();
        return Math.max(bytesInFlight, bytesUncreated) < Thresholds.MAX_ASSIGNMENT_BYTES_IN_FLIGHT;
    }

    /** A send that completes at once calls this again, which must not deepen the stack. */
    private void drain() {
        if (isDraining) {
            return;
        }
        isDraining = true;
        for (Optional<Turn> turn = turns.poll(this::mayHaveTurn);
                turn.isPresent();
                turn = turns.poll(this::mayHaveTurn)) {
            take(turn.get());
        }
        isDraining = false;
    }

    private void take(Turn turn) {
        Message.Assign assign = Objects.requireNonNull(waiting.remove(turn.attempt()));
        int bytes = Bulk.sizeOf(assign.job());
        if (bytes >= Bulk.MIN_BYTES) {
            uncreated.put(turn, bytes);
            later.accept(() -> {
                uncreated.remove(turn);
                drain();
            });
        }
        bytesInFlight += bytes;
        peer.sendInBulk(assign).onComplete(gone -> {
            bytesInFlight -= bytes;
            drain();
        });
    }

    private static Turn turnOf(Message.Assign assign) {
        return new Turn(assign.attempt(), ObjectKey.of(assign.job()).namespace());
    }

    private static Optional<Attempt> attemptOf(Message message) {
        if (message instanceof Message.Remove remove) {
            return Optional.of(remove.attempt());
        }
        if (message instanceof Message.Amend amend) {
            return Optional.of(amend.attempt());
        }
        return message instanceof Message.Release release ? Optional.of(release.attempt()) : Optional.empty();
    }
}
