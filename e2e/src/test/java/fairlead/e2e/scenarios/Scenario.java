package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Secrets;
import fairlead.e2e.Fleet;
import fairlead.e2e.SharedSandbox;
import fairlead.e2e.backend.PodHistory;
import fairlead.e2e.sandbox.Sandbox;
import fairlead.e2e.sandbox.SandboxWorker;
import fairlead.e2e.sandbox.WorkerSpec;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Gives each test the shared fleet and a tenant of its own. Tests run at the same time, unless {@link Alone}. */
@ExtendWith(SharedSandbox.class)
abstract class Scenario {
    static final String FAIRLEAD_USERS = "system:serviceaccount:fairlead-system:";

    Fleet fleet;
    Tenant tenant;
    Fleet.Worker worker1;
    Fleet.Worker worker2;

    /** Null outside the sandbox. */
    PrivateNodes nodes;

    /** The fleet without the workers that other tests add and remove. */
    private record OwnView(Fleet.Cluster hub, Fleet.Component manager, List<Fleet.Worker> workers) implements Fleet {}

    private final List<Fleet.Worker> workers = new ArrayList<>();
    private final Deque<Runnable> removals = new ArrayDeque<>();
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private LongSupplier podCount;

    @BeforeEach
    void openTenant(Fleet shared) {
        worker1 = shared.worker("worker1");
        worker2 = shared.worker("worker2");
        workers.addAll(List.of(worker1, worker2));
        fleet = new OwnView(shared.hub(), shared.manager(), workers);
        tenant = new Tenant(fleet);
        if (shared instanceof Sandbox sandbox) {
            nodes = new PrivateNodes(sandbox, tenant);
            podCount = () -> podsEverCreated(sandbox);
        } else {
            var history = new PodHistory(workers, tenant.name);
            removals.push(history::close);
            podCount = history::count;
        }
    }

    @AfterEach
    void closeTenant() {
        fleet.manager().start();
        fleet.manager().awaitReady();
        worker1.agent().start();
        worker2.agent().start();
        try {
            cleanUps.forEach(Runnable::run);
            tenant.close();
        } finally {
            if (nodes != null) {
                nodes.close();
            }
            removals.forEach(Runnable::run);
        }
    }

    /** A worker for this test only. No other test may use the name. */
    SandboxWorker addWorker(Sandbox sandbox, WorkerSpec spec) {
        SandboxWorker worker = sandbox.addWorker(spec);
        workers.add(worker);
        removals.push(() -> sandbox.removeWorker(spec.name()));
        return worker;
    }

    void afterwards(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    JsonNode workerStatus(String name) {
        return Tenant.read(fleet.hub(), "/apis/fairlead.dev/v1alpha1/workerclusters/" + name)
                .path("status");
    }

    /** Stores a kubeconfig where a MultiKueueCluster can name it. */
    void putSecret(String name, String kubeconfig) {
        fleet.hub()
                .client()
                .resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(Sandbox.NAMESPACE)
                        .withName(name)
                        .endMetadata()
                        .addToData("kubeconfig", Secrets.encode(kubeconfig))
                        .build())
                .forceConflicts()
                .serverSideApply();
    }

    /** How many pods the workers' API servers have ever created for this tenant. */
    long podsEverCreated() {
        return podCount.getAsLong();
    }

    /** The same, from the audit logs. */
    long podsEverCreated(Sandbox sandbox) {
        return workers.stream()
                .flatMap(worker -> sandbox.worker(worker.name()).controlPlane().audit().writes().stream())
                .filter(write -> write.createdPod() && write.namespace().equals(tenant.name))
                .count();
    }

    /** Makes a cluster deny this tenant's Jobs that match a CEL expression, and returns what lifts that. */
    Runnable deny(Fleet.Cluster cluster, String when, String message) {
        cluster.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: NAME}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
                    resourceRules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}]
                  validations:
                  - {expression: "object.metadata.name != 'probe' && !(%s)", message: "%s"}
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: NAME}
                spec: {policyName: NAME, validationActions: [Deny]}
                """.formatted(when, message).replace("NAME", tenant.name));
        Runnable lift = () -> cluster.kubectl(
                "delete",
                "--ignore-not-found",
                "validatingadmissionpolicybinding,validatingadmissionpolicy",
                tenant.name);
        afterwards(lift);
        eventually(() -> assertThat(
                        tenant.tryKubectl(cluster, "create", "job", "probe", "--image=busybox", "--dry-run=server")
                                .err())
                .contains(message));
        return lift;
    }
}
