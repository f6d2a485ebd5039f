package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.Fleet;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Collections;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A job of any kind on the hub, seen through its Workload. */
interface Queued {
    Fleet fleet();

    String namespace();

    String name();

    String uid();

    /** A missing node until it exists, and after it has gone. */
    default JsonNode workload() {
        String path = "%s/namespaces/%s/workloads?labelSelector=%s%%3D%s"
                .formatted(Tenant.KUEUE, namespace(), Names.JOB_UID_LABEL, uid());
        return Tenant.read(fleet().hub(), path).at("/items/0");
    }

    default String workloadName() {
        eventually(() -> assertThat(workload().isMissingNode())
                .as("no Workload for " + name())
                .isFalse());
        return Json.text(workload().at("/metadata/name"));
    }

    default Conditions conditions() {
        return Conditions.of(workload().path("status"));
    }

    default String cluster() {
        return Json.text(workload().at("/status/clusterName"));
    }

    default Fleet.Worker awaitAssigned() {
        eventually(() -> assertThat(cluster())
                .as("the cluster of %s; Workload: %s", name(), workload().path("status"))
                .isNotEmpty());
        return fleet().worker(cluster());
    }

    default void awaitWaiting(String reason, String text) {
        eventually(() -> {
            Conditions conditions = conditions();
            assertThat(conditions.message("QuotaReserved")).contains(text);
            assertThat(conditions.reason("QuotaReserved")).isEqualTo(reason);
        });
        assertThat(cluster()).isEmpty();
    }

    /** The reason for each attempt that has been withdrawn and has stopped. */
    default List<String> evictions() {
        return workload()
                .at("/status/schedulingStats/evictions")
                .valueStream()
                .flatMap(entry ->
                        Collections.nCopies(entry.path("count").asInt(0), Json.text(entry.path("reason"))).stream())
                .toList();
    }

    default void awaitEvent(String reason, String text) {
        eventually(() -> assertThat(events())
                .as("events of %s; Workload: %s", name(), workload().path("status"))
                .anyMatch(event -> event.startsWith(reason + ":") && event.contains(text)));
    }

    default List<String> events() {
        return fleet()
                .hub()
                .client()
                .v1()
                .events()
                .inNamespace(namespace())
                .withField("involvedObject.uid", uid())
                .list()
                .getItems()
                .stream()
                .map(event -> event.getReason() + ": " + event.getMessage())
                .toList();
    }

    /** Such as {@code master=1 worker=2}. */
    default String podSets() {
        return workload()
                .at("/spec/podSets")
                .valueStream()
                .map(podSet -> Json.text(podSet.path("name")) + "=" + Json.text(podSet.path("count")))
                .collect(joining(" "));
    }

    default void setActive(boolean active) {
        fleet().hub()
                .client()
                .genericKubernetesResources("kueue.x-k8s.io/v1beta2", "Workload")
                .inNamespace(namespace())
                .withName(workloadName())
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"active\":" + active + "}}");
    }

    default void awaitCondition(String type) {
        eventually(() -> assertThat(conditions().isTrue(type))
                .as("%s is %s; Workload: %s", name(), type, workload().path("status"))
                .isTrue());
    }
}
