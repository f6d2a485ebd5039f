package fairlead.api.nodes;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodSetTopologyRequestTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            required      | example.com/rack | REQUIRED      | example.com/rack
            preferred     | block            | PREFERRED     | block
            unconstrained | true             | UNCONSTRAINED | ''
            unconstrained | 1                | UNCONSTRAINED | ''
            unconstrained | False            | NONE          | ''
            """)
    void readsKueuesAnnotations(String annotation, String value, PodSetTopologyRequest.Mode mode, String level) {
        assertThat(request(Map.of(annotation, value))).isEqualTo(new PodSetTopologyRequest(mode, level));
    }

    @Test
    void aTemplateWithoutAnnotationsHasNoRequest() {
        assertThat(request(Map.of())).isEqualTo(PodSetTopologyRequest.NONE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " rack", "rack,block", "example.com/a-level-whose-name-is-longer-than-a-workload-can-hold"})
    void refusesALevelThatIsNoShortLabelKey(String level) {
        assertThatThrownBy(() -> request(Map.of("required", level)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("names no level");
    }

    @Test
    void refusesAnUnconstrainedThatIsNoBoolean() {
        assertThatThrownBy(() -> request(Map.of("unconstrained", "yes")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("podset-unconstrained-topology is \"yes\"");
    }

    @ParameterizedTest
    @CsvSource({"preferred, block", "unconstrained, true"})
    void refusesTwoAtOnce(String other, String value) {
        assertThatThrownBy(() -> request(Map.of("required", "rack", other, value)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("exclude each other");
    }

    private static PodSetTopologyRequest request(Map<String, String> annotations) {
        var template = yaml("spec: {containers: [{name: main}]}");
        annotations.forEach((mode, value) -> template.withObject("/metadata/annotations")
                .put("kueue.x-k8s.io/podset-%s-topology".formatted(mode), value));
        return PodSet.parse("main", 2, template).topologyRequest();
    }
}
