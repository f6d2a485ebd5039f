package fairlead.manager.simulation.engine;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Decides when the faults of one run strike, and records those that did. */
public final class Faults {
    private final Timeline time;
    private final Set<Fault> enabled;
    private final Set<Fault> struck = EnumSet.noneOf(Fault.class);
    private boolean raging;

    public Faults(Timeline time, Set<Fault> enabled) {
        this.time = time;
        this.enabled = enabled;
    }

    public void start() {
        raging = true;
    }

    public void stop() {
        raging = false;
        time.note(() -> "faults stop");
    }

    public Set<Fault> struck() {
        return struck;
    }

    /** Whether the fault strikes this once. */
    public boolean strikes(Fault fault, double probability) {
        return raging && enabled.contains(fault) && time.chance(probability) && record(fault);
    }

    /** Tries the fault at random times. The attempt says whether it found anything to harm. */
    public void about(int everySeconds, Fault fault, BooleanSupplier attempt) {
        if (raging && enabled.contains(fault)) {
            time.after(time.millis(0, 2000 * everySeconds), () -> {
                if (raging && attempt.getAsBoolean()) {
                    record(fault);
                }
                about(everySeconds, fault, attempt);
            });
        }
    }

    private boolean record(Fault fault) {
        struck.add(fault);
        time.note(() -> "fault: " + fault);
        return true;
    }
}
