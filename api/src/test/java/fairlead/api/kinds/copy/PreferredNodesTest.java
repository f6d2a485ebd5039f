package fairlead.api.kinds.copy;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.Samples;
import fairlead.api.kinds.integrations.EveryKindTest;
import fairlead.api.nodes.PodSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PreferredNodesTest {
    private static final String PREFERRED =
            "/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution";
    private static final String TRAIN_JOB = "trainer.kubeflow.org/trainjob";

    static Stream<String> kindsThatHoldTheirTemplates() {
        return Samples.names().stream().filter(name -> !name.equals(TRAIN_JOB));
    }

    @ParameterizedTest
    @MethodSource("kindsThatHoldTheirTemplates")
    void eachPodSetPrefersItsOwnHostsAndMayStillRunAnywhere(String name) {
        var job = Samples.of(name);
        var copy = withPreferredNodes(job);

        assertThat(Samples.templates(copy))
                .isNotEmpty()
                .allSatisfy(set -> assertThat(set.pod().at(PREFERRED)).containsExactly(term(100, set.name())));
        assertThat(podSets(copy)).isEqualTo(podSets(EveryKindTest.copy(job)));
    }

    @Test
    void aTrainJobIsLeftAloneSinceItsTemplatesAreInItsRuntime() {
        var job = Samples.of(TRAIN_JOB);

        assertThat(withPreferredNodes(job)).isEqualTo(EveryKindTest.copy(job));
    }

    @Test
    void theHostThatIsFilledLastHasALowerWeight() {
        var job = Samples.of("batch/job");

        PreferredNodes.apply(job, Samples.templates(job), Map.of("main", List.of("a", "b", "c")));

        assertThat(job.at("/spec/template" + PREFERRED)).containsExactly(term(100, "a, b"), term(60, "c"));
    }

    @Test
    void aRequiredAffinityIsKept() {
        var required = yaml("nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]");
        var job = Samples.of("batch/job");
        job.withObject("/spec/template/spec/affinity/nodeAffinity")
                .set("requiredDuringSchedulingIgnoredDuringExecution", required);

        assertThat(withPreferredNodes(job).at("/spec/template/spec/affinity/nodeAffinity"))
                .hasSize(2)
                .contains(required);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}",
                "affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}",
                "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}",
                "topologySpreadConstraints: [{topologyKey: zone}]",
                "affinity: nonsense"
            })
    void aPodWithItsOwnPreferencesIsLeftAlone(String preference) {
        var job = Samples.of("batch/job");
        job.withObject("/spec/template/spec").setAll(yaml(preference));

        assertThat(withPreferredNodes(job)).isEqualTo(EveryKindTest.copy(job));
    }

    /** Plans each pod set on a host that has the pod set's name. */
    private static ObjectNode withPreferredNodes(ObjectNode job) {
        var copy = EveryKindTest.copy(job);
        var templates = Samples.templates(job);
        PreferredNodes.apply(
                copy,
                templates,
                templates.stream().collect(Collectors.toMap(PodSetTemplate::name, set -> List.of(set.name()))));
        return copy;
    }

    private static List<PodSet> podSets(ObjectNode job) {
        return Samples.templates(job).stream().map(PodSetTemplate::podSet).toList();
    }

    private static JsonNode term(int weight, String hosts) {
        return yaml(
                "{weight: %d, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}}"
                        .formatted(weight, hosts));
    }
}
