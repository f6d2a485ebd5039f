package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What could be done for one job, as things stand. */
sealed interface Plan {
    /** A plan that gets the job started, now or later. */
    sealed interface Viable extends Plan {
        Choice choice();

        /** Empty on the hub, and while checks come first. */
        Optional<Fit> fit();

        /** See {@link Ledger#borrowingFor}. */
        int borrowing();
    }

    record Start(Choice choice, Optional<Fit> fit, int borrowing, boolean awaitsChecks) implements Viable {}

    /**
     * It starts once others have left.
     *
     * @param awaited those that are leaving already
     */
    record Preempt(Choice choice, Optional<Fit> fit, int borrowing, List<Victim> victims, List<ObjectKey> awaited)
            implements Viable {}

    /** {@code hopeless} says that no ending of another job can help. */
    record Wait(Supplier<Problem> wording, boolean hopeless) implements Plan {
        Wait(Problem why, boolean hopeless) {
            this(() -> why, hopeless);
        }

        /** It may take a pass over every node, and is seldom asked for. */
        Problem why() {
            return wording.get();
        }
    }
}
