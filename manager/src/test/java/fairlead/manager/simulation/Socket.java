package fairlead.manager.simulation;

import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.OrderedChannel;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One end of the channel between the manager and an agent. Messages travel as text, and in order. */
final class Socket {
    private final Timeline time;
    private final Faults faults;
    private final String name;
    private final OrderedChannel outbound;
    private final List<String> orders = new ArrayList<>();
    private Socket other;
    private Consumer<Message> onMessage;
    private Runnable onClose;
    private boolean cut;
    private boolean closed;

    Socket(Timeline time, Faults faults, String name) {
        this.time = time;
        this.faults = faults;
        this.name = name;
        this.outbound = new OrderedChannel(time);
    }

    /** Makes the far end. */
    Socket connect(String farName) {
        other = new Socket(time, faults, farName);
        other.other = this;
        return other;
    }

    void listen(Consumer<Message> messages, Runnable closing) {
        onMessage = messages;
        onClose = closing;
    }

    void send(Message message) {
        String text = Wire.encode(message);
        transmit(text);
        if (faults.injects(Fault.MESSAGE_REPEATED, 0.1)) {
            transmit(text);
        }
        // Reports are deltas, which rely on their order. An order must be harmless however late it is repeated.
        if (message instanceof Message.Assign || message instanceof Message.Remove) {
            orders.add(text);
            if (faults.injects(Fault.OLD_ORDER_REPEATED, 0.3)) {
                transmit(time.pick(orders.stream()).orElseThrow());
            }
        }
    }

    /** The far end receives what was sent, and then sees the socket close. */
    void close() {
        time.after(Duration.ZERO, this::closed);
        outbound.send(time.millis(1, 20), other::closed);
    }

    /** The process at this end has died. The far end gets what was sent, and may take a while to notice. */
    void abandon() {
        closed = true;
        outbound.send(detectionDelay(), other::closed);
    }

    /** Messages in flight are lost, and each end notices after its own delay. Returns false if it was cut before. */
    boolean cut() {
        if (cut) {
            return false;
        }
        for (Socket end : List.of(this, other)) {
            end.cut = true;
            time.after(detectionDelay(), end::closed);
        }
        return true;
    }

    private void transmit(String text) {
        if (!closed) {
            Duration delay = time.millis(1, faults.injects(Fault.MESSAGE_DELAYED, 0.08) ? 8000 : 20);
            outbound.send(delay, () -> other.receive(text));
        }
    }

    private void receive(String text) {
        if (!cut && !closed) {
            time.note(() -> name + " receives " + text);
            onMessage.accept(Wire.decode(text));
        }
    }

    private void closed() {
        if (!closed) {
            closed = true;
            time.note(() -> name + " is closed");
            onClose.run();
        }
    }

    private Duration detectionDelay() {
        return time.millis(1, time.chance(0.7) ? 100 : 15_000);
    }
}
