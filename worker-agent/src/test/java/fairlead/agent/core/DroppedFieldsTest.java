package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class DroppedFieldsTest extends AgentHarness {
    private static final JobKind PYTORCH =
            JobKinds.BUILT_IN.named("kubeflow.org/pytorchjob").orElseThrow();
    private static final String HOST_USERS = "/spec/template/spec/hostUsers";
    private static final String OWN_USERS = "{template: {spec: {hostUsers: false, containers: [{name: main}]}}}";

    @Test
    void aJobOfStableFieldsAndDefaultsIsCreatedAtOnceAndStrictly() {
        assign(1, JOB, """
                podReplacementPolicy: TerminatingOrFailed
                template:
                  spec:
                    hostUsers: true
                    resources: {}
                    nodeSelector: {resources: many}
                    containers: [{name: main, resources: {limits: {cpu: 1}}, securityContext: {runAsUser: 1}}]""");

        assertThat(expect(Verb.CREATE).request().parameters()).isEqualTo(Map.of("fieldValidation", "Strict"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            batch/job | {successPolicy: {rules: [{}]}, template: {spec: {containers: [{name: a}]}}} | /spec/successPolicy | spec.successPolicy
            batch/job | {template: {spec: {resources: {limits: {cpu: 1}}, containers: [{name: a}]}}} | /spec/template/spec/resources | spec.template.spec.resources
            batch/job | {template: {spec: {containers: [{name: a, fromTheFuture: 1}]}}} | /spec/template/spec/containers/0/fromTheFuture | spec.template.spec.containers[0].fromTheFuture
            kubeflow.org/pytorchjob | {pytorchReplicaSpecs: {Worker: {template: {spec: {hostUsers: false, containers: [{name: a}]}}}}} | /spec/template/spec/hostUsers | spec.pytorchReplicaSpecs.Worker.template.spec.hostUsers
            jobset.x-k8s.io/jobset | {replicatedJobs: [{name: a, template: {spec: {successPolicy: {rules: [{}]}, template: {spec: {containers: [{name: a}]}}}}}]} | /spec/successPolicy | spec.replicatedJobs[0].template.spec.successPolicy
            """)
    void aFieldThatADryRunLosesIsNamedAndNoCopyIsMade(String kind, String spec, String lost, String named) {
        assign(1, JobKinds.BUILT_IN.named(kind).orElseThrow(), spec);

        answerDryRunWithout(lost);

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).startsWith("it drops " + named + ". Upgrade");
    }

    @Test
    void aBurstOfLikeJobsSharesOneDryRun() {
        IntStream.rangeClosed(1, 5).forEach(number -> assign(number, JOB, OWN_USERS));

        answerDryRunWithout("/status");
        pass(Duration.ofMillis(250));

        assertThat(calls()).hasSize(5).noneMatch(call -> call.request().isDryRun());
    }

    @Test
    void aRefusalIsSharedTooUntilTheWorkerMayHaveBeenUpgraded() {
        IntStream.rangeClosed(1, 5).forEach(number -> assign(number, JOB, OWN_USERS));
        core.takeDelta();

        answerDryRunWithout(HOST_USERS);
        pass(Duration.ofMillis(250));
        assertThat(calls()).isEmpty();
        assertThat(core.takeDelta().orElseThrow().attempts())
                .extracting(AttemptReport::phase)
                .hasSize(5)
                .containsOnly(Phase.REJECTED);

        pass(Duration.ofMinutes(10));
        assign(6, JOB, OWN_USERS);
        assertThat(expect(Verb.CREATE).request().isDryRun()).isTrue();
    }

    @Test
    void aDryRunThatIsRefusedLeavesItToTheCreateWhoseAnswerIsCheckedToo() {
        assign(1, JOB, OWN_USERS);
        answer(Verb.CREATE, new Reply.Refused(403, "no dry runs here"));

        Call create = expect(Verb.CREATE);
        assertThat(create.request().isDryRun()).isFalse();
        answer(create, without(HOST_USERS, create));

        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).contains("hostUsers");
    }

    @Test
    void aRefusedDryRunKeepsAJobOfAnotherKindOffTheWorkerSinceItsCopyWouldNotShowTheLoss() {
        assign(1, PYTORCH, "pytorchReplicaSpecs: {Worker: %s}".formatted(OWN_USERS));

        answer(Verb.CREATE, new Reply.Refused(403, "no dry runs here"));

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).contains("hostUsers", "fairlead-dry-run", "no dry runs here");
    }

    @Test
    void aDryRunHasTheVolumesThatAnOperatorWouldAdd() {
        assign(
                1,
                PYTORCH,
                "pytorchReplicaSpecs: {Worker: {template: {spec: {hostUsers: false, containers: [{name: a, volumeMounts: [{name: ssh}]}]}}}}");

        assertThat(expect(Verb.CREATE).request().body().at("/spec/template/spec/volumes"))
                .containsExactly(yaml("{name: ssh, emptyDir: {}}"));
    }

    @ParameterizedTest
    @CsvSource({"v1.32.9, true", "v1.33.0-gke.1, false", "'', true"})
    void aFieldThatIsStableOnTheWorkerCostsNoDryRun(String version, boolean dryRun) {
        core.setKubernetesVersion(version);

        assign(1, JOB, "{backoffLimitPerIndex: 1, template: {spec: {containers: [{name: main}]}}}");

        assertThat(expect(Verb.CREATE).request().isDryRun()).isEqualTo(dryRun);
    }

    @Test
    void aWorkerThatNeverAnswersTheDryRunIsGivenUpOn() {
        assign(1, JOB, OWN_USERS);

        for (int i = 0; i < 3; i++) {
            assertThat(answer(Verb.CREATE, NO_ANSWER).isDryRun()).isTrue();
            pass(Duration.ofSeconds(10));
        }

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
    }

    private void assign(int number, JobKind kind, String spec) {
        ObjectNode job = yaml("metadata: {name: train-%d, namespace: ml}".formatted(number))
                .set("spec", yaml(spec));
        core.obey(new Message.Assign(
                new Attempt("workload-" + number, 1),
                Copies.prepare(kind, job, kind.templates(job, ReferencedObjects.NONE), Map.of()),
                Progress.NONE));
    }

    private void answerDryRunWithout(String field) {
        Call dryRun = expect(Verb.CREATE);
        assertThat(dryRun.request().isDryRun()).isTrue();
        assertThat(dryRun.request().type()).isEqualTo(JOB.type());
        answer(dryRun, without(field, dryRun));
    }

    private Reply without(String field, Call create) {
        ObjectNode stored = changed(create.request().body(), "metadata: {uid: copy-uid}");
        Json.remove(stored, field);
        return new Reply.Ok(stored);
    }
}
