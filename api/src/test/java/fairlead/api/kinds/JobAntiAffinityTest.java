package fairlead.api.kinds;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class JobAntiAffinityTest {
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
        assertThat(pod.conflictsWith(new AntiAffinityInfo("ml", Map.of("ray.io/cluster", "serve"), List.of())))
                .isTrue();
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

    private static Map<String, AntiAffinityInfo> antiAffinity(ObjectNode job) {
        return JobAntiAffinity.of(
                JobKinds.BUILT_IN.ofObject(job).orElseThrow(), ObjectKey.of(job), Samples.templates(job));
    }
}
