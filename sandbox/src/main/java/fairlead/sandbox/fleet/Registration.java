package fairlead.sandbox.fleet;

import static fairlead.sandbox.fleet.Sandbox.NAMESPACE;

import fairlead.api.Json;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.host.Wait;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Makes a worker known to the hub as a MultiKueue administrator would: a kubeconfig Secret and a MultiKueueCluster. */
record Registration(ControlPlane hub, FairleadProcess manager, ControlPlane worker, Optional<FairleadProcess> agent) {
    void create(Network network) {
        String kubeconfig = network.route(worker.name(), worker.serviceAccount(NAMESPACE, "fairlead-hub"))
                .kubeconfig();
        hub.client()
                .resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(NAMESPACE)
                        .withName(secret())
                        .endMetadata()
                        .addToStringData("kubeconfig", kubeconfig)
                        .build())
                .create();
        hub.apply("""
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: MultiKueueCluster
                metadata:
                  name: %s
                spec:
                  clusterSource:
                    kubeConfig:
                      locationType: Secret
                      location: %s
                """.formatted(worker.name(), secret()));
    }

    /** Waits until the hub shows the worker Ready, through its agent if it has one. */
    void awaitReady() {
        String link = agent.isPresent() ? "Agent" : "Kubeconfig";
        Wait.until(
                "WorkerCluster %s to be Ready with link %s".formatted(worker.name(), link),
                () -> {
                    manager.started();
                    agent.ifPresent(FairleadProcess::started);
                    JsonNode status = status();
                    return Json.text(status.path("link")).equals(link) && isReady(status);
                },
                () -> "Its status is %s. See %s.".formatted(status(), manager.log()));
    }

    void delete() {
        hub.kubectl(
                "delete",
                "--ignore-not-found",
                "--namespace=" + NAMESPACE,
                "multikueuecluster/" + worker.name(),
                "workercluster/" + worker.name(),
                "secret/" + secret());
    }

    private String secret() {
        return worker.name() + "-secret";
    }

    private JsonNode status() {
        String found = hub.client().raw("/apis/fairlead.dev/v1alpha1/workerclusters/" + worker.name());
        return Json.MAPPER.readTree(Objects.requireNonNullElse(found, "{}")).path("status");
    }

    private static boolean isReady(JsonNode status) {
        return status.path("conditions")
                .valueStream()
                .anyMatch(condition -> Json.text(condition.path("type")).equals("Ready")
                        && Json.text(condition.path("status")).equals("True"));
    }
}
