package fairlead.api.kinds.integrations;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.api.InvalidInputException;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.nodes.PodSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BatchJobTest {
    private final JobKind kind = BuiltInKinds.JOB;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                  | 1
            {parallelism: 4}                    | 4
            {parallelism: 4, completions: null} | 4
            {parallelism: 4, completions: 10}   | 4
            {parallelism: 4, completions: 2}    | 2
            {completions: 10}                   | 1
            {parallelism: 0}                    | 0
            """)
    void hasOnePodSetOfAsManyPodsAsRunAtOnce(String spec, int count) {
        var job = yaml("spec: " + spec);
        job.withObject("/spec").set("template", yaml("spec: {containers: [{name: main}]}"));

        assertThat(podSets(job)).extracting(PodSet::name, PodSet::count).containsExactly(tuple("main", count));
    }

    @Test
    void thePodSetHasTheTemplatesRequests() {
        var job = yaml("spec: {template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}}");

        assertThat(podSets(job).get(0).shape().requests().amounts()).containsExactly(entry("nvidia.com/gpu", 8L));
    }

    @Test
    void refusesANegativeCount() {
        assertThatThrownBy(() -> podSets(yaml("spec: {parallelism: -1}")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessage("spec.parallelism is not a count. Use a whole number from 0 to 2147483647.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {parallelism: 4, completions: 10} | {failed: 3}                                               | 4
            {parallelism: 4, completions: 10} | {succeeded: 8}                                            | 2
            {parallelism: 4, completions: 10} | {succeeded: 8, uncountedTerminatedPods: {succeeded: [a]}} | 1
            {parallelism: 4, completions: 10} | {succeeded: 11}                                           | 0
            {parallelism: 4, completions: 10} | {succeeded: 6, failedIndexes: '1,7'}                      | 2
            {parallelism: 4}                  | {}                                                        | 4
            {parallelism: 4}                  | {succeeded: 1}                                            | 0
            """)
    void needsFewerPodsAsItNearsItsEnd(String spec, String status, int pods) {
        assertThat(kind.podsNeeded(yaml("{spec: %s, status: %s}".formatted(spec, status)), Map.of()))
                .containsExactly(entry("main", pods));
    }

    @ParameterizedTest
    @CsvSource({"Complete, true", "Failed, false"})
    void endsWithItsFinalCondition(String type, boolean succeeded) {
        var job = yaml("status: {conditions: [{type: %s, status: 'True', message: why}]}".formatted(type));

        assertThat(kind.outcome(job)).contains(new JobKind.Outcome(succeeded, "why"));
    }

    @ParameterizedTest
    @CsvSource({
        "SuccessCriteriaMet, True",
        "FailureTarget, True",
        "Suspended, True",
        "Complete, False",
        "Failed, Unknown"
    })
    void endsWithNoOtherCondition(String type, String status) {
        assertThat(kind.outcome(yaml("status: {conditions: [{type: %s, status: '%s'}]}".formatted(type, status))))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"{active: 2}, false", "{succeeded: 1}, true", "{failed: 1}, true"})
    void hasProgressOnceAPodHasEnded(String status, boolean progress) {
        assertThat(kind.hasProgress(yaml("status: " + status))).isEqualTo(progress);
    }

    private List<PodSet> podSets(JsonNode object) {
        return kind.templates(object, ReferencedObjects.NONE).stream()
                .map(PodSetTemplate::podSet)
                .toList();
    }
}
