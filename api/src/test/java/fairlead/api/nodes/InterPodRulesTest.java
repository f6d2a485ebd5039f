package fairlead.api.nodes;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterPodRulesTest {
    private static final String BY_HOST = "topologyKey: kubernetes.io/hostname, ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            labelSelector: {matchLabels: {app: train}}                                | ml  | {app: train}         | true
            labelSelector: {matchLabels: {app: train}}                                | ml  | {app: serve}         | false
            labelSelector: {matchLabels: {app: train}}                                | web | {app: train}         | false
            labelSelector: {matchExpressions: [{key: app, operator: Exists}]}         | ml  | {app: serve}         | true
            labelSelector: {}                                                         | ml  | {}                   | true
            labelSelector: null                                                       | ml  | {app: train}         | false
            labelSelector: {}, namespaces: [web]                                      | web | {}                   | true
            labelSelector: {}, namespaces: [web]                                      | ml  | {}                   | false
            labelSelector: {}, namespaceSelector: {}                                  | web | {}                   | true
            labelSelector: {}, namespaces: [a], namespaceSelector: {matchLabels: {b: c}} | web | {}                | true
            labelSelector: {}, matchLabelKeys: [run]                                  | ml  | {run: one}           | true
            labelSelector: {}, matchLabelKeys: [run]                                  | ml  | {run: two}           | false
            labelSelector: {}, matchLabelKeys: [unset]                                | ml  | {run: two}           | true
            labelSelector: {}, mismatchLabelKeys: [run]                               | ml  | {run: one}           | false
            labelSelector: {}, mismatchLabelKeys: [run]                               | ml  | {run: two}           | true
            """)
    void aTermKeepsThePodsThatItSelectsApartWhicheverCameFirst(
            String term, String namespace, String labels, boolean conflict) {
        var withTerm = requiring(BY_HOST + term);
        var other = InterPodRules.parse(namespace, yaml("metadata: {labels: %s}".formatted(labels)));

        assertThat(withTerm.conflictsWith(other)).isEqualTo(conflict);
        assertThat(other.conflictsWith(withTerm)).isEqualTo(conflict);
    }

    @Test
    void aPodThatSelectsItsOwnLabelsConflictsWithItsPeers() {
        var pod = requiring(BY_HOST + "labelSelector: {matchLabels: {app: train}}");

        assertThat(pod.conflictsWith(pod)).isTrue();
    }

    @Test
    void onlyRequiredTermsByHostKeepPodsOffOneNode() {
        var preferring = InterPodRules.parse("ml", yaml("""
                spec:
                  affinity:
                    podAntiAffinity:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        - {weight: 1, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {}}}
                """));

        assertThat(preferring.aversions()).isEmpty();
        var byZone = requiring("topologyKey: topology.kubernetes.io/zone, labelSelector: {}");
        assertThat(byZone.aversions()).hasSize(1);
        assertThat(byZone.conflictsWith(byZone)).isFalse();
    }

    @Test
    void anUntrackedPodConflictsWithNoPod() {
        var avoidsAll = requiring(BY_HOST + "labelSelector: {}, namespaceSelector: {}");

        assertThat(InterPodRules.NONE.conflictsWith(avoidsAll)).isFalse();
        assertThat(avoidsAll.conflictsWith(InterPodRules.NONE)).isFalse();
    }

    @Test
    void itSurvivesTheWire() {
        var pod = requiring(
                BY_HOST + "labelSelector: {matchExpressions: [{key: app, operator: Exists}]}, namespaceSelector: {}");
        var node = NodeInfo.empty("n1", Map.of(), List.of(), Resources.NONE).with(Resources.NONE, List.of(pod));
        var delta = new Message.Delta(List.of(node), List.of(), List.of());

        assertThat(Wire.decode(Wire.encode(delta))).isEqualTo(delta);
    }

    private static InterPodRules requiring(String term) {
        return InterPodRules.parse("ml", yaml("""
                metadata: {labels: {app: train, run: one}}
                spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}}
                """.formatted(term)));
    }
}
