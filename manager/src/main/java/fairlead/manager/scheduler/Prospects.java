package fairlead.manager.scheduler;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A quick test of whether a job is worth planning for: has one of its choices of flavors both the quota and the room?
 * It may say yes in vain, and never says no in error. Good until the queues or the fleet's machines change.
 */
final class Prospects {
    /** A job with more is planned for in every round. */
    private static final int MAX_CHOICES = 64;

    /** {@code vacancy} is null where the choice needs no room. */
    private record Option(List<Map.Entry<FlavorResource, Long>> quota, Vacancies.@Nullable Vacancy vacancy) {}

    private final @Nullable List<Option> options;
    private final boolean mayPreempt;
    private boolean hopeless;

    Prospects(View view, Vacancies vacancies) {
        mayPreempt = view.mayPreempt();
        options = FlavorSearch.all(view, Planner.smallest(view.applicant.need()), MAX_CHOICES)
                .map(choices -> choices.stream()
                        .map(choice -> new Option(
                                List.copyOf(choice.usage().amounts().entrySet()),
                                view.needsRoom(choice) ? vacancies.of(choice.gang(), view) : null))
                        .toList())
                .orElse(null);
    }

    /** Notes that a plan has shown that no ending of another job can help. */
    void giveUp() {
        hopeless = true;
    }

    boolean isHopeless() {
        return hopeless;
    }

    boolean mayFindVictims(Applicant job, Headroom headroom) {
        return mayPreempt && headroom.hasVictimsFor(job.rank().priority());
    }

    /** Whether the job could start now or, if it may preempt, once those have gone that are leaving anyway. */
    boolean mayStart(Applicant job, Headroom headroom) {
        if (!mayPreempt && headroom.isBlocked()) {
            return false;
        }
        if (options == null) {
            return true;
        }
        for (Option option : options) {
            Vacancies.Vacancy vacancy = option.vacancy();
            if (vacancy == null
                    ? headroom.covers(option.quota())
                    : !vacancy.isRefusedTo(job) && headroom.covers(option.quota()) && vacancy.existsFor(job)) {
                return true;
            }
        }
        return false;
    }
}
