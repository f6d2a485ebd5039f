package fairlead.manager.simulation.engine;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Decides when the faults of one run are injected, and records which faults were. */
public final class Faults {
    private final Timeline time;
    private final Set<Fault> enabled;
    private final Set<Fault> injected = EnumSet.noneOf(Fault.class);
    private boolean active;

    public Faults(Timeline time, Set<Fault> enabled) {
        this.time = time;
        this.enabled = enabled;
    }

    public void start() {
        active = true;
    }

    public void stop() {
        active = false;
        time.note(() -> "faults stop");
    }

    public Set<Fault> injected() {
        return injected;
    }

    /** Whether anything so far may have kept an agent from seeing a change on its worker, or from acting on it at once. */
    public boolean haveHinderedAnAgent() {
        return !Collections.disjoint(injected, Fault.hinderingAgents());
    }

    /** Draws whether to inject the fault now, and records it if so. */
    public boolean injects(Fault fault, double probability) {
        return active && enabled.contains(fault) && time.chance(probability) && record(fault);
    }

    /** Runs {@code injection} at random times, with this mean interval. It returns whether it found a target. */
    public void injectRepeatedly(int everySeconds, Fault fault, BooleanSupplier injection) {
        if (active && enabled.contains(fault)) {
            time.after(time.millis(0, 2000 * everySeconds), () -> {
                if (active && injection.getAsBoolean()) {
                    record(fault);
                }
                injectRepeatedly(everySeconds, fault, injection);
            });
        }
    }

    private boolean record(Fault fault) {
        injected.add(fault);
        time.note(() -> "fault: " + fault);
        return true;
    }
}
