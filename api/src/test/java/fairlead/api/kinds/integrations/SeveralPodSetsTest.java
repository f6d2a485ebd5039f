package fairlead.api.kinds.integrations;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.nodes.PodSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class SeveralPodSetsTest {
    private final JobKind kind = new JobKind(KindDescription.read(yaml("""
            apiVersion: example.com/v1
            kind: Ensemble
            plural: ensembles
            suspend: /spec/runPolicy/suspend
            managedBy: /spec/runPolicy/managedBy
            hubOnly: [/spec/runPolicy/ttl]
            podSets: [{each: /spec/roles, nameFrom: /name, template: /pod, count: [{path: /replicas}]}]
            """)));
    private final JobKinds kinds = new JobKinds(List.of(BuiltInKinds.JOB, kind));
    private final ObjectNode job = yaml("""
            apiVersion: example.com/v1
            kind: Ensemble
            metadata: {name: train, namespace: ml}
            spec:
              runPolicy: {suspend: true, managedBy: kueue.x-k8s.io/multikueue, ttl: 0, retries: 3}
              roles:
                - name: leader
                  pod: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}
                - name: workers
                  replicas: 4
                  pod: {spec: {containers: [{resources: {requests: {cpu: 8}}}]}}
            """);

    @Test
    void theRegistryFindsAKindByNameTypeOrObject() {
        assertThat(kinds.names()).containsExactly("batch/job", "example.com/ensemble");
        assertThat(kinds.named("example.com/ensemble")).contains(kind);
        assertThat(kinds.of(kind.type())).contains(kind);
        assertThat(kinds.ofObject(job)).contains(kind);
    }

    @Test
    void aJobOfAnotherGroupIsNotABatchJob() {
        assertThat(kinds.ofObject(yaml("{apiVersion: batch.volcano.sh/v1alpha1, kind: Job}")))
                .isEmpty();
    }

    @Test
    void eachPodSetHasItsOwnCountAndRequests() {
        assertThat(podSets(job))
                .extracting(
                        PodSet::name,
                        PodSet::count,
                        podSet -> podSet.shape().requests().get("cpu"))
                .containsExactly(tuple("leader", 1, 1000L), tuple("workers", 4, 8000L));
    }

    @Test
    void suspendAndManagedByAreReadAndRemovedWhereTheKindKeepsThem() {
        assertThat(kind.isSuspended(job)).isTrue();
        assertThat(kind.managedBy(job)).isEqualTo("kueue.x-k8s.io/multikueue");
        assertThat(Copies.prepare(kind, job, kind.templates(job, ReferencedObjects.NONE), Map.of())
                        .at("/spec/runPolicy"))
                .isEqualTo(yaml("{retries: 3}"));
    }

    @Test
    void eachPodSetGetsItsOwnFlavor() {
        var copy = Copies.prepare(
                kind,
                job,
                kind.templates(job, ReferencedObjects.NONE),
                Map.of(
                        "leader", new PodSetInfo(Map.of(), Map.of(), Map.of("pool", "cpu"), List.of()),
                        "workers", new PodSetInfo(Map.of(), Map.of(), Map.of("pool", "gpu"), List.of())));

        assertThat(podSets(copy))
                .extracting(podSet -> podSet.shape().nodeSelector())
                .containsExactly(Map.of("pool", "cpu"), Map.of("pool", "gpu"));
    }

    @Test
    void everyPodIsLabelledWithTheAttemptAndItsPodSet() {
        var attempt = new Attempt("workload-uid", 1);

        var copy = Copies.withAttemptLabels(
                kind,
                Copies.prepare(kind, job, kind.templates(job, ReferencedObjects.NONE), Map.of()),
                "hub-1",
                attempt);

        assertThat(copy.at("/spec/roles").valueStream().map(role -> Json.strings(role.at("/pod/metadata/labels"))))
                .allSatisfy(labels -> assertThat(Attempt.of(labels, "hub-1")).contains(attempt))
                .extracting(labels -> labels.get("fairlead.dev/pod-set"))
                .containsExactly("leader", "workers");
    }

    private List<PodSet> podSets(JsonNode object) {
        return kind.templates(object, ReferencedObjects.NONE).stream()
                .map(PodSetTemplate::podSet)
                .toList();
    }
}
