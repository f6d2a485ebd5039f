package fairlead.manager.scheduler.properties;

import static fairlead.manager.scheduler.properties.Coverage.requireCases;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.NominationInfo;
import fairlead.manager.scheduler.harness.SchedulerHarness.State;
import fairlead.manager.scheduler.workload.Rank;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** What holds of preemption for any tree of queues, any fleet and any order of events. */
@StatisticsReport(onFailureOnly = true)
@Tag("medium")
class PreemptionPropertiesTest {
    @Provide
    Arbitrary<Scenario> scenarios() {
        return Scenario.any();
    }

    @Provide
    Arbitrary<Scenario> racingScenarios() {
        return Scenario.racing();
    }

    /** These rules share their scenarios, since playing costs more than judging. Fewer tries see too few evictions. */
    @Property(seed = "3", tries = 100)
    void evictionsAreAllowedAndNeededAndComeToAnEnd(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario);
        replay.onEviction = eviction -> {
            everyVictimIsAllowedByThePreemptorsPolicy(eviction, replay);
            noVictimIsNeedless(eviction, replay);
        };

        leftAloneTheSchedulerComesToRestWithNothingKeptForAPreemptor(replay.play());

        requireCases(5, "several victims", "several pod sets");
        requireCases(10, "victim of another queue");
    }

    @Property(seed = "12", tries = 100)
    void theSameHoldsWhenEventsFallBetweenPlanAndCommit(@ForAll("racingScenarios") Scenario scenario) {
        evictionsAreAllowedAndNeededAndComeToAnEnd(scenario);
    }

    @Tag("slow")
    @Property(seed = "7", tries = 500)
    void evictionsKeepTheRulesInALongerSearch(@ForAll("scenarios") Scenario scenario) {
        evictionsAreAllowedAndNeededAndComeToAnEnd(scenario);
    }

    @Tag("slow")
    @Property(seed = "13", tries = 300)
    void outdatedPlansKeepTheRulesInALongerSearch(@ForAll("racingScenarios") Scenario scenario) {
        evictionsAreAllowedAndNeededAndComeToAnEnd(scenario);
    }

    private static void everyVictimIsAllowedByThePreemptorsPolicy(Replay.Eviction eviction, Replay replay) {
        FakeJob preemptor = eviction.preemptor();
        String queue = preemptor.request.queue();
        Scenario.Preemption policy = replay.quota.tenants.get(queue).preemption();
        for (FakeJob victim : eviction.victims()) {
            boolean sameQueue = victim.request.queue().equals(queue);
            Statistics.label("victim of another queue").collect(!sameQueue);
            assertThat(allows(sameQueue ? policy.withinQueue() : policy.reclaim(), preemptor.rank, victim.rank))
                    .as("%s", eviction)
                    .isTrue();
            assertThat(replay.quota.pathToRoot(queue))
                    .containsAnyElementsOf(replay.quota.pathToRoot(victim.request.queue()));
            if (!sameQueue && eviction.alone()) {
                Load evicted = eviction.evicted().get(eviction.victims().indexOf(victim));
                assertThat(replay.flavorAssignments(preemptor))
                        .as("%s", eviction)
                        .anyMatch(job -> mayReclaimFrom(evicted, job, eviction, replay));
            }
        }
    }

    private static void noVictimIsNeedless(Replay.Eviction eviction, Replay replay) {
        if (eviction.alone()) {
            Statistics.label("several victims").collect(eviction.victims().size() > 1);
            Statistics.label("several pod sets")
                    .collect(eviction.preemptor().request.podSets().size() > 1);
            assertThat(replay.flavorAssignments(eviction.preemptor()))
                    .as("%s", eviction)
                    .anyMatch(job -> replay.quota.fits(job, eviction.staying())
                            && replay.roomBeside(eviction.staying()).canFit(job)
                            && eviction.evicted().stream().allMatch(victim -> isNeeded(victim, job, eviction, replay)));
        }
    }

    /** The harness fails the test if the cycles, or the waves of preemption, do not end. */
    private static void leftAloneTheSchedulerComesToRestWithNothingKeptForAPreemptor(Replay replay) {
        replay.letVictimsLeave();

        assertThat(replay.jobsThatAre(State.WAITING))
                .extracting(FakeJob::outcome)
                .doesNotContain("WaitingForPreemptedWorkloads");
        assertThat(replay.nominations()).noneMatch(NominationInfo::preempts);
    }

    /**
     * A victim is needed if the job would not fit beside it. Without fair sharing, a victim of the job's own queue is also
     * needed if the queue would otherwise borrow, since only a queue that does not borrow may reclaim from others.
     */
    private static boolean isNeeded(Load victim, Load job, Replay.Eviction eviction, Replay replay) {
        List<Load> ifSpared = Load.plus(eviction.staying(), victim);
        boolean reclaims =
                eviction.evicted().stream().anyMatch(other -> !other.queue().equals(job.queue()));
        return !replay.quota.fits(job, ifSpared)
                || !replay.roomBeside(ifSpared).surelyFits(job)
                || (!replay.scenario.fairSharing()
                        && victim.queue().equals(job.queue())
                        && reclaims
                        && replay.quota.borrows(job.queue(), job, Load.plus(ifSpared, job)));
    }

    private static boolean allows(String policy, Rank preemptor, Rank victim) {
        boolean lower = victim.priority() < preemptor.priority();
        boolean newerEqual = victim.priority() == preemptor.priority() && victim.arrival() > preemptor.arrival();
        return switch (policy) {
            case "Any" -> true;
            case "LowerPriority" -> lower;
            case "LowerOrNewerEqualPriority" -> lower || newerEqual;
            default -> false;
        };
    }

    /**
     * The victim's queue must borrow quota that both jobs use. Without fair sharing, the job's side of the tree must also
     * stay within its nominal quota, unless borrowWithinCohort allows this victim.
     */
    private static boolean mayReclaimFrom(Load victim, Load job, Replay.Eviction eviction, Replay replay) {
        QuotaAuditor auditor = replay.quota;
        List<Load> before = Stream.concat(eviction.staying().stream(), eviction.evicted().stream())
                .toList();
        List<Load> after = Load.plus(eviction.staying(), job);
        List<String> victimsSide = auditor.pathToRoot(victim.queue());
        boolean isWithinQuota = auditor.pathToRoot(job.queue()).stream()
                .anyMatch(tenant -> !victimsSide.contains(tenant) && !auditor.borrows(tenant, job, after));
        boolean outranks = victim.priority() < job.priority()
                && victim.priority()
                        <= auditor.tenants.get(job.queue()).preemption().threshold();
        boolean borrowsWhatBothUse = job.usage().keySet().stream()
                .anyMatch(quota -> victim.usage(quota) > 0 && auditor.balance(victim.queue(), quota, before) < 0);
        return borrowsWhatBothUse && (replay.scenario.fairSharing() || isWithinQuota || outranks);
    }
}
