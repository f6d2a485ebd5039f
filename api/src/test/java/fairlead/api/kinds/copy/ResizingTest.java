package fairlead.api.kinds.copy;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.Samples;
import fairlead.api.kinds.integrations.BuiltInKinds;
import fairlead.api.kinds.integrations.EveryKindTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Jobs that start with fewer pods than they ask for, or end with fewer than they started with. */
class ResizingTest {
    private static final JobKind JOB = BuiltInKinds.JOB;

    @ParameterizedTest
    @CsvSource({"'parallelism: 8', 3, 3", "'parallelism: 8', 8, 0", "'parallelism: 8, completions: 3', 3, 0"})
    void aMinimumCountsOnlyBelowThePodsThatRunAtOnce(String spec, String written, int minimum) {
        assertThat(JOB.minCount(annotated(spec, Names.MIN_PARALLELISM_ANNOTATION, written))
                        .orElse(0))
                .isEqualTo(minimum);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "two", "2147483648"})
    void aMinimumThatIsNoCountIsQuoted(String written) {
        assertThatThrownBy(() -> JOB.minCount(annotated("parallelism: 8", Names.MIN_PARALLELISM_ANNOTATION, written)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(Names.MIN_PARALLELISM_ANNOTATION + " is \"" + written + "\"");
    }

    @ParameterizedTest
    @CsvSource({"false, 8", "true, 3"})
    void aJobThatIsResizedOnTheHubIsRestoredWhole(String equal, int completions) {
        var job = annotated("parallelism: 8, completions: 8", Names.EQUAL_COMPLETIONS_ANNOTATION, equal);

        var resized = resizedTo(3, job);

        assertThat(resized.at("/spec/parallelism").asInt()).isEqualTo(3);
        assertThat(resized.at("/spec/completions").asInt()).isEqualTo(completions);
        assertThat(resized.at("/spec/template/spec/nodeSelector/pool").asString())
                .isEqualTo("main");
        assertThat(PodSetInjection.restore(JOB, resized)).isEqualTo(job);
        assertThat(job.at("/spec/parallelism").asInt()).isEqualTo(8);
    }

    @Test
    void aSizeThatItsAuthorHasSetSinceIsKept() {
        var resized = resizedTo(3, Samples.job("batch/job", "parallelism: 8, template: POD"));
        resized.withObject("/spec").put("parallelism", 5);

        assertThat(PodSetInjection.restore(JOB, resized).at("/spec/parallelism").asInt())
                .isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            completions: 10,   '{succeeded: 6, failed: 3}',                                0
            completions: 10,   '{succeeded: 7}',                                           1
            completions: 10,   '{succeeded: 7, uncountedTerminatedPods: {succeeded: [a]}}', 2
            completions: 10,   '{succeeded: 11}',                                          4
            completions: null, '{failed: 2}',                                              0
            completions: null, '{succeeded: 1, active: 3}',                                1
            completions: null, '{succeeded: 1, failed: 1, active: 1, terminating: 1}',     2
            completions: 4,    '{failed: 1, failedIndexes: "2"}',                          1
            completions: 4,    '{failedIndexes: "2", active: 3, terminating: 1}',          0
            completions: 10,   '{succeeded: 5, failed: 9, failedIndexes: "5-7"}',          2
            """)
    void aJobOfFourPodsGivesBackThoseThatItsRemainingWorkDoesNotNeed(String spec, String status, int pods) {
        var job = Samples.job("batch/job", "parallelism: 4, " + spec).set("status", yaml(status));

        assertThat(JOB.reclaimablePods(job, Map.of("main", 4))).isEqualTo(pods == 0 ? Map.of() : Map.of("main", pods));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            '{}',                                                    1,  3
            '{maxRestarts: 0}',                                      2,  6
            '{}',                                                    -1, 0
            '{maxRestarts: 2}',                                      1,  0
            '{rules: [{action: RestartJobSetAndIgnoreMaxRestarts}]}', 1,  0
            """)
    void aJobSetGivesBackThePodsOfJobsThatHaveSucceededUnlessItMayRunThemAgain(String policy, int succeeded, int pods) {
        var jobSet = Samples.of("jobset.x-k8s.io/jobset");
        jobSet.withObject("/spec").set("failurePolicy", yaml(policy));
        jobSet.set(
                "status",
                yaml("replicatedJobsStatus: [{name: driver, ready: 1}, {name: workers, succeeded: %d}]"
                        .formatted(succeeded)));

        assertThat(BuiltInKinds.JOB_SET.reclaimablePods(jobSet, Map.of("driver", 1, "workers", 6)))
                .isEqualTo(pods == 0 ? Map.of() : Map.of("workers", pods));
    }

    private static ObjectNode resizedTo(int count, ObjectNode job) {
        return PodSetInjection.applyResized(JOB, job, Samples.templates(job), EveryKindTest.flavors(job), count);
    }

    private static ObjectNode annotated(String spec, String key, String value) {
        var job = Samples.job("batch/job", spec + ", template: POD");
        job.withObject("/metadata/annotations").put(key, value);
        return job;
    }
}
