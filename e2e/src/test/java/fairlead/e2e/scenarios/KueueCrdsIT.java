package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.OwnSandbox;
import org.junit.jupiter.api.Test;

/** A hub as a MultiKueue installation leaves it: with Kueue's own CRDs, and an origin in its Configuration. */
@OwnSandbox(upstreamCrds = "kueue-v0.19.2", configuration = "multiKueue: {origin: former-hub}")
class KueueCrdsIT extends Scenario {
    @Test
    void aJobIsDispatchedUnderTheConfiguredOriginAndCompletes() {
        assertThat(fleet.hub().kubectl("get", "crds", "--output=name"))
                .as("a kind that only Kueue ships")
                .contains("provisioningrequestconfigs.kueue.x-k8s.io");
        tenant.open();

        Submitted job = tenant.submit(job("train"));

        job.awaitRunning();
        assertThat(job.on(worker1).getMetadata().getLabels()).containsEntry(Names.ORIGIN_LABEL, "former-hub");
        job.complete(1);
        job.awaitCondition("Finished");
    }
}
