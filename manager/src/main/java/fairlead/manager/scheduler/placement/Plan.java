package fairlead.manager.scheduler.placement;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.preemption.Victim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What could be done for one job, as things stand. */
public sealed interface Plan {
    /** A plan that gets the job started, now or later. */
    sealed interface Viable extends Plan {
        FlavorAssignment choice();

        /** Empty on the hub, and while checks come first. */
        Optional<Fit> fit();

        /** See {@link QuotaUsage#borrowingFor}. */
        int borrowing();
    }

    record Start(FlavorAssignment choice, Optional<Fit> fit, int borrowing, boolean awaitsChecks) implements Viable {}

    /**
     * It starts once others have left.
     *
     * @param awaited the workloads that are leaving already, and whose quota or room it needs
     */
    record Preempt(
            FlavorAssignment choice, Optional<Fit> fit, int borrowing, List<Victim> victims, List<ObjectKey> awaited)
            implements Viable {
        /** Its new victims, and the workloads that it awaits. */
        public List<ObjectKey> makingWay() {
            return Stream.concat(
                            awaited.stream(),
                            victims.stream().map(victim -> victim.holder().key()))
                    .toList();
        }
    }

    /** {@code hopeless} says that no ending of another job can help. */
    record Wait(Supplier<Problem> wording, boolean hopeless) implements Plan {
        public Wait(Problem why, boolean hopeless) {
            this(() -> why, hopeless);
        }

        /** It may take a pass over every node, and is seldom asked for. */
        public Problem why() {
            return wording.get();
        }
    }
}
