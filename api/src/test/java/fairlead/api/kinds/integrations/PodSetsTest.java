package fairlead.api.kinds.integrations;

import static fairlead.api.Manifests.yaml;
import static fairlead.api.kinds.Samples.assertRefused;
import static fairlead.api.kinds.Samples.job;
import static fairlead.api.kinds.Samples.kind;
import static fairlead.api.kinds.Samples.podSets;
import static fairlead.api.kinds.Samples.templates;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.Samples;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pod sets of the kinds that a description covers. */
class PodSetsTest {
    private static final String JOB_SET = "jobset.x-k8s.io/jobset";
    private static final String PYTORCH = "kubeflow.org/pytorchjob";
    private static final String VOLCANO = "batch.volcano.sh/job";

    @ParameterizedTest
    @CsvSource(textBlock = """
            pytorchjob, pytorch, Worker Master,                    master=1 worker=1
            pytorchjob, pytorch, WORKER master,                    master=1 worker=1
            xgboostjob, xgb,     Worker Master,                    master=1 worker=1
            paddlejob,  paddle,  Worker,                           worker=1
            tfjob,      tf,      Evaluator worker Ps Master Chief, chief=1 master=1 ps=1 worker=1 evaluator=1
            jaxjob,     jax,     Worker,                           worker=1
            mxjob,      mx,      Worker Server Scheduler,          scheduler=1 server=1 worker=1
            mxjob,      mx,      Tuner TunerServer TunerTracker,   tunertracker=1 tunerserver=1 tuner=1
            mpijob,     mpi,     Worker Launcher,                  launcher=1 worker=0
            """)
    void kubeflowRolesAreReadInAnyCaseAndOrder(String name, String prefix, String roles, String expected) {
        var specs = roles.replaceAll("(\\w+)", "$1: {template: POD},");

        assertThat(podSets(job("kubeflow.org/" + name, prefix + "ReplicaSpecs: {" + specs + "}")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pytorchReplicaSpecs: {Chief: {template: POD}}                           | spec.pytorchReplicaSpecs.Chief is not a role of this kind. Use one of: Master, Worker.
            pytorchReplicaSpecs: {Worker: {template: POD}, worker: {template: POD}} | named "worker", which is empty or taken
            pytorchReplicaSpecs: {Worker: {replicas: -1, template: POD}}            | spec.pytorchReplicaSpecs.Worker.replicas is not a count
            pytorchReplicaSpecs: {Worker: {replicas: 2}}                            | spec.pytorchReplicaSpecs.Worker.template is not a pod template
            pytorchReplicaSpecs: {}                                                 | spec describes 0 pod sets
            elasticPolicy: {metrics: [{type: Resource}]}                            | spec.elasticPolicy.metrics would scale
            """)
    void aPyTorchJobThatCannotBeCountedIsRefused(String spec, String message) {
        assertRefused(job(PYTORCH, spec), message);
    }

    @Test
    void thePriorityClassIsTheSchedulingPolicysOrElseTheFirstRolesThatHasOne() {
        var job = Samples.of(PYTORCH);
        job.withObject("/spec/pytorchReplicaSpecs/Worker/template/spec").put("priorityClassName", "low");
        assertThat(kind(PYTORCH).priorityClass(job, templates(job))).isEqualTo("low");

        job.withObject("/spec/pytorchReplicaSpecs/Master/template/spec").put("priorityClassName", "middle");
        assertThat(kind(PYTORCH).priorityClass(job, templates(job))).isEqualTo("middle");

        job.withObject("/spec/runPolicy/schedulingPolicy").put("priorityClass", "high");
        assertThat(kind(PYTORCH).priorityClass(job, templates(job))).isEqualTo("high");
    }

    @ParameterizedTest
    @CsvSource({"null, null, null, 1", "3, 4, null, 12", "3, 4, 2, 6", "0, 4, 4, 0"})
    void aJobSetMultipliesReplicasByEachJobsPods(String replicas, String parallelism, String completions, int pods) {
        var spec =
                "replicatedJobs: [{name: a, replicas: %s, template: {spec: {parallelism: %s, completions: %s, template: POD}}}]"
                        .formatted(replicas, parallelism, completions);

        assertThat(podSets(job(JOB_SET, spec))).isEqualTo("a=" + pods);
    }

    @Test
    void aProductDoesNotWrapAround() {
        assertRefused(
                job(
                        JOB_SET,
                        "replicatedJobs: [{name: a, replicas: 65536, template: {spec: {parallelism: 65536, template: POD}}}]"),
                "would run as more than 2147483647 pods");
    }

    @Test
    void aJobSetNeedsNoRoomForJobsThatHaveSucceeded() {
        var job = Samples.of(JOB_SET);
        job.set("status", yaml("replicatedJobsStatus: [{name: workers, succeeded: 1}]"));

        assertThat(kind(JOB_SET).podsNeeded(job, Map.of("driver", 1, "workers", 6)))
                .isEqualTo(Map.of("driver", 1, "workers", 3));
    }

    @Test
    void aVolcanoTaskHasTheDefaultsOfVolcanosWebhookAndIsChargedInFull() {
        var job = job(VOLCANO, "minAvailable: 1, tasks: [{name: ps, template: POD}, {replicas: 4, template: POD}]");

        assertThat(podSets(job)).isEqualTo("ps=0 default1=4");
    }

    @Test
    void aVolcanoCopyKeepsItsPluginsAndGangAndGainsNoSuspendField() {
        var job = Samples.of(VOLCANO);
        kind(VOLCANO).setSuspended(job, true);

        assertThat(kind(VOLCANO).staysSuspendedOnHub()).isTrue();
        assertThat(EveryKindTest.copy(job).withObject("/spec").without("tasks"))
                .isEqualTo(yaml("{minAvailable: 2, plugins: {ssh: [--no-root]}}"));
    }

    @Test
    void eighteenPodSetsAreTheMost() {
        assertThat(templates(job(VOLCANO, "tasks: [" + "{template: POD},".repeat(18) + "]")))
                .hasSize(18);
        assertRefused(job(VOLCANO, "tasks: [" + "{template: POD},".repeat(19) + "]"), "spec describes 19 pod sets");
    }
}
