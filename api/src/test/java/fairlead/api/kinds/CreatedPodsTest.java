package fairlead.api.kinds;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.FrozenMap;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.nodes.InterPodRules;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class CreatedPodsTest {
    @Test
    void aJobWithoutAntiAffinityIsNotTracked() {
        assertThat(antiAffinity(Samples.of("batch/job"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            batch/job,                         app
            jobset.x-k8s.io/jobset,            jobset.sigs.k8s.io/jobset-name
            kubeflow.org/pytorchjob,           training.kubeflow.org/job-name
            kubeflow.org/mpijob,               training.kubeflow.org/job-name
            batch.volcano.sh/job,              volcano.sh/job-name
            ray.io/raycluster,                 ray.io/cluster
            workload.codeflare.dev/appwrapper, workload.codeflare.dev/appwrapper
            """)
    void podsThatAvoidTheirJobsLabelAllConflict(String kind, String label) {
        var antiAffinity = antiAffinity(avoiding(kind, "matchLabels: {%s: train}".formatted(label)))
                .values();

        assertThat(antiAffinity)
                .isNotEmpty()
                .allMatch(one -> antiAffinity.stream().allMatch(one::conflictsWith));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            jobset.x-k8s.io/jobset,  jobset.sigs.k8s.io/replicatedjob-name, workers, driver
            kubeflow.org/pytorchjob, training.kubeflow.org/replica-type,    worker,  master
            batch.volcano.sh/job,    volcano.sh/task-spec,                  worker,  ps
            ray.io/raycluster,       ray.io/group,                          gpu,     head
            """)
    void podsThatAvoidTheirOwnPodSetMayShareANodeWithAnotherPodSet(
            String kind, String label, String podSet, String other) {
        var antiAffinity = antiAffinity(avoiding(kind, "matchLabels: {app: train}", label));

        assertThat(antiAffinity.get(podSet).conflictsWith(antiAffinity.get(podSet)))
                .isTrue();
        assertThat(antiAffinity.get(podSet).conflictsWith(antiAffinity.get(other)))
                .isFalse();
    }

    @Test
    void podsThatAvoidAnotherKindsPodsDoNotAvoidEachOther() {
        var pod = antiAffinity(avoiding("batch/job", "matchExpressions: [{key: ray.io/cluster, operator: Exists}]"))
                .get("main");

        assertThat(pod.conflictsWith(pod)).isFalse();
        assertThat(pod.conflictsWith(new InterPodRules("ml", Map.of("ray.io/cluster", "serve"), List.of())))
                .isTrue();
    }

    @Test
    void aRayWorkerRequestsAtLeastWhatKubeRaysInitContainerDoes() {
        var job = yaml("""
                apiVersion: ray.io/v1
                kind: RayCluster
                metadata: {name: train, namespace: ml}
                spec:
                  headGroupSpec: {template: {spec: {containers: [{name: ray}]}}}
                  workerGroupSpecs:
                  - {groupName: small, replicas: 1, template: {spec: {containers: [{resources: {requests: {cpu: 1, memory: 1Mi}}}]}}}
                """);

        var additions =
                CreatedPods.additions(JobKinds.BUILT_IN.ofObject(job).orElseThrow(), job, Samples.templates(job));

        assertThat(additions).containsOnlyKeys("small");
        assertThat(additions.get("small").leastRequests().toQuantities())
                .isEqualTo(Map.of("cpu", "1", "memory", "256Mi"));
    }

    @Test
    void aReplicatedJobsOwnExclusiveTopologyComesBeforeItsJobSets() {
        var job = yaml("""
                apiVersion: jobset.x-k8s.io/v1alpha2
                kind: JobSet
                metadata: {name: train, namespace: ml, annotations: {KEY: zone}}
                spec:
                  replicatedJobs:
                  - {name: a, replicas: 3, template: {spec: {parallelism: 2, template: POD}}}
                  - {name: b, template: {metadata: {annotations: {KEY: rack}}, spec: {template: POD}}}
                """.replace("KEY", "alpha.jobset.sigs.k8s.io/exclusive-topology")
                .replace("POD", "{spec: {containers: [{name: c}]}}"));

        assertThat(antiAffinity(job).values())
                .extracting(InterPodRules::exclusive)
                .containsExactly(new InterPodRules.Exclusive("zone", 2), new InterPodRules.Exclusive("rack", 1));
    }

    @ParameterizedTest
    @CsvSource({"ray.io/raycluster, ray.io/node-type, 0", "ray.io/raycluster, app, 1", "batch/job, ray.io/node-type, 1"
    })
    void anAffinityToALabelThatTheJobsOperatorMayAddIsLeftToTheWorker(String kind, String label, int counted) {
        var job = avoiding(kind, "matchLabels: {%s: head}".formatted(label));
        job.findValues("affinity")
                .forEach(affinity -> ((ObjectNode) affinity).set("podAffinity", affinity.path("podAntiAffinity")));

        assertThat(antiAffinity(job).values())
                .isNotEmpty()
                .allMatch(rules -> rules.affinities().size() == counted);
    }

    private static ObjectNode avoiding(String kind, String selector, String... matchLabelKeys) {
        var job = Samples.of(kind);
        var term = yaml("{topologyKey: kubernetes.io/hostname, labelSelector: {%s}, matchLabelKeys: %s}"
                .formatted(selector, List.of(matchLabelKeys)));
        Samples.templates(job)
                .forEach(set -> job.withArray(set.path()
                                + "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                        .add(term));
        return job;
    }

    private static Map<String, InterPodRules> antiAffinity(ObjectNode job) {
        return FrozenMap.of(
                CreatedPods.additions(JobKinds.BUILT_IN.ofObject(job).orElseThrow(), job, Samples.templates(job)),
                CreatedPods.Additions::interPod);
    }
}
