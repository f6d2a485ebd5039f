package fairlead.manager.simulation.engine;

import java.time.Duration;
import java.time.Instant;

/** A TCP stream: a delayed message holds up every later message. */
public final class OrderedChannel {
    private final Timeline time;
    private Instant last = Instant.MIN;

    public OrderedChannel(Timeline time) {
        this.time = time;
    }

    public void send(Duration delay, Runnable arrival) {
        Instant due = time.now().plus(delay);
        last = due.isAfter(last) ? due : last;
        time.at(last, arrival);
    }
}
