package fairlead.api.nodes;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodShapeTest {
    private static final NodeInfo NODE = node("[]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                     | true
            {nodeSelector: {arch: arm64}}          | true
            {nodeSelector: {arch: amd64}}          | false
            {nodeSelector: {arch: arm64, zone: a}} | false
            {nodeSelector: {zone: ""}}             | false
            {nodeName: n1}                         | true
            {nodeName: n2}                         | false
            """)
    void everySelectedLabelAndTheNodeNameMustMatch(String podSpec, boolean runs) {
        assertThat(PodShape.parse(yaml(podSpec)).mayRunOn(NODE)).isEqualTo(runs);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            arch  | In           | [amd64, arm64] | true
            arch  | In           | [amd64]        | false
            zone  | In           | [a]            | false
            arch  | NotIn        | [amd64]        | true
            arch  | NotIn        | [amd64, arm64] | false
            zone  | NotIn        | [a]            | true
            arch  | Exists       | []             | true
            zone  | Exists       | []             | false
            zone  | DoesNotExist | []             | true
            arch  | DoesNotExist | []             | false
            cores | Gt           | ["9"]          | true
            cores | Gt           | ["16"]         | false
            cores | Lt           | ["100"]        | true
            cores | Lt           | ["16"]         | false
            zone  | Lt           | ["1"]          | false
            arch  | Gt           | ["1"]          | false
            cores | Lt           | [many]         | false
            cores | Gt           | ["1", "2"]     | false
            arch  | Resembles    | [arm64]        | false
            """)
    void affinityOperatorsMeanWhatTheyDoInKubernetes(String key, String operator, String values, boolean runs) {
        var pod = requiring(
                "[{matchExpressions: [{key: %s, operator: %s, values: %s}]}]".formatted(key, operator, values));

        assertThat(pod.mayRunOn(NODE)).isEqualTo(runs);
    }

    @Test
    void oneTermIsEnoughButAllOfItMustHold() {
        String holds = "{key: arch, operator: Exists}";
        String fails = "{key: zone, operator: Exists}";

        assertThat(requiring("[{matchExpressions: [%s]}, {matchExpressions: [%s]}]".formatted(fails, holds))
                        .mayRunOn(NODE))
                .isTrue();
        assertThat(requiring("[{matchExpressions: [%s, %s]}]".formatted(holds, fails))
                        .mayRunOn(NODE))
                .isFalse();
    }

    @Test
    void labelsAreRuledOutOnlyIfEveryTermContradictsThem() {
        String arm = "{matchExpressions: [{key: arch, operator: In, values: [arm64]}]}";
        String zoned = "{matchExpressions: [{key: zone, operator: Exists}]}";
        var amd = Map.of("arch", "amd64");

        assertThat(requiring("[%s]".formatted(arm)).affinityRulesOut(amd)).isTrue();
        assertThat(requiring("[%s, %s]".formatted(arm, zoned)).affinityRulesOut(amd))
                .isFalse();
    }

    @Test
    void anEmptyTermMatchesNoNode() {
        assertThat(requiring("[{}]").mayRunOn(NODE)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"In, n1, true", "In, n2, false", "NotIn, n1, false"})
    void fieldsMatchTheNodesName(String operator, String name, boolean runs) {
        var pod = requiring(
                "[{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}]".formatted(operator, name));

        assertThat(pod.mayRunOn(NODE)).isEqualTo(runs);
    }

    @Test
    void selectorAndAffinityMustBothHold() {
        var pod = requiring("[{matchExpressions: [{key: arch, operator: Exists}]}]")
                .with(Map.of("zone", "a"), List.of());

        assertThat(pod.mayRunOn(NODE)).isFalse();
    }

    @Test
    void aPreferenceKeepsThePodOffNoNode() {
        var pod = PodShape.parse(yaml("""
                affinity:
                  nodeAffinity:
                    preferredDuringSchedulingIgnoredDuringExecution:
                      - {weight: 1, preference: {matchExpressions: [{key: zone, operator: Exists}]}}
                """));

        assertThat(pod.mayRunOn(NODE)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NoSchedule       | []                                                           | false
            NoExecute        | []                                                           | false
            PreferNoSchedule | []                                                           | true
            NoSchedule       | [{key: gpu, value: a100}]                                    | true
            NoSchedule       | [{key: gpu, operator: Equal, value: a100, effect: NoSchedule}] | true
            NoSchedule       | [{key: gpu, operator: Equal, value: h100}]                   | false
            NoSchedule       | [{key: gpu}]                                                 | false
            NoSchedule       | [{key: gpu, operator: Exists}]                               | true
            NoSchedule       | [{key: spot, operator: Exists}]                              | false
            NoExecute        | [{key: gpu, operator: Exists, effect: NoSchedule}]           | false
            NoExecute        | [{operator: Exists}]                                         | true
            """)
    void aTaintNeedsATolerationOfItsKeyValueAndEffect(String effect, String tolerations, boolean runs) {
        var node = node("[{key: gpu, value: a100, effect: %s}]".formatted(effect));

        assertThat(PodShape.parse(yaml("tolerations: " + tolerations)).mayRunOn(node))
                .isEqualTo(runs);
    }

    @Test
    void namesTheTaintThatIsNotTolerated() {
        var node = node("[{key: gpu, effect: NoSchedule}, {key: spot, effect: NoSchedule}]");
        var pod = PodShape.parse(yaml("tolerations: [{key: gpu, operator: Exists}]"));

        assertThat(pod.untoleratedTaint(node.taints())).contains(new NodeTaint("spot", "", "NoSchedule"));
    }

    @Test
    void aPodThatAsksForNothingStillTakesAPodSlot() {
        assertThat(PodShape.parse(yaml("{}")).footprint().amounts()).containsExactly(entry("pods", 1L));
    }

    private static PodShape requiring(String terms) {
        return PodShape.parse(yaml(
                "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: %s}}}"
                        .formatted(terms)));
    }

    private static NodeInfo node(String taints) {
        return NodeInfo.parse(yaml("""
                metadata: {name: n1, labels: {arch: arm64, cores: "16"}}
                spec: {taints: %s}
                status: {allocatable: {pods: 110}, conditions: [{type: Ready, status: "True"}]}
                """.formatted(taints)));
    }
}
