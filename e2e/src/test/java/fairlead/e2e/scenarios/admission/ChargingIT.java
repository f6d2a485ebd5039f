package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.AdmissionGates;
import fairlead.api.kinds.JobSize;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.host.CommandResult;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job is charged, what keeps it from being admitted, and who may raise its priority. */
class ChargingIT extends Scenario {
    private static final String TWO_CPUS = """
            apiVersion: v1
            kind: LimitRange
            metadata: {name: defaults, namespace: NAME}
            spec: {limits: [{type: Container, default: {cpu: 2}}]}
            """;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void podsWithoutResourcesAreChargedAndRequestTheDefaultOfTheHubsLimitRange(boolean onHub) {
        tenant.apply(TWO_CPUS);
        if (onHub) {
            tenant.createQueue(3, "{}");
        } else {
            tenant.open(3, "worker1");
        }
        SubmittedJob first = tenant.submit(withoutResources("first"));
        first.awaitCondition("PodsReady");
        SubmittedJob second = tenant.submit(withoutResources("second"));

        second.awaitWaiting("WaitingForQuota", "cpu");
        assertThat(chargedCpu(first)).isEqualTo("2");
        Pod pod = first.podsOn(onHub ? fleet.hub() : worker1).get(0);
        assertThat(pod.getSpec().getContainers().get(0).getResources().getRequests())
                .containsEntry("cpu", new Quantity("2"));

        tenant.apply(TWO_CPUS.replace("cpu: 2", "cpu: 500m"));

        second.awaitCondition("PodsReady");
        assertThat(chargedCpu(second)).isEqualTo("500m");
        assertThat(first.conditions().has("Evicted")).isFalse();
        tenant.kubectl("delete", "jobs", "--all", "--cascade=foreground", "--timeout=1m");
    }

    @Test
    void theOverheadOfARuntimeClassIsCharged() {
        for (Fleet.Cluster cluster : List.of(fleet.hub(), worker1)) {
            cluster.apply(
                    "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: %s}, handler: vm, overhead: {podFixed: {cpu: 250m}}}"
                            .formatted(tenant.name));
            afterwards(() -> cluster.kubectl("delete", "runtimeclass", tenant.name));
        }
        tenant.open(3, "worker1");

        SubmittedJob job = tenant.submit(job("boxed").withPod(pod -> pod.setRuntimeClassName(tenant.name)));

        assertThat(job.awaitRunning().getSpec().getOverhead()).containsEntry("cpu", new Quantity("250m"));
        assertThat(chargedCpu(job)).isEqualTo("1250m");
    }

    @Test
    void aGatedJobWaitsUntilItsGateGoesAndAJobWithoutItsClaimTemplateIsNotAdmitted() {
        tenant.open();
        SubmittedJob gated = tenant.submit(job("gated").annotated(AdmissionGates.ANNOTATION, "example.com/budget"));
        SubmittedJob claiming = tenant.submit(job("claiming")
                .withPod(pod -> pod.setResourceClaims(List.of(new PodResourceClaimBuilder()
                        .withName("gpu")
                        .withResourceClaimTemplateName("gpu")
                        .build()))));

        gated.awaitWaiting("AdmissionGated", "example.com/budget");
        claiming.awaitWaiting("Misconfigured", "ResourceClaimTemplate gpu does not exist");
        assertThat(podsEverCreated()).isZero();

        tenant.kubectl("annotate", "job", "gated", AdmissionGates.ANNOTATION + "-");

        gated.awaitRunning();
        assertThat(refusal("annotate", "job", "gated", AdmissionGates.ANNOTATION + "=example.com/late"))
                .contains("cannot gain a gate");
    }

    @Test
    void anEditorRaisesAPriorityOnlyThroughAClass() {
        tenant.open();
        tenant.allowPreemption();
        tenant.kubectl(
                "create",
                "role",
                "editor",
                "--verb=get,create,patch,update,delete",
                "--resource=workloads.kueue.x-k8s.io");
        tenant.kubectl("create", "rolebinding", "editor", "--role=editor", "--user=" + tenant.name);
        String editor = "--as=" + tenant.name;
        SubmittedJob job = tenant.submit(job("train").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));
        job.awaitRunning();
        String workload = "workload/" + job.workloadName();
        // The API server's authorizer learns of the role and its binding a moment after they are stored.
        eventually(() -> {
            CommandResult read = tenant.tryKubectl(fleet.hub(), "get", workload, editor);
            assertThat(read.exitCode()).as("%s", read.err()).isZero();
        });

        Map.of(
                        "{\"spec\":{\"priority\":2000000000}}",
                        "Raising its priority takes an administrator's right",
                        "{\"spec\":{\"priorityClassRef\":{\"name\":\"other\"}}}",
                        "spec.priorityClassRef cannot be changed",
                        "{\"metadata\":{\"finalizers\":null}}",
                        "Removing its finalizer")
                .forEach((patch, cause) -> assertThat(
                                refusal("patch", workload, editor, "--type=merge", "--patch=" + patch))
                        .contains(cause));
        assertThat(refusal(
                        "patch",
                        workload,
                        editor,
                        "--subresource=status",
                        "--type=merge",
                        "--patch={\"status\":{\"admission\":null}}"))
                .contains("forbidden");
        tenant.kubectl("patch", workload, editor, "--type=merge", "--patch={\"spec\":{\"priority\":1}}");
        tenant.kubectl("patch", workload, "--type=merge", "--patch={\"spec\":{\"priority\":500}}");

        tenant.kubectl("patch", "workloadpriorityclass", tenant.name, "--type=merge", "--patch={\"value\":7}");

        eventually(() -> assertThat(job.workload().at("/spec/priority").asInt()).isEqualTo(7));
        assertThat(job.conditions().has("Evicted")).isFalse();
    }

    @Test
    @Tag("slow")
    void aJobAtTheSizeLimitsRunsToItsEndAndOnePastThemIsRefused() {
        tenant.open();
        int annotations = JobSize.MAX_ANNOTATION_BYTES - 100;

        assertThatThrownBy(() -> tenant.submit(padded("huge", 1_200_000))).hasMessageContaining("the limit is 768 KiB");
        assertThatThrownBy(() -> tenant.submit(job("noted").annotated("notes", "x".repeat(255 << 10))))
                .hasMessageContaining("the limit is 224 KiB");
        SubmittedJob large = tenant.submit(
                padded("large", JobSize.MAX_BYTES - annotations - 2000).annotated("notes", "x".repeat(annotations)));

        large.awaitRunning();
        assertThatThrownBy(() -> fleet.hub()
                        .client()
                        .resource(large.onHub())
                        .edit(stored -> new JobBuilder(stored)
                                .editMetadata()
                                .addToAnnotations("more", "x".repeat(30 << 10))
                                .endMetadata()
                                .build()))
                .hasMessageContaining("the limit is");
        large.complete(1);
    }

    private String refusal(String... arguments) {
        CommandResult outcome = tenant.tryKubectl(fleet.hub(), arguments);
        assertThat(outcome.exitCode()).as(String.join(" ", arguments)).isNotZero();
        return outcome.err();
    }

    private static TestJob padded(String name, int bytes) {
        return job(name).withPod(pod -> pod.getContainers().get(0).setArgs(List.of("x".repeat(bytes))));
    }

    private static TestJob withoutResources(String name) {
        return job(name).withPod(pod -> pod.getContainers().get(0).setResources(null));
    }

    private static String chargedCpu(SubmittedJob job) {
        return Json.text(job.workload().at("/status/admission/podSetAssignments/0/resourceUsage/cpu"));
    }
}
