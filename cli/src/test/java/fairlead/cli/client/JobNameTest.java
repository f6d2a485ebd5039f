package fairlead.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.kube.ObjectKey;
import fairlead.cli.MockHub;
import fairlead.cli.command.Invocation;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Clock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobNameTest extends MockHub {
    private static final String WORKLOADS = "/apis/kueue.x-k8s.io/v1beta2/namespaces/default/workloads";

    @BeforeEach
    void queueJobs() {
        serve(
                WORKLOADS + "?limit=500",
                workload("job-train-1", "batch/v1", "Job", "train", 1),
                workload("vcjob-train-2", "batch.volcano.sh/v1alpha1", "Job", "train", 1),
                workload("rayjob-tune-new", "ray.io/v1", "RayJob", "tune", 2),
                workload("rayjob-tune-old", "ray.io/v1", "RayJob", "tune", 1));
    }

    @ParameterizedTest
    @CsvSource({
        "tune, rayjob-tune-new",
        "RayJob/tune, rayjob-tune-new",
        "rayjobs.ray.io/tune, rayjob-tune-new",
        "job.batch/train, job-train-1",
        "vcjob/train, vcjob-train-2",
        "rayjob-tune-old, rayjob-tune-old",
        "workload/job-train-1, job-train-1"
    })
    void findsTheWorkload(String argument, String workload) {
        assertThat(resolve(argument)).isEqualTo(workload);
    }

    @Test
    void listsTheChoicesOrSaysThatThereIsNone() {
        assertThatThrownBy(() -> resolve("train")).hasMessageEndingWith("job.batch.volcano.sh/train, job.batch/train.");
        assertThatThrownBy(() -> resolve("job/tune"))
                .isInstanceOfSatisfying(
                        CommandException.class, e -> assertThat(e.exit()).isEqualTo(ExitCode.NOT_FOUND));
    }

    private String resolve(String argument) {
        var silent = new PrintWriter(Writer.nullWriter());
        try (var invocation = new Invocation(environment, Clock.systemUTC(), silent, silent)) {
            return ObjectKey.of(JobName.resolve(invocation.hub(), invocation.namespace(), argument))
                    .name();
        }
    }

    private String workload(String name, String apiVersion, String kind, String job, int day) {
        String workload = """
                {"metadata": {"name": "%s", "creationTimestamp": "2030-01-0%dT00:00:00Z",
                  "ownerReferences": [{"apiVersion": "%s", "kind": "%s", "name": "%s", "controller": true}]}}""".formatted(name, day, apiVersion, kind, job);
        answer(WORKLOADS + "/" + name, 200, workload);
        return workload;
    }
}
