package fairlead.e2e.scenarios.workers;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.sandbox.fleet.Sandbox;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SystemNamespaceIT extends Scenario {
    @ParameterizedTest
    @ValueSource(strings = {"kube-system", "fairlead-system"})
    void aWorkerWithNoLimitsRefusesAJobThere(String namespace, Sandbox sandbox) {
        tenant.open(10, "worker1");
        tenant.createAll("""
                {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: NAME, namespace: %s},
                 spec: {clusterQueue: NAME}}""".formatted(namespace));
        Job wanted = job(tenant.name)
                .labelled(Names.QUEUE_LABEL, tenant.name)
                .with(it -> {
                    it.getSpec().setSuspend(true);
                    it.getSpec().setManagedBy(Names.MANAGED_BY);
                })
                .build();
        fleet.hub().client().resource(wanted).inNamespace(namespace).create();
        SubmittedJob job = SubmittedJob.find(fleet, namespace, tenant.name);
        afterwards(() -> {
            fleet.hub().kubectl("delete", "job.batch,localqueue", tenant.name, "--namespace=" + namespace);
            eventually(() -> assertThat(job.workload().isMissingNode()).isTrue());
        });

        job.awaitWaiting("FitsNoCluster", "namespace %s belongs to the system".formatted(namespace));

        assertThat(sandbox.worker("worker1").controlPlane().audit().writes())
                .noneMatch(write ->
                        write.namespace().equals(namespace) && write.name().equals(tenant.name));
    }
}
