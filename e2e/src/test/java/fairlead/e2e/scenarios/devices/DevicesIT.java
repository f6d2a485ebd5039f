package fairlead.e2e.scenarios.devices;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.resources.Quantities;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.OwnSandbox;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaimBuilder;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Jobs with resourceClaims. The real scheduler allocates, from ResourceSlices that the test writes in place of a driver. */
@OwnSandbox(configuration = """
                resources:
                  deviceClassMappings:
                  - {name: example.com/gpu, deviceClassNames: [gpu]}
                  - name: gpu.memory
                    deviceClassNames: [mig]
                    sources: [{counter: {name: memory, driver: mig.example.com, deviceSelector: {cel: {expression: "true"}}}}]
                """)
@Tag("slow")
class DevicesIT extends Scenario {
    private static final String API = "/apis/resource.k8s.io/v1";
    private static final String GPU = "gpu.example.com";
    private static final String MIG = "mig.example.com";

    @Test
    @Exclusive
    void aJobGoesWhereDevicesAreFreeIsEvictedForThemAndRunsAgainAfterARestart() {
        open("worker1", "worker2");
        publish(worker1, GPU, "gpu-1", "", gpu(0, "a100", 0), gpu(1, "a100", 0));
        publish(worker2, GPU, "gpu-1", "", gpu(0, "a100", 0), gpu(1, "a100", 0), gpu(2, "a100", 0));
        tenant.applyOn(worker1, template("theirs", "gpu", 1, "") + """
                ---
                apiVersion: v1
                kind: Pod
                metadata: {name: theirs, namespace: NAME}
                spec:
                  containers: [{name: main, image: busybox}]
                  resourceClaims: [{name: gpu, resourceClaimTemplateName: theirs}]
                """);
        awaitStatus("worker1", "free", "1");
        awaitStatus("worker2", "free", "3");
        tenant.createAll(template("two", "gpu", 2, ""));

        SubmittedJob victim = tenant.submit(claiming("victim", "two"));
        victim.awaitRunning();
        assertThat(victim.cluster()).isEqualTo("worker2");
        assertThat(allocatedOn(worker2)).hasSize(2);
        assertThat(charged(victim, "example.com/gpu")).isEqualTo("2");
        assertThat(tenant.preview(claiming("next", "two")).toString()).contains("2 free devices of class gpu");

        tenant.kubectl("delete", "resourceclaimtemplate", "two");
        restartManager();
        tenant.allowPreemption();
        tenant.createAll(template("three", "gpu", 3, ""));
        SubmittedJob urgent =
                tenant.submit(claiming("urgent", "three").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));
        urgent.awaitRunning();
        victim.awaitWaiting("Misconfigured", "ResourceClaimTemplate two does not exist");
        eventually(() -> assertThat(victim.evictions()).containsExactly("Preempted"));
        tenant.createAll(template("two", "gpu", 2, ""));
        victim.awaitWaiting("WaitingForCapacity", "2 free devices of class gpu");

        restartManager();
        urgent.complete(1);
        victim.complete(2);
        assertThat(victim.events()).noneMatch(event -> event.startsWith("RequestsNotCharged"));
        eventually(() -> assertThat(list(worker2, "resourceclaimtemplates")).isEmpty());
    }

    @Test
    @Exclusive
    void onlyJobsThatTheSchedulerBindsAreSentAndARunningJobKeepsItsTemplate() {
        open("worker1");
        publish(worker1, GPU, "gpu-1", "", gpu(0, "a100", 0), gpu(1, "t4", 0), gpu(2, "t4", 1), gpu(3, "t4", 2));
        awaitStatus("worker1", "free", "4");
        tenant.createAll(template("pair", "gpu", 2, selector(GPU, "model == 't4'"))
                .replace("requests:", "constraints: [{matchAttribute: %s/numa}], requests:".formatted(GPU)));
        tenant.createAll(template("a100", "gpu", 1, selector(GPU, "model.lowerAscii().matches('^a1.*')")));
        tenant.createAll(template("any", "gpu", 1, ""));
        tenant.createAll(template("odd", "gpu", 1, selector(GPU, "numa % 2 == 0")));
        tenant.createAll(template("typo", "gpu", 1, selector(GPU, "modle == 't4'")));

        SubmittedJob pair = tenant.submit(claiming("pair", "pair"));
        SubmittedJob odd = tenant.submit(claiming("odd", "odd"));
        SubmittedJob typo = tenant.submit(claiming("typo", "typo"));
        SubmittedJob narrow = tenant.submit(claiming("narrow", "a100"));
        // The scheduler would give the A100 to a broad pod, so none may start until the narrow pod has it.
        narrow.awaitAssigned();
        SubmittedJob broad = tenant.submit(claiming("broad", "any").pods(3));

        narrow.awaitRunning();
        broad.awaitPods(3);
        pair.awaitWaiting("FitsNoCluster", "set of devices");
        odd.awaitWaiting("Misconfigured", "does not understand \"%\"");
        typo.awaitWaiting("FitsNoCluster", "no attribute gpu.example.com/modle");
        assertThat(allocatedOn(worker1)).containsExactlyInAnyOrder("d0", "d1", "d2", "d3");

        tenant.kubectl("delete", "resourceclaimtemplate", "a100");
        tenant.createAll(template("a100", "gpu", 2, ""));
        tenant.kubectl("delete", "job", "broad");
        SubmittedJob later = tenant.submit(claiming("later", "a100"));
        later.awaitWaiting("FitsNoCluster", "earlier version");
        narrow.complete(1);
        later.awaitRunning();
        assertThat(charged(later, "example.com/gpu")).isEqualTo("2");
        assertThat(List.of(narrow, later)).allMatch(job -> job.evictions().isEmpty());
    }

    @Test
    @Exclusive
    void aWorkersOwnTemplateIsLeftAloneAndCannotTakeAJobPastItsCharge() {
        open("worker1");
        publish(worker1, GPU, "gpu-1", "", gpu(0, "t4", 0), gpu(1, "a100", 0), gpu(2, "t4", 0));
        tenant.applyOn(worker1, template("one", "gpu", 1, selector(GPU, "model == 'a100'")));
        tenant.createAll(template("one", "gpu", 1, ""));
        SubmittedJob job =
                tenant.submit(claiming("train", "one").with(it -> it.getSpec().setCompletions(2)));
        Pod first = job.awaitRunning();
        assertThat(allocatedOn(worker1)).containsExactly("d1");

        tenant.tryKubectl(worker1, "delete", "resourceclaimtemplate", "one").orThrow();
        tenant.applyOn(worker1, template("one", "gpu", 3, ""));
        List<JsonNode> own = list(worker1, "resourceclaimtemplates");
        worker1.endPod(first, 0);

        job.awaitWaiting("FitsNoCluster", "of its own");
        assertThat(job.evictions()).containsExactly("RejectedByWorker");
        assertThat(list(worker1, "resourceclaimtemplates")).isEqualTo(own);
    }

    @Test
    @Exclusive
    void aJobOnTheHubIsQueuedAgainWhenItsTemplateGrows(Sandbox sandbox) {
        sandbox.hubKubelet().addNode(SimulatedNode.named("devices"));
        afterwards(() -> sandbox.hubKubelet().removeNode("devices"));
        open();
        publish(fleet.hub(), GPU, "devices", "", gpu(0, "t4", 0), gpu(1, "t4", 0));
        tenant.createAll(template("gpus", "gpu", 1, selector(GPU, "model == 't4'")));
        SubmittedJob job = tenant.submit(claiming("train", "gpus"));
        eventually(() -> assertThat(allocatedOn(fleet.hub())).hasSize(1));

        fleet.manager().kill();
        tenant.kubectl("delete", "resourceclaimtemplate", "gpus");
        tenant.createAll(template("gpus", "gpu", 2, ""));
        fleet.manager().start();

        eventually(() -> assertThat(allocatedOn(fleet.hub())).hasSize(2));
        assertThat(job.evictions()).containsExactly("DevicesChanged");
        assertThat(charged(job, "example.com/gpu")).isEqualTo("2");
        tenant.kubectl("delete", "job", "train", "--cascade=foreground");
    }

    @Test
    @Exclusive
    void partitionsTaintsAndExtendedResourcesCountWhereTheirFeatureGatesAreOn(Sandbox sandbox) {
        SandboxWorker gated = addWorker(
                sandbox,
                WorkerSpec.of("gated", SimulatedNode.named("n1"))
                        .enabling("DRAPartitionableDevices", "DRADeviceTaints", "DRAExtendedResource"));
        open("gated");
        String part =
                "{name: %s, attributes: {size: {int: %d}}, consumesCounters: [{counterSet: g, counters: {memory: {value: %2$dGi}}}]}";
        publish(
                gated,
                MIG,
                "n1",
                "sharedCounters: [{name: g, counters: {memory: {value: 20Gi}}}]",
                part.formatted("whole", 20),
                part.formatted("a", 10),
                part.formatted("b", 10),
                part.formatted("c", 10));
        publish(gated, GPU, "n1", "", "{name: d0, taints: [{key: broken, effect: NoSchedule}]}", "{name: d1}");
        gated.kubectl(
                "patch",
                "deviceclass",
                "gpu",
                "--type=merge",
                "-p",
                "{\"spec\":{\"extendedResourceName\":\"example.com/gpu\"}}");
        tenant.createAll(template("half", "mig", 1, selector(MIG, "size == 10")));
        tenant.createAll(template("whole", "mig", 1, selector(MIG, "size == 20")));

        SubmittedJob three = tenant.submit(claiming("three", "half").pods(3));
        SubmittedJob halves = tenant.submit(claiming("halves", "half").pods(2));
        SubmittedJob extended = tenant.submit(job("extended").needing("example.com/gpu", "1"));
        halves.awaitPods(2);
        extended.awaitRunning();
        SubmittedJob whole = tenant.submit(claiming("whole", "whole"));
        SubmittedJob second = tenant.submit(job("second").needing("example.com/gpu", "1"));

        three.awaitWaiting("FitsNoCluster", "room for all 3 pods");
        whole.awaitWaiting("WaitingForCapacity", "matching devices of class mig");
        second.awaitWaiting("WaitingForCapacity", "1 free example.com/gpu");
        assertThat(Quantities.parse("memory", charged(halves, "gpu.memory"))).isEqualTo(20L << 30);

        restartManager();
        halves.setActive(false);
        whole.awaitRunning();
        eventually(() -> assertThat(allocatedOn(gated)).containsExactlyInAnyOrder("whole", "d1"));
    }

    private void open(String... clusters) {
        tenant.open(100, clusters);
        tenant.editQueue("""
                {resourceGroups: [{coveredResources: [cpu, memory, example.com/gpu, gpu.memory], flavors: [{name: NAME, resources: [
                  {name: cpu, nominalQuota: 100}, {name: memory, nominalQuota: 1Ti},
                  {name: example.com/gpu, nominalQuota: 100}, {name: gpu.memory, nominalQuota: 1Ti}]}]}]}""");
    }

    /** The driver's class is named by the first label of its own name. */
    private void publish(Fleet.Cluster cluster, String driver, String node, String more, String... devices) {
        String name = driver.substring(0, driver.indexOf('.'));
        cluster.apply("""
                apiVersion: resource.k8s.io/v1
                kind: DeviceClass
                metadata: {name: %1$s}
                spec: {selectors: [{cel: {expression: "device.driver == '%2$s'"}}]}
                ---
                apiVersion: resource.k8s.io/v1
                kind: ResourceSlice
                metadata: {name: %1$s}
                spec: {driver: %2$s, nodeName: %3$s, pool: {name: %3$s, generation: 1, resourceSliceCount: 1}, devices: %4$s, %5$s}
                """.formatted(name, driver, node, List.of(devices), more));
        afterwards(() -> cluster.kubectl("delete", "resourceslice", name));
    }

    private static String gpu(int index, String model, int numa) {
        return "{name: %s, attributes: {model: {string: %s}, numa: {int: %d}}}".formatted("d" + index, model, numa);
    }

    private static String selector(String driver, String test) {
        return "selectors: [{cel: {expression: \"device.attributes['%s'].%s\"}}]".formatted(driver, test);
    }

    private static String template(String name, String deviceClass, int count, String more) {
        return """
                apiVersion: resource.k8s.io/v1
                kind: ResourceClaimTemplate
                metadata: {name: %s, namespace: NAME}
                spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: %s, count: %d, %s}}]}}}
                """.formatted(name, deviceClass, count, more);
    }

    private static TestJob claiming(String name, String template) {
        return job(name)
                .withPod(pod -> pod.setResourceClaims(List.of(new PodResourceClaimBuilder()
                        .withName("gpu")
                        .withResourceClaimTemplateName(template)
                        .build())));
    }

    private static String charged(SubmittedJob job, String resource) {
        return Json.text(job.workload()
                .at("/status/admission/podSetAssignments/0/resourceUsage")
                .path(resource));
    }

    private List<String> allocatedOn(Fleet.Cluster cluster) {
        return list(cluster, "resourceclaims").stream()
                .flatMap(claim -> claim.at("/status/allocation/devices/results").findValuesAsString("device").stream())
                .toList();
    }

    private List<JsonNode> list(Fleet.Cluster cluster, String plural) {
        return Tenant.read(cluster, "%s/namespaces/%s/%s".formatted(API, tenant.name, plural))
                .path("items")
                .valueStream()
                .toList();
    }

    private void awaitStatus(String worker, String field, String gpus) {
        eventually(() ->
                assertThat(Json.strings(workerStatus(worker).path(field))).containsEntry("example.com/gpu", gpus));
    }

    private void restartManager() {
        fleet.manager().kill();
        fleet.manager().start();
        fleet.manager().awaitReady();
    }
}
