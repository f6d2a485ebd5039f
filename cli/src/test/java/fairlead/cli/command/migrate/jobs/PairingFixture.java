package fairlead.cli.command.migrate.jobs;

import static fairlead.cli.command.migrate.jobs.HandOverTest.merge;
import static fairlead.cli.command.migrate.jobs.HandOverTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** A hub and the worker east as Kueue leaves them. The writes are applied one at a time, as in a move that keeps breaking off. */
abstract class PairingFixture {

    private static final Fate.Setting SETTING =
            new Fate.Setting(JobKinds.BUILT_IN, ReferencedObjects.NONE, Set.of("east"), Set.of("dispatch"));
    static final HandOver HAND_OVER = new HandOver(SETTING, "hub-id", "hub-1", Instant.parse("2030-01-01T12:00:00Z"));
    static final HandBack HAND_BACK = new HandBack("multikueue");

    static final String ON_EAST = """
            status:
              clusterName: east
              admission: {clusterQueue: batch, podSetAssignments: [{name: main, count: 2}]}
              admissionChecks: [{name: dispatch, state: Ready}]
              conditions: [{type: Admitted, status: 'True'}]
            """;
    static final String ON_HUB = """
            status:
              admission: {clusterQueue: local, podSetAssignments: [{name: main, count: 2}]}
              conditions: [{type: Admitted, status: 'True'}]
            """;

    final List<ObjectNode> hub = new ArrayList<>();
    final List<ObjectNode> east = new ArrayList<>();

    ObjectNode workload(String name, String owner, String status) {
        return add(hub, """
                kind: Workload
                metadata: {name: %s, ownerReferences: [%s]}
                spec: {podSets: [{name: main, count: 2, template: {spec: {priority: 0, containers: [{name: main}]}}}]}
                """.formatted(name, owner)).setAll(yaml(status));
    }

    static ObjectNode add(List<ObjectNode> cluster, String manifest) {
        ObjectNode object = yaml(manifest);
        object.withObjectProperty("metadata").put("namespace", "ml").set("uid", object.at("/metadata/name"));
        cluster.add(object);
        return object;
    }

    List<Fate> fates() {
        return works().stream().map(work -> Fate.of(work, SETTING)).toList();
    }

    List<KueueJob> works() {
        Map<ObjectKey, Map<String, ObjectNode>> mirrors = new TreeMap<>();
        workloads(east).forEach((key, mirror) -> mirrors.put(key, Map.of("east", mirror)));
        return Pairing.of(
                workloads(hub),
                jobs(hub),
                jobs(east).stream().map(job -> new KueueJob.Copy("east", job)).toList(),
                mirrors);
    }

    private static Map<ObjectKey, ObjectNode> workloads(List<ObjectNode> cluster) {
        Map<ObjectKey, ObjectNode> workloads = new TreeMap<>();
        cluster.stream()
                .filter(object -> !object.has("apiVersion"))
                .forEach(workload -> workloads.put(ObjectKey.of(workload), workload));
        return workloads;
    }

    private static List<KueueJob.Job> jobs(List<ObjectNode> cluster) {
        return cluster.stream()
                .flatMap(object ->
                        JobKinds.BUILT_IN.ofObject(object).map(kind -> new KueueJob.Job(kind, object)).stream())
                .toList();
    }

    void applyAll(Function<KueueJob, List<Write>> plan) {
        for (int made = 0; ; made++) {
            List<Write> writes =
                    works().stream().flatMap(work -> plan.apply(work).stream()).toList();
            if (writes.isEmpty()) {
                return;
            }
            assertThat(made).as("%s", writes).isLessThan(20);
            Request request = writes.get(0).request();
            List<ObjectNode> cluster = writes.get(0).cluster().equals(Fate.HUB) ? hub : east;
            ObjectNode stored = cluster.stream()
                    .filter(object -> ObjectKey.of(object).equals(request.key()))
                    .findFirst()
                    .orElseThrow();
            if (request.verb() == Request.Verb.DELETE) {
                cluster.remove(stored);
            } else {
                Json.remove(request.body(), "/metadata/resourceVersion");
                if (request.body().has("spec") && stored.path("metadata").has("generation")) {
                    Json.put(stored, "/metadata/generation", Meta.of(stored).generation() + 1);
                }
                merge(stored, request.body());
            }
        }
    }
}
