package fairlead.api.kinds.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GangsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            batch/job               | spec: {}                                                                  | true
            batch/job               | spec: {parallelism: 4, completions: 4, completionMode: Indexed}           | true
            batch/job               | spec: {parallelism: 4, completions: 9, completionMode: Indexed}           | false
            batch/job               | spec: {parallelism: 4, completions: 4}                                    | false
            batch/job               | spec: {completions: 1, completionMode: Indexed, backoffLimitPerIndex: 1}  | false
            batch/job               | spec: {podFailurePolicy: {rules: []}}                                     | false
            jobset.x-k8s.io/jobset  | status: {replicatedJobsStatus: [{succeeded: 0}]}                          | true
            jobset.x-k8s.io/jobset  | status: {replicatedJobsStatus: [{succeeded: 1}]}                          | false
            jobset.x-k8s.io/jobset  | spec: {replicatedJobs: [{template: {spec: {parallelism: 4, completions: 4}}}]} | true
            jobset.x-k8s.io/jobset  | spec: {replicatedJobs: [{template: {spec: {parallelism: 4, completions: 9}}}]} | false
            jobset.x-k8s.io/jobset  | spec: {replicatedJobs: [{template: {spec: {backoffLimitPerIndex: 1}}}]}        | false
            kubeflow.org/pytorchjob | spec: {}                                                                  | true
            kubeflow.org/pytorchjob | spec: {elasticPolicy: {minReplicas: 1}}                                   | false
            kubeflow.org/mpijob     | spec: {}                                                                  | true
            ray.io/rayjob           | spec: {}                                                                  | false
            ray.io/rayservice       | spec: {}                                                                  | false
            """)
    void onlyAJobThatCannotReplaceAPodNeedsThemAll(String kind, String job, boolean needsEveryPod) {
        assertThat(Gangs.needsEveryPod(Samples.kind(kind), Samples.parse(job))).isEqualTo(needsEveryPod);
    }
}
