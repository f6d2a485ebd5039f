package fairlead.e2e.scenarios.placement;

import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.LongWait;
import fairlead.e2e.harness.Portable;
import io.fabric8.kubernetes.api.model.EnvFromSource;
import io.fabric8.kubernetes.api.model.SecretEnvSource;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** worker1, which is tried first, lacks something that the pods need. */
@Portable
class MissingOnWorkerIT extends Scenario {
    @Test
    @LongWait
    void aMissingSecretIsNamedAndAnotherClusterIsTried() {
        tenant.open();
        tenant.tryKubectl(worker2, "create", "secret", "generic", "token").orThrow();
        var token = new EnvFromSource(null, null, new SecretEnvSource("token", false));

        assertMovesForWantOf(
                "Secret \"token\"",
                job("secretive").withPod(pod -> pod.getContainers().get(0).setEnvFrom(List.of(token))));
    }

    @Test
    @LongWait
    @Tag("slow")
    void aMissingServiceAccountIsNamedAndAnotherClusterIsTried() {
        tenant.open();
        tenant.tryKubectl(worker2, "create", "serviceaccount", "trainer").orThrow();

        assertMovesForWantOf(
                "ServiceAccount \"trainer\"", job("accountable").withPod(pod -> pod.setServiceAccountName("trainer")));
    }

    private void assertMovesForWantOf(String object, TestJob needy) {
        SubmittedJob job = tenant.submit(needy.brief());

        job.awaitEvent(
                "MissingOnWorker",
                "worker1 could not start the copy: %s does not exist in namespace %s".formatted(object, tenant.name));
        assertThat(job.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        assertThat(job.evictions()).containsExactly("MissingOnWorker");
        assertThat(job.on(worker1)).isNull();
    }
}
