package fairlead.manager.scheduler.properties;

import static fairlead.manager.scheduler.properties.Coverage.requireCases;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.workload.Placement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Whoever can read a job may not be allowed to know of the jobs in other namespaces. */
@StatisticsReport(onFailureOnly = true)
class PrivacyPropertiesTest {
    @Provide
    Arbitrary<Scenario> scenarios() {
        return Scenario.any();
    }

    /** Each try explains every waiting job after every event, which is slow, so there are few. */
    @Property(seed = "8", tries = 10)
    void nothingThatAJobIsToldNamesAnotherNamespace(@ForAll("scenarios") Scenario scenario) {
        Replay replay = new Replay(scenario);
        replay.namespaces = List.of("team-red", "team-blue", "team-green");
        replay.play(now -> {
            for (FakeJob job : now.jobs) {
                Optional<String> told = job.lastPlacement() instanceof Placement.Preempted evicted
                        ? Optional.of(evicted.why().message())
                        : now.whyWaits(job).map(Problem::message);
                String text = told + " " + now.explain(job);
                Statistics.label("concealed name").collect(text.contains("another namespace"));
                assertThat(now.jobs.stream()
                                .filter(other -> !other.key.namespace().equals(job.key.namespace()))
                                .flatMap(other -> Stream.of(other.key.namespace(), other.key.name())))
                        .as(text)
                        .noneMatch(text::contains);
            }
        });

        requireCases(50, "concealed name");
    }

    @Tag("slow")
    @Property(seed = "8", tries = 300)
    void noNameLeaksInALongerSearch(@ForAll("scenarios") Scenario scenario) {
        nothingThatAJobIsToldNamesAnotherNamespace(scenario);
    }
}
