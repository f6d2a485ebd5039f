package fairlead.manager.hub;

import fairlead.api.kube.Reply;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.limits.Thresholds;
import fairlead.runtime.lease.LeaseLock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Consumer;

/** Sends the core's writes to the hub, a bounded number at a time, under the leader's Lease. Use from one context. */
public final class HubWriter {
    private final LeaseLock lease;
    private final Consumer<Event> core;
    private final MeterRegistry metrics;
    /** Never longer than the number of objects, since the core has one write open for each. */
    private final NamespaceFairQueue queue = new NamespaceFairQueue();

    private int inFlight;

    public HubWriter(LeaseLock lease, Consumer<Event> core, MeterRegistry metrics) {
        this.lease = lease;
        this.core = core;
        this.metrics = metrics;
    }

    public void submit(Effect.Write write) {
        queue.add(write);
        drain();
    }

    /** Sends the writes that have a free slot. While the Lease is in doubt, they wait for a later drain. */
    public void drain() {
        while (inFlight < Thresholds.MAX_WRITES_IN_FLIGHT
                && !queue.isEmpty()
                && lease.trouble().isEmpty()) {
            Effect.Write write = queue.remove();
            inFlight++;
            lease.send(write.request()).onSuccess(reply -> {
                inFlight--;
                String result =
                        reply instanceof Reply.Ok ? "ok" : reply instanceof Reply.Refused ? "refused" : "unknown";
                String kind = write.request().type().kind();
                metrics.counter("fairlead.hub.writes", "kind", kind, "result", result)
                        .increment();
                core.accept(new Event.Replied(write, reply));
                drain();
            });
        }
    }
}
