package fairlead.e2e.scenarios.kinds;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.CustomJob;
import fairlead.e2e.fixtures.KindExample;
import fairlead.e2e.fixtures.KindScenario;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.harness.OnRealOperators;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Jobs that create other jobs. Only the top-level job is queued. */
class NestedJobsIT extends KindScenario {
    @ParameterizedTest
    @ValueSource(strings = {"hub", "worker1"})
    @Tag("slow")
    @OnRealOperators
    void aFamilyWithQueueLabelsAtEveryLevelIsOneWorkload(String where) {
        Fleet.Cluster cluster = where.equals("hub") ? fleet.hub() : worker1;
        if (cluster.equals(worker1)) {
            openQueueTo(where);
        } else {
            openHubLocalQueue();
        }
        Manifest jobSet = KindExample.JOB_SET.manifest();
        jobSet.json().at("/spec/replicatedJobs").forEach(jobs -> new Manifest(jobs.withObject("/template")).queued());

        CustomJob wrapper = submit(Manifest.wrapping("outer", jobSet).runningForever());
        CustomJob rayJob = submit(KindExample.RAY_JOB.manifest().runningForever());

        assertInjected(wrapper, wrapper.awaitRunning(cluster, 1, "outer-0=1 outer-1=4"));
        assertInjected(rayJob, rayJob.awaitRunning(cluster, 1, KindExample.RAY_JOB.podSets));
        assertThat(tenant.workloads()).hasSize(2);

        endPodsOn(cluster, 0);
        wrapper.awaitFinished("Succeeded");
        rayJob.awaitFinished("Succeeded");
        assertThat(tenant.workloads()).hasSize(2);
    }

    @Test
    @OnRealOperators
    void aWrapperOfServicesAndDeclaredPodSetsRunsAsOneWorkload() {
        openQueueTo("worker1");
        Manifest manifest = Manifest.wrapping(
                        "stack",
                        server("Deployment", "web", 2),
                        server("StatefulSet", "store", 1),
                        KindExample.VOLCANO.manifest())
                .with("/spec/components/2/podSets", """
                        [{path: "template.spec.tasks[0].template"}, {path: "template.spec.tasks[1].template", replicas: 2}]""")
                .runningForever();

        CustomJob wrapper = submit(manifest);

        String podSets = "stack-0=2 stack-1=1 stack-2=1 stack-3=2";
        assertInjected(wrapper, wrapper.awaitRunning(worker1, 1, podSets));
        assertThat(wrapper.podSets()).isEqualTo(podSets);
        wrapper.awaitCondition("PodsReady");
        assertThat(tenant.workloads()).hasSize(1);
    }

    @Test
    @OnRealOperators
    void aWrappedRayJobsSubmitterGetsTheFlavorAndIsOneOfItsPods() {
        openQueueTo("worker1");
        CustomJob wrapper =
                submit(Manifest.wrapping("ray", KindExample.RAY_JOB.manifest()).runningForever());

        assertInjected(wrapper, wrapper.awaitRunning(worker1, 1, "ray-0=1 ray-1=2 ray-2=1"));

        wrapper.setActive(false);
        wrapper.awaitWaiting("Deactivated", "spec.active");
        assertThat(podsOn(worker1)).isEmpty();
    }

    @Test
    void aSubmitterMustBeAllowedToCreateEveryComponent() {
        openQueueTo("worker1");
        tenant.apply("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: Role
                metadata: {name: submitter, namespace: NAME}
                rules:
                - {apiGroups: [workload.codeflare.dev, batch], resources: [appwrappers, jobs], verbs: [create]}
                ---
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {name: submitter, namespace: NAME}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: submitter}
                subjects: [{kind: User, name: ada}]
                """);

        eventually(() -> {
            CommandResult allowed = tryAsAda(Manifest.wrapping("allowed", Manifest.example("job")));
            assertThat(allowed.exitCode()).as("%s", allowed.err()).isZero();
        });
        CommandResult refused =
                tryAsAda(Manifest.wrapping("denied", Manifest.example("job"), server("Deployment", "web", 1)));

        assertThat(refused.exitCode()).isNotZero();
        assertThat(refused.err()).contains("spec.components[1]", "ada").containsIgnoringCase("deployment");
    }

    private CommandResult tryAsAda(Manifest manifest) {
        manifest.json().withObject("/metadata").remove("namespace");
        Path file = Disk.write(
                sandbox.logs().resolve("as-ada.json"), manifest.json().toString());
        return tenant.tryKubectl(
                fleet.hub(), "create", "--as=ada", "--dry-run=server", "--validate=false", "--filename=" + file);
    }

    private static Manifest server(String kind, String name, int replicas) {
        return new Manifest((ObjectNode) Manifest.parse("""
                apiVersion: apps/v1
                kind: %1$s
                metadata: {name: %2$s}
                spec:
                  replicas: %3$d
                  selector: {matchLabels: {app: %2$s}}
                  template:
                    metadata: {labels: {app: %2$s}}
                    spec:
                      containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]
                """.formatted(kind, name, replicas)));
    }
}
