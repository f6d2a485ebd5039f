package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.flavors.FlavorAssigner;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A quick test of whether a job is worth planning for: has one of its choices of flavors both the quota and the room?
 * It may say yes in vain, and never says no in error. Good until the queues or the fleet's machines change.
 */
public final class FeasibilityPrecheck {
    /** A job with more is planned for in every round. */
    private static final int MAX_CHOICES = 64;

    /** {@code vacancy} is null where the choice needs no room. */
    private record Option(FlavorAssignment choice, NoFitCache.@Nullable Vacancy vacancy) {}

    private final @Nullable List<Option> options;

    /** For {@link WorkloadView#choices}. */
    public final @Nullable List<FlavorAssignment> choices;

    private final boolean mayPreempt;
    private final boolean takesFirstChoice;
    private boolean hopeless;

    public FeasibilityPrecheck(WorkloadView view, NoFitCache vacancies) {
        mayPreempt = view.mayPreempt();
        Claim.Requirements need = view.applicant.requirements();
        Optional<List<FlavorAssignment>> all = FlavorAssigner.all(view, Planner.smallest(need), MAX_CHOICES);
        options = all.map(found -> found.stream()
                        .map(choice ->
                                new Option(choice, view.needsRoom(choice) ? vacancies.of(choice.gang(), view) : null))
                        .toList())
                .orElse(null);
        // With several pod sets, a search that backs up early tries far fewer packings.
        choices = need.podSets().size() == 1 && need.minCount().isEmpty() ? all.orElse(null) : null;
        takesFirstChoice = choices != null
                && !mayPreempt
                && view.queue.fungibility().settlesForBorrowing()
                && (choices.size() == 1 || !mayPreferALaterChoice(view));
    }

    /** A plan takes nodes that exist before those that a pool or an admission check may bring. */
    private static boolean mayPreferALaterChoice(WorkloadView view) {
        return !view.queue.checks().others().isEmpty()
                || view.shortlist.open().stream()
                        .anyMatch(cluster -> cluster.asReported().canGrow());
    }

    /** Notes that a plan has shown that no ending of another job can help. */
    public void giveUp() {
        hopeless = true;
    }

    public boolean isHopeless() {
        return hopeless;
    }

    public boolean mayFindVictims(PendingWorkload job, Headroom headroom) {
        return mayPreempt && headroom.hasVictimsFor(job.rank().priority());
    }

    /** Whether the job could start now or, if it may preempt, once those have gone that are leaving anyway. */
    public boolean mayStart(PendingWorkload job, Headroom headroom) {
        return (mayPreempt || !headroom.isBlocked())
                && (options == null || firstOpen(job, headroom).isPresent());
    }

    /** The choice that a plan is likely to make, where that is simply the first with quota and room. */
    public Optional<FlavorAssignment> likelyChoice(PendingWorkload job, Headroom headroom) {
        return takesFirstChoice && !headroom.isBlocked() ? firstOpen(job, headroom) : Optional.empty();
    }

    private Optional<FlavorAssignment> firstOpen(PendingWorkload job, Headroom headroom) {
        for (Option option : Objects.requireNonNull(options)) {
            NoFitCache.Vacancy vacancy = option.vacancy();
            Usage quota = option.choice().usage();
            if (vacancy == null
                    ? headroom.covers(quota)
                    : !vacancy.isRefusedTo(job) && headroom.covers(quota) && vacancy.existsFor(job)) {
                return Optional.of(option.choice());
            }
        }
        return Optional.empty();
    }
}
