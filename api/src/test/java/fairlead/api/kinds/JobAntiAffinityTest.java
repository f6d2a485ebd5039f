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
    void aJobWithoutAntiAffinityIsNotKeptTrackOf() {
        assertThat(residents(Samples.of("batch/job"))).isEmpty();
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
    void podsThatShunTheirJobsLabelAllClash(String kind, String label) {
        var residents = residents(shunning(kind, "matchLabels: {%s: train}".formatted(label)))
                .values();

        assertThat(residents).isNotEmpty().allMatch(one -> residents.stream().allMatch(one::conflictsWith));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            jobset.x-k8s.io/jobset,  jobset.sigs.k8s.io/replicatedjob-name, workers, driver
            kubeflow.org/pytorchjob, training.kubeflow.org/replica-type,    worker,  master
            batch.volcano.sh/job,    volcano.sh/task-spec,                  worker,  ps
            ray.io/raycluster,       ray.io/group,                          gpu,     head
            """)
    void podsThatShunTheirOwnPodSetShareANodeWithAnother(String kind, String label, String podSet, String other) {
        var residents = residents(shunning(kind, "matchLabels: {app: train}", label));

        assertThat(residents.get(podSet).conflictsWith(residents.get(podSet))).isTrue();
        assertThat(residents.get(podSet).conflictsWith(residents.get(other))).isFalse();
    }

    @Test
    void podsThatShunThoseOfAnotherKindDoNotShunEachOther() {
        var pod = residents(shunning("batch/job", "matchExpressions: [{key: ray.io/cluster, operator: Exists}]"))
                .get("main");

        assertThat(pod.conflictsWith(pod)).isFalse();
        assertThat(pod.conflictsWith(new AntiAffinityInfo("ml", Map.of("ray.io/cluster", "serve"), List.of())))
                .isTrue();
    }

    private static ObjectNode shunning(String kind, String selector, String... matchLabelKeys) {
        var job = Samples.of(kind);
        var term = yaml("{topologyKey: kubernetes.io/hostname, labelSelector: {%s}, matchLabelKeys: %s}"
                .formatted(selector, List.of(matchLabelKeys)));
        Samples.templates(job)
                .forEach(set -> job.withArray(set.path()
                                + "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                        .add(term));
        return job;
    }

    private static Map<String, AntiAffinityInfo> residents(ObjectNode job) {
        return JobAntiAffinity.of(
                JobKinds.BUILT_IN.ofObject(job).orElseThrow(), ObjectKey.of(job), Samples.templates(job));
    }
}
