package fairlead.e2e.scenarios.migration;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.OwnClusters;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.host.CommandResult;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A move without Kueue's program: the test stores what MultiKueue would have left. {@link LiveMultiKueueIT} has the real one. */
@OwnClusters
@Tag("slow")
class AdoptionIT {

    private static final String CONFIGURATION = """
            apiVersion: config.kueue.x-k8s.io/v1beta2
            kind: Configuration
            multiKueue: {dispatcherName: kueue.x-k8s.io/multikueue-dispatcher-incremental}
            objectRetentionPolicies: {workloads: {afterFinished: 1h}}
            """;

    private static final String RESERVED = """
            status:
              admission:
                clusterQueue: batch
                podSetAssignments: [{name: main, count: 1, flavors: {cpu: standard}, resourceUsage: {cpu: '1'}}]
              admissionChecks: [{name: dispatch, state: Pending, message: '', lastTransitionTime: '2020-01-01T00:00:00Z'}]
              nominatedClusterNames: [worker1, worker2]
              conditions:
              - {type: QuotaReserved, status: 'True', reason: QuotaReserved, message: '', lastTransitionTime: '2020-01-01T00:00:00Z'}
            """;

    @Test
    void oneOfTwoRacingCopiesIsAdoptedWithItsLaterPodsAndCanBeEvicted() {
        try (var fleet = new MultiKueueFleet("adoption", AdoptionIT::installCrdsOnHub)) {
            MultiKueueFleet.WORKERS.parallelStream().forEach(fleet::runPods);
            fleet.openHub(4, MultiKueueFleet.KUEUE_SYSTEM, CONFIGURATION);
            String workload = reserve(fleet, "train");
            MultiKueueFleet.WORKERS.forEach(worker -> fleet.submit(worker, copy("train", workload)));
            fleet.awaitRunning("train", 2);

            CommandResult early = fleet.cli().tryRun("migrate", "--timeout=1s");
            assertThat(early.exitCode()).as(early.err()).isEqualTo(4);
            assertThat(early.err()).contains("no manager waits");
            FairleadProcess manager = fleet.installManager();
            CommandResult move = fleet.cli().tryRun("migrate");
            assertThat(move.orThrow()).contains("Job ml/train is adopted on worker1.");
            assertThat(move.err()).doesNotContain("other rules");

            List<Pod> kept = fleet.running("train");
            assertThat(kept).extracting(MultiKueueFleet::clusterOf).containsExactly("worker1");
            assertThat(fleet.job("worker2", "train").isEmpty()).isTrue();
            assertThat(fleet.podsCreated("train")).isEqualTo(2);

            // The Job's next pod has none of Fairlead's labels, and yet holds the attempt's quota until it has ended.
            fleet.cluster("worker1").client().resource(kept.get(0)).delete();
            eventually(() -> assertThat(fleet.running("train"))
                    .singleElement()
                    .matches(pod -> !pod.getMetadata()
                            .getUid()
                            .equals(kept.get(0).getMetadata().getUid())));
            Pod later = fleet.running("train").get(0);
            eventually(() -> AggregatedApi.read(fleet.hub, "/apis/inspect.fairlead.dev/v1alpha1"));
            assertThat(fleet.cli().run("pods", "train"))
                    .contains(later.getMetadata().getName());
            fleet.kubelet("worker1").hold(later);
            fleet.setActive("train", false);
            eventually(() -> assertThat(fleet.job("worker1", "train").isEmpty()).isTrue());
            manager.stop().join();
            fleet.setActive("train", true);
            manager.start();
            eventually(() -> assertThat(fleet.conditions("train").message("WaitingForWorker"))
                    .contains(later.getMetadata().getName()));
            assertThat(fleet.podsCreated("train")).isEqualTo(3);

            fleet.kubelet("worker1").release(later);
            eventually(() -> assertThat(fleet.running("train"))
                    .singleElement()
                    .matches(pod -> pod.getMetadata().getLabels().containsKey(Names.ATTEMPT_LABEL)));
            fleet.complete("train", 1);
        }
    }

    private static void installCrdsOnHub(Workspace workspace, ControlPlane cluster) {
        if (cluster.name().equals("hub")) {
            cluster.kubectl(
                    "apply",
                    "--server-side",
                    "-f",
                    Build.current().file("deploy/crds").toString());
            cluster.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crds", "--all");
        }
    }

    /** Stores a job and a Workload with quota, whose race the hub has not seen the end of. Returns the Workload's name. */
    private static String reserve(MultiKueueFleet fleet, String name) {
        fleet.submit("hub", job(name).with(job -> {
            job.getSpec().setSuspend(true);
            job.getSpec().setManagedBy(Names.MANAGED_BY);
        }));
        JsonNode job = fleet.job("hub", name);
        ObjectKey key = HubJob.workloadKey(
                ResourceType.JOB, ObjectKey.of(job), Meta.of(job).uid());
        ObjectNode workload = HubTypes.WORKLOAD.newObject(key);
        workload.withArray("/metadata/ownerReferences")
                .add(ResourceType.JOB.reference(Meta.of(job)).put("controller", true));
        workload.putObject("spec")
                .put("queueName", "batch")
                .putArray("podSets")
                .addObject()
                .put("name", "main")
                .put("count", 1)
                .set("template", job.at("/spec/template"));
        fleet.hub.apply(workload.toString());
        fleet.hub.kubectl(
                "patch",
                "workloads.v1beta2.kueue.x-k8s.io",
                key.name(),
                "--namespace=ml",
                "--subresource=status",
                "--type=merge",
                "--patch=" + RESERVED);
        return key.name();
    }

    /** A copy as the worker's Kueue leaves it once it has admitted it. */
    private static TestJob copy(String name, String workload) {
        return job(name)
                .labelled(Names.ORIGIN_LABEL, "multikueue")
                .annotated(Names.PREBUILT_WORKLOAD, workload)
                .with(job -> {
                    var template = job.getSpec().getTemplate().getMetadata();
                    template.setLabels(
                            Map.of(Attempt.KUEUE_WORKER_POD_LABEL, "true", Names.KUEUE_POD_SET_LABEL, "main"));
                    template.getAnnotations().put(Attempt.KUEUE_WORKLOAD_ANNOTATION, workload);
                });
    }
}
