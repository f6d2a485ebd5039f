package fairlead.manager.simulation;

import java.time.Duration;
import java.time.Instant;

/** A TCP stream: what is delayed holds up everything behind it. */
final class Lane {
    private final Timeline time;
    private Instant last = Instant.MIN;

    Lane(Timeline time) {
        this.time = time;
    }

    void carry(Duration delay, Runnable arrival) {
        Instant due = time.now().plus(delay);
        last = due.isAfter(last) ? due : last;
        time.at(last, arrival);
    }
}
