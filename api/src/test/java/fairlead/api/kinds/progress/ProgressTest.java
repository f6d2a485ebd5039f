package fairlead.api.kinds.progress;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.Samples;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.BuiltInKinds;
import fairlead.api.kinds.integrations.JobKinds;
import java.util.BitSet;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** What a Job has done, and what that leaves for its next attempt. */
class ProgressTest {
    private static final JobKind JOB = BuiltInKinds.JOB;
    private static final String SWEEP = "completionMode: Indexed, parallelism: 10, completions: 200";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,3-5,7          | 1,3-5,7      | 5
            4,0-2,3          | 0-4          | 5
            1-2              | 1,2          | 2
            x,5-3,-1,2-,8    | 8            | 1
            0-9999999999     | 0-2147483646 | 2147483647
            """)
    void indexesAreSpeltAsKubernetesSpellsThem(String text, String spelt, int size) {
        assertThat(CompletionIndexes.parse(text)).hasToString(spelt);
        assertThat(CompletionIndexes.parse(text).size()).isEqualTo(size);
    }

    @Test
    void rangesAddAndSubtractLikeSets() {
        var random = new Random(12);
        for (int round = 0; round < 500; round++) {
            var one = BitSet.valueOf(new long[] {random.nextLong()});
            var other = BitSet.valueOf(new long[] {random.nextLong()});
            var both = (BitSet) one.clone();
            both.or(other);
            var rest = (BitSet) one.clone();
            rest.andNot(other);

            assertThat(indexes(one).plus(indexes(other))).isEqualTo(indexes(both));
            assertThat(indexes(one).minus(indexes(other))).isEqualTo(indexes(rest));
            assertThat(indexes(one).size()).isEqualTo(one.cardinality());
        }
    }

    @Test
    void podsThatHaveEndedCountBeforeTheControllerHasAddedThemUp() {
        var status = yaml("{succeeded: 2, failed: 1, uncountedTerminatedPods: {succeeded: [a, b], failed: [c]}}");

        assertThat(JOB.progressIn(status)).isEqualTo(new Progress(4, 2, "", ""));
    }

    @Test
    void aJobThatWasScaledDownKeepsOnlyTheIndexesThatItStillHas() {
        var job = job(
                "completionMode: Indexed, parallelism: 5, completions: 5",
                "succeeded: 6, failed: 2, completedIndexes: '0,1,4-7', failedIndexes: '2,9'");

        assertThat(JOB.progress(job)).isEqualTo(new Progress(3, 2, "0,1,4", "2"));
        assertThat(JOB.podsLeft(job)).hasValue(1);
        assertThat(JOB.statusWith(job, new Progress(1, 0, "3,8", "")))
                .isEqualTo(yaml("{succeeded: 6, failed: 2, completedIndexes: '0,1,3,4', failedIndexes: '2'}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            completions: 10                          | succeeded: 7, failed: 5                    | 3
            completions: 10, completionMode: Indexed | completedIndexes: 0-6, failedIndexes: '8'  | 2
            completions: null                        | succeeded: 1                               | 0
            """)
    void aNewAttemptRunsOnlyThePodsThatAreLeft(String spec, String status, int pods) {
        assertThat(JOB.podsLeft(job("parallelism: 10, " + spec, status))).hasValue(pods);
    }

    @Test
    void aJobThatDividesItsWorkByItsSizeIsNotMadeSmaller() {
        var job = job("parallelism: 8, completions: 8", "succeeded: 3");
        job.withObject("/metadata/annotations").put(Names.EQUAL_COMPLETIONS_ANNOTATION, "true");

        assertThat(JOB.podsLeft(job)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            parallelism: 4, completions: 4 | ready: 3, failed: 1, failedIndexes: '2'       | true
            parallelism: 4, completions: 4 | ready: 2, failed: 1, failedIndexes: '2'       | false
            parallelism: 4, completions: 4 | ready: 3, failed: 1                           | false
            parallelism: 4                 | ready: 2, active: 2, succeeded: 1, failed: 1  | true
            parallelism: 4                 | ready: 1, active: 2, succeeded: 1, failed: 1  | false
            """)
    void readinessWaitsForNoPodThatWillNotRun(String spec, String status, boolean ready) {
        assertThat(JOB.isReady(job(spec, status))).isEqualTo(ready);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            succeeded: 83, failed: 2            | false | false
            succeeded: 83, failed: 2, ready: 9  | false | false
            succeeded: 83, failed: 2, ready: 10 | true  | false
            succeeded: 84, failed: 2, ready: 9  | true  | true
            succeeded: 83, failed: 3            | false | true
            """)
    void theWorkOfEarlierAttemptsSaysNothingAboutThisOne(String status, boolean ready, boolean worked) {
        var copy = job(SWEEP, status);
        Copies.awaitProgress(JOB, copy, new Progress(83, 2, "0-82", ""));

        assertThat(JOB.isReady(copy)).isEqualTo(ready);
        assertThat(JOB.hasProgress(copy)).isEqualTo(worked);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | startTime: t, conditions: [{type: Suspended, status: 'True'}]            | true
            true  | startTime: t, conditions: [{type: Suspended, status: 'True'}], active: 1 | false
            true  | startTime: t, conditions: [{type: FailureTarget, status: 'True'}]        | false
            false | startTime: t, conditions: [{type: Suspended, status: 'True'}]            | false
            false | succeeded: 83                                                            | true
            """)
    void aJobHasStoppedOnlyOnceItsControllerReportsThat(boolean suspended, String status, boolean stopped) {
        assertThat(JOB.hasStopped(job("suspend: " + suspended, status))).isEqualTo(stopped);
    }

    private static ObjectNode job(String spec, String status) {
        return yaml("{spec: {%s}, status: {%s}}".formatted(spec, status));
    }

    private static CompletionIndexes indexes(BitSet members) {
        return CompletionIndexes.parse(
                members.stream().mapToObj(Integer::toString).collect(Collectors.joining(",")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FailureTarget", "SuccessCriteriaMet"})
    void aJobWhoseEndIsDecidedHoldsQuotaAndRoomOnlyForThePodsThatRemain(String condition) {
        JobKind kind = JobKinds.BUILT_IN.named("batch/job").orElseThrow();
        var job = Samples.parse(
                "{spec: {parallelism: 8, completions: 8}, status: {terminating: 1, conditions: [{type: %s, status: 'True'}]}}"
                        .formatted(condition));

        assertThat(kind.reclaimablePods(job, Map.of("main", 8))).isEqualTo(Map.of("main", 7));
        assertThat(kind.podsNeeded(job, Map.of("main", 8))).isEqualTo(Map.of("main", 0));
    }
}
