package fairlead.e2e.scenarios.workers;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.Scenario;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.AuditLog;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Sandbox;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A scenario about how the manager reaches a worker. */
abstract class LinkScenario extends Scenario {
    static final String SYSTEM = "--namespace=" + Sandbox.NAMESPACE;

    String link(String worker) {
        return Json.text(workerStatus(worker).path("link"));
    }

    void awaitReady(String worker, String link) {
        eventually(() -> {
            JsonNode status = workerStatus(worker);
            assertThat(Json.text(status.path("link"))).isEqualTo(link);
            assertThat(Conditions.of(status).isTrue("Ready"))
                    .as(status.toString())
                    .isTrue();
        });
    }

    void awaitNotReady(String worker, String reason, String text) {
        eventually(() -> {
            Conditions conditions = Conditions.of(workerStatus(worker));
            assertThat(conditions.message("Ready")).contains(text);
            assertThat(conditions.reason("Ready")).isEqualTo(reason);
            assertThat(conditions.isTrue("Ready")).isFalse();
        });
    }

    void awaitKubeconfig(String worker, boolean valid, String reason, String text) {
        eventually(() -> {
            Conditions conditions = Conditions.of(workerStatus(worker));
            assertThat(conditions.message("KubeconfigValid")).contains(text);
            assertThat(conditions.reason("KubeconfigValid")).isEqualTo(reason);
            assertThat(conditions.isTrue("KubeconfigValid")).isEqualTo(valid);
        });
    }

    void setSource(String cluster, String source) {
        JsonNode patch = Manifest.parse("[{op: replace, path: /spec/clusterSource, value: %s}]".formatted(source));
        fleet.hub().kubectl("patch", "multikueuecluster", cluster, "--type=json", "--patch=" + patch);
    }

    /** Each link runs an agent under a new name, so this changes with every reconnect. */
    static String leaseHolder(Fleet.Cluster worker) {
        return worker.kubectl("get", "leases", SYSTEM, "--output=jsonpath={.items[*].spec.holderIdentity}");
    }

    /** The IDs of the tokens with which the manager has renewed the worker's Lease, oldest first. */
    static List<String> tokensInUse(ControlPlane worker) {
        return worker.audit().writes().stream()
                .filter(write -> write.user().equals(FAIRLEAD_USERS + "fairlead-hub"))
                .filter(write -> write.resource().equals("leases") && write.succeeded())
                .map(AuditLog.Write::token)
                .distinct()
                .toList();
    }
}
