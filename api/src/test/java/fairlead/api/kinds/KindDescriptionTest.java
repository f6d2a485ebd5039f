package fairlead.api.kinds;

import static fairlead.api.Manifests.yaml;
import static fairlead.api.kinds.Samples.podSets;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class KindDescriptionTest {
    private final ObjectNode document = yaml("""
            apiVersion: example.com/v1
            kind: Training
            plural: trainings
            podSets: [{name: main, template: /spec/pod, count: [{path: /spec/size, orElse: 3, minus: 1}]}]
            """);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apiVersion: v1                                          | apiVersion must be a group and a version
            plural: null                                            | plural is missing
            plural: Trainings                                       | must be spelled as in the CRD
            suspend: spec.suspend                                   | suspend is "spec.suspend". Use a JSON pointer
            suspnd: /spec/suspend                                   | suspnd is not a known key. Use one of: activeDeadline, apiVersion,
            podSets: [{name: a, template: /a, replicas: /b}]        | podSets[0].replicas is not a known key
            podSets: [{template: /a}]                               | In podSets[0], name is missing
            podSets: [{name: a}]                                    | In podSets[0], template is missing
            podSets: [{name: a, template: /a, count: [{minus: 1}]}] | In podSets[0].count[0], path is missing
            podSets: many                                           | In podSets, the value is of the wrong type
            ready: [{condition: Up, path: /status/up}]              | In ready[0], a test needs either a condition or a path
            failed: [{}]                                            | In failed[0], a test needs either
            refuse: [{when: [{path: /spec/a}]}]                     | In refuse[0], message is missing
            podSets: []                                             | podSets is missing
            name: batch/job                                         | batch/job is described already
            {apiVersion: ray.io/v2, plural: rayjobs}                | is described already
            """)
    void aMistakeIsNamed(String edit, String message) {
        document.setAll(yaml(edit));

        assertThatThrownBy(() -> JobKinds.BUILT_IN.with(KindDescription.read(document)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"null, main=2", "5, main=4", "0, main=0"})
    void aFactorHasADefaultAndNeverFallsBelowZero(String size, String expected) {
        var job = Samples.parse("spec: {pod: POD, size: " + size + "}");

        assertThat(podSets(new JobKind(KindDescription.read(document)).templates(job, ReferencedObjects.NONE)))
                .isEqualTo(expected);
    }

    @Test
    void onlyUsersKindsNeedSending() {
        var description = KindDescription.read(document);

        assertThat(JobKinds.BUILT_IN.with(description).custom()).containsExactly(description);
    }

    @Test
    void everyDescriptionReachesAnAgentUnchanged() {
        var message = new Message.Kinds(JobKinds.BUILT_IN.with(KindDescription.read(document)).all().stream()
                .map(JobKind::description)
                .toList());

        assertThat(Wire.decode(Wire.encode(message))).isEqualTo(message);
    }
}
