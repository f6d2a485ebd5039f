package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.Fleet;
import fairlead.e2e.backend.Backend;
import fairlead.e2e.host.Outcome;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A namespace and a queue of one test's own, on a shared fleet. Its objects on the hub all bear its name. */
final class Tenant {
    static final String QUEUE = "batch";
    static final String KUEUE = "/apis/kueue.x-k8s.io/v1beta2";

    private static final AtomicInteger COUNT = new AtomicInteger();

    /** A fleet that is given outlives the run, and may still have the tenants of one that was cut short. */
    private static final String PREFIX = Backend.current() == Backend.FLEET
            ? "tenant-%s-".formatted(UUID.randomUUID().toString().substring(0, 6))
            : "tenant-";

    final String name = PREFIX + COUNT.incrementAndGet();
    private final Fleet fleet;

    Tenant(Fleet fleet) {
        this.fleet = fleet;
        createNamespace(fleet.hub());
    }

    void createNamespace(Fleet.Cluster cluster) {
        cluster.client()
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .build())
                .create();
    }

    /** A queue with ample quota over worker1 and worker2, in that order. */
    void open() {
        open(1000, "worker1", "worker2");
    }

    void open(int cpuQuota, String... clusters) {
        Stream.of(clusters).map(fleet::worker).forEach(this::createNamespace);
        createQueue(cpuQuota, "{}", clusters);
    }

    /** Only the objects on the hub. With no clusters, the queue runs its jobs on the hub. */
    void createQueue(int cpuQuota, String flavorSpec, String... clusters) {
        String dispatch = """
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: MultiKueueConfig
                metadata: {name: NAME}
                spec: {clusters: [%s]}
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: AdmissionCheck
                metadata: {name: NAME}
                spec:
                  controllerName: kueue.x-k8s.io/multikueue
                  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: NAME}
                ---
                """.formatted(String.join(", ", clusters));
        String checks = clusters.length == 0 ? "" : "admissionChecksStrategy: {admissionChecks: [{name: NAME}]}";
        String queue = """
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: ResourceFlavor
                metadata: {name: NAME}
                spec: %s
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: ClusterQueue
                metadata: {name: NAME}
                spec:
                  namespaceSelector: {}
                  %s
                  resourceGroups:
                  - coveredResources: [cpu, memory, nvidia.com/gpu]
                    flavors:
                    - name: NAME
                      resources:
                      - {name: cpu, nominalQuota: %s}
                      - {name: memory, nominalQuota: 10Ti}
                      - {name: nvidia.com/gpu, nominalQuota: 1000}
                ---
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: LocalQueue
                metadata: {name: batch, namespace: NAME}
                spec: {clusterQueue: NAME}
                """.formatted(flavorSpec, checks, Backend.current().cpu(cpuQuota));
        createAll(clusters.length == 0 ? queue : dispatch + queue);
    }

    /** Creates Kueue objects on the hub as strictly as {@link #apply}, for a fraction of kubectl's processor time. */
    void createAll(String manifests) {
        for (String document : manifests.replace("NAME", name).split("(?m)^---\n", -1)) {
            JsonNode object = Manifest.parse(document);
            String namespace = Json.text(object.at("/metadata/namespace"));
            String kind = Json.text(object.path("kind")).toLowerCase(Locale.ROOT);
            String path = "/apis/%s%s/%s?fieldValidation=Strict"
                    .formatted(
                            Json.text(object.path("apiVersion")),
                            namespace.isEmpty() ? "" : "/namespaces/" + namespace,
                            kind.replaceAll("s$", "se").replaceAll("y$", "ie") + "s");
            assertThat(fleet.hub().client().raw(path, "POST", object.toString()))
                    .as("what the hub made of a POST to " + path)
                    .isNotNull();
        }
    }

    /** Applies manifests on the hub, with NAME standing for the tenant's. */
    void apply(String manifests) {
        fleet.hub().apply(manifests.replace("NAME", name));
    }

    /** Merges YAML into the spec of the tenant's ClusterQueue. */
    void editQueue(String spec) {
        patch("ClusterQueue", name, "{spec: %s}".formatted(spec.replace("NAME", name)));
    }

    /** Merges YAML into a cluster-scoped Kueue object. */
    private void patch(String kind, String object, String yaml) {
        fleet.hub()
                .client()
                .genericKubernetesResources("kueue.x-k8s.io/v1beta2", kind)
                .withName(object)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Manifest.parse(yaml).toString());
    }

    /** Lets the queue's jobs preempt those of a lower priority, and makes a priority class of the tenant's name. */
    void allowPreemption() {
        createAll(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}");
        editQueue("{preemption: {withinClusterQueue: LowerPriority}}");
    }

    String kubectl(String... arguments) {
        return tryKubectl(fleet.hub(), arguments).orThrow();
    }

    Outcome tryKubectl(Fleet.Cluster cluster, String... arguments) {
        return cluster.tryKubectl(Stream.concat(Stream.of("--namespace=" + name), Stream.of(arguments))
                .toArray(String[]::new));
    }

    Submitted submit(TestJob job) {
        return track(create(fleet.hub(), job.build()));
    }

    Submitted track(Job created) {
        return new Submitted(
                fleet,
                name,
                created.getMetadata().getName(),
                created.getMetadata().getUid());
    }

    <T extends HasMetadata> T create(Fleet.Cluster cluster, T object) {
        return cluster.client().resource(object).inNamespace(name).create();
    }

    List<Job> jobsOn(Fleet.Cluster cluster) {
        return cluster.client().batch().v1().jobs().inNamespace(name).list().getItems();
    }

    JsonNode clusterQueueStatus() {
        return read(fleet.hub(), KUEUE + "/clusterqueues/" + name).path("status");
    }

    List<JsonNode> workloads() {
        return read(fleet.hub(), KUEUE + "/namespaces/" + name + "/workloads")
                .path("items")
                .valueStream()
                .toList();
    }

    /** The object at this path, or an empty one. */
    static JsonNode read(Fleet.Cluster cluster, String path) {
        return Json.MAPPER.readTree(Objects.requireNonNullElse(cluster.client().raw(path), "{}"));
    }

    void deleteJobs() {
        fleet.hub()
                .client()
                .batch()
                .v1()
                .jobs()
                .inNamespace(name)
                .withPropagationPolicy(DeletionPropagation.BACKGROUND)
                .delete();
    }

    /** Gives the fleet its room back. Every test thereby also shows that deletion leaves nothing behind. */
    void close() {
        assertThat(fleet.hub().client().pods().inNamespace(name).list().getItems())
                .as("pods on the hub")
                .isEmpty();
        deleteJobs();
        eventually(() -> assertThat(workloads()).isEmpty());
        for (Fleet.Worker worker : fleet.workers()) {
            eventually(() -> assertThat(jobsOn(worker))
                    .noneMatch(job -> job.getMetadata().getLabels().containsKey(Names.ORIGIN_LABEL)));
            worker.client().pods().inNamespace(name).withGracePeriod(0).delete();
        }
        for (String plural : List.of("clusterqueues", "admissionchecks", "multikueueconfigs", "resourceflavors")) {
            fleet.hub().client().raw(KUEUE + "/" + plural + "?fieldSelector=metadata.name%3D" + name, "DELETE", null);
        }
        if (Backend.current() == Backend.FLEET) {
            Stream.concat(Stream.of(fleet.hub()), fleet.workers().stream())
                    .forEach(cluster ->
                            cluster.client().namespaces().withName(name).delete());
        }
    }
}
