package fairlead.manager.hub;

import fairlead.api.fairness.FairQueue;
import fairlead.api.fairness.FairSlots;
import fairlead.api.kube.Reply;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.limits.Thresholds;
import fairlead.runtime.lease.LeaseLock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Sends the core's writes to the hub, under the leader's Lease. Namespaces take turns and share the writes in flight. Use
 * from one context.
 */
public final class HubWriter {
    /** Equal only to itself, since two equal writes must both be answered. */
    private static final class Queued {
        final Effect.Write write;

        Queued(Effect.Write write) {
            this.write = write;
        }

        String namespace() {
            return write.request().key().namespace();
        }
    }

    private final LeaseLock lease;
    private final Consumer<Event> core;
    private final MeterRegistry metrics;
    /** Never longer than the number of objects, since the core has one write open for each. */
    private final FairQueue<Queued> queue = new FairQueue<>(Queued::namespace);

    private final FairSlots slots = new FairSlots(Thresholds.MAX_WRITES_IN_FLIGHT);

    public HubWriter(LeaseLock lease, Consumer<Event> core, MeterRegistry metrics) {
        this.lease = lease;
        this.core = core;
        this.metrics = metrics;
    }

    public void submit(Effect.Write write) {
        queue.add(new Queued(write), write.urgency().lane);
        drain();
    }

    /** Sends the writes that have a free slot. While the Lease is in doubt, they wait for a later drain. */
    public void drain() {
        while (lease.trouble().isEmpty()) {
            Optional<Queued> next = queue.poll(slots::hasRoomFor);
            if (next.isEmpty()) {
                return;
            }
            send(next.get().write, next.get().namespace());
        }
    }

    private void send(Effect.Write write, String namespace) {
        slots.take(namespace, write.objectBytes());
        lease.send(write.request()).onSuccess(reply -> {
            slots.release(namespace, write.objectBytes());
            String result = reply instanceof Reply.Ok ? "ok" : reply instanceof Reply.Refused ? "refused" : "unknown";
            String kind = write.request().type().kind();
            metrics.counter("fairlead.hub.writes", "kind", kind, "result", result)
                    .increment();
            core.accept(new Event.Replied(write, reply));
            drain();
        });
    }
}
