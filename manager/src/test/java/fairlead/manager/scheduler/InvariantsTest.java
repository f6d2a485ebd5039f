package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.manager.scheduler.Auditor.Load;
import fairlead.manager.scheduler.Simulation.State;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.Rank;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** What holds for any tree of queues, any fleet and any order of events. */
@StatisticsReport(onFailureOnly = true)
class InvariantsTest {
    @Provide
    Arbitrary<Scenario> scenarios() {
        return Scenario.any();
    }

    @Property(seed = "1")
    void usageNeverPassesALimit(@ForAll("scenarios") Scenario scenario) {
        new Replay(scenario)
                .play(now -> assertThat(now.auditor.breaches(now.loads(State.DISPATCHED, State.LEAVING)))
                        .isEmpty());
    }

    @Property(seed = "2")
    void everyDispatchedPodFindsANodeOfItsFlavorAndNoNodeIsOverbooked(@ForAll("scenarios") Scenario scenario) {
        new Replay(scenario).play(now -> {
            List<Load> loads = now.loads(State.DISPATCHED, State.LEAVING);
            for (Load load : loads) {
                assertThat(load.nodes())
                        .as("the nodes of %s", load)
                        .hasSize(load.job().pods());
                for (List<String> node : load.nodes()) {
                    assertThat(now.auditor.machines.get(node).flavor()).isEqualTo(load.flavor());
                    assertThat(Scenario.RESOURCES).allMatch(resource -> now.auditor.free(node, resource, loads) >= 0);
                }
            }
        });
    }

    @Property(seed = "3", tries = 500)
    void noVictimIsNeedless(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario);
        replay.onEviction = eviction -> {
            if (eviction.alone()) {
                Statistics.collect(eviction.victims().size() > 1);
                assertThat(replay.options(eviction.preemptor()))
                        .as("%s", eviction)
                        .anyMatch(job -> replay.auditor.fits(job, eviction.staying())
                                && eviction.evicted().stream()
                                        .allMatch(victim -> isNeeded(victim, job, eviction, scenario)));
            }
        };
        replay.play(now -> {});
        Statistics.coverage(cases -> cases.check(true).count(several -> several >= 5));
    }

    @Property(seed = "4")
    void everyVictimIsAllowedByThePreemptorsPolicy(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario);
        replay.onEviction = eviction -> {
            for (SimulatedJob victim : eviction.victims()) {
                String ours = eviction.preemptor().ask.queue();
                boolean own = victim.ask.queue().equals(ours);
                Statistics.collect(own);
                Scenario.Evicts policy = replay.auditor.tenants.get(ours).evicts();
                assertThat(allows(own ? policy.within() : policy.reclaim(), eviction.preemptor().rank, victim.rank))
                        .as("%s", eviction)
                        .isTrue();
                assertThat(replay.auditor.lineage(ours))
                        .containsAnyElementsOf(replay.auditor.lineage(victim.ask.queue()));
                if (!own && eviction.alone()) {
                    assertThat(replay.options(eviction.preemptor()))
                            .as("%s", eviction)
                            .anyMatch(job -> mayTakeFrom(victim, job, eviction, scenario));
                }
            }
        };
        replay.play(now -> {});
        Statistics.coverage(cases -> cases.check(false).count(inOtherQueues -> inOtherQueues >= 10));
    }

    @Property(seed = "5")
    void everyWaitingJobHasAReasonAndNoneThatFitsIsLeftWaiting(@ForAll("scenarios") Scenario scenario) {
        new Replay(scenario).play(now -> {
            List<Load> loads = now.loads(State.DISPATCHED, State.LEAVING);
            for (SimulatedJob job : now.jobsThatAre(State.WAITING)) {
                assertThat(job.answer).as("the answer for %s", job).isInstanceOf(Placement.Wait.class);
                boolean isBehindAnother =
                        now.auditor.tenants.get(job.ask.queue()).strict()
                                && now.jobsThatAre(State.WAITING).stream()
                                        .anyMatch(other -> other.ask.queue().equals(job.ask.queue())
                                                && other.rank.compareTo(job.rank) < 0);
                if (!isBehindAnother && now.earmarked().stream().allMatch(job::equals)) {
                    assertThat(now.options(job)).as("%s", job.answer).noneMatch(load -> now.auditor.fits(load, loads));
                }
            }
        });
    }

    @Property(seed = "6")
    void theSameInputGivesTheSameDecisions(@ForAll("scenarios") Scenario scenario) {
        assertThat(new Replay(scenario).play(now -> {}).log).isEqualTo(new Replay(scenario).play(now -> {}).log);
    }

    /** The simulation fails if its rounds, or its waves of preemption, do not end. */
    @Property(seed = "7", tries = 500)
    void leftAloneTheSchedulerComesToRestWithNothingKeptForAPreemptor(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario).play(now -> {});

        replay.letVictimsLeave();

        assertThat(replay.jobsThatAre(State.WAITING))
                .extracting(SimulatedJob::outcome)
                .doesNotContain("WaitingForPreemptedWorkloads");
    }

    @Property(seed = "8", tries = 300)
    void nothingThatAJobIsToldNamesAnotherNamespace(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario);
        replay.namespaces = List.of("team-red", "team-blue", "team-green");
        replay.play(now -> {
            for (SimulatedJob job : now.jobs) {
                Optional<String> told = job.answer instanceof Placement.Preempted evicted
                        ? Optional.of(evicted.why().message())
                        : now.scheduler().whyWaits(job.key).map(Problem::message);
                String text = told + " " + now.scheduler().appraise(job.key);
                Statistics.collect(text.contains("another namespace"));
                assertThat(now.jobs.stream()
                                .filter(other -> !other.key.namespace().equals(job.key.namespace()))
                                .flatMap(other -> Stream.of(other.key.namespace(), other.key.name())))
                        .as(text)
                        .noneMatch(text::contains);
            }
        });

        Statistics.coverage(cases -> cases.check(true).count(concealed -> concealed >= 50));
    }

    /** Without fair sharing, a queue's own may also have to go so that it stops borrowing, and so may reclaim. */
    private static boolean isNeeded(Load victim, Load job, Replay.Eviction eviction, Scenario scenario) {
        List<Load> spared = Auditor.with(eviction.staying(), victim);
        return !eviction.auditor().fits(job, spared)
                || (!scenario.fair()
                        && victim.queue().equals(job.queue())
                        && eviction.evicted().stream()
                                .anyMatch(other -> !other.queue().equals(job.queue()))
                        && eviction.auditor().borrows(job.queue(), job, Auditor.with(spared, job)));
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

    /** The victim's queue must borrow. Without fair sharing, the job's side must not, or must outrank the victim. */
    private static boolean mayTakeFrom(SimulatedJob victim, Load job, Replay.Eviction eviction, Scenario scenario) {
        Auditor auditor = eviction.auditor();
        List<Load> before = Stream.concat(eviction.staying().stream(), eviction.evicted().stream())
                .toList();
        List<Load> after = Auditor.with(eviction.staying(), job);
        List<String> theirs = auditor.lineage(victim.ask.queue());
        boolean isWithinQuota = auditor.lineage(job.queue()).stream()
                .anyMatch(tenant -> !theirs.contains(tenant) && !auditor.borrows(tenant, job, after));
        int priority = victim.ask.priority();
        boolean outranks = priority < job.job().priority()
                && priority <= auditor.tenants.get(job.queue()).evicts().threshold();
        Load evicted = eviction.evicted().get(eviction.victims().indexOf(victim));
        boolean borrowsWhatBothUse = evicted.flavor().equals(job.flavor())
                && Scenario.RESOURCES.stream()
                        .anyMatch(resource -> job.each(resource) > 0
                                && evicted.each(resource) > 0
                                && auditor.balance(evicted.queue(), job.flavor(), resource, before) < 0);
        return borrowsWhatBothUse && (scenario.fair() || isWithinQuota || outranks);
    }
}
