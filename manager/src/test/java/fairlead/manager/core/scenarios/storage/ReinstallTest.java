package fairlead.manager.core.scenarios.storage;

import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.harness.CoreFixture;
import org.junit.jupiter.api.Test;

class ReinstallTest extends CoreFixture {
    @Test
    void aJobThatEndedAfterAnUninstallHasItsResultStoredAndItsCopyRemoved() {
        connect("worker1");
        var attempt = submit();

        restartManager();
        editWorkload("metadata: {finalizers: null}");
        var worker = connect("worker1", report(attempt, Phase.ENDED));

        assertThat(Meta.of(workload()).finalizers()).containsExactly(Names.FINALIZER);
        assertThat(workloadConditions().isTrue("Finished")).isTrue();
        assertThat(worker.assigned()).isEmpty();
        editJob("metadata: {annotations: {fairlead.dev/keep-finished: 0s}}");
        assertThat(worker.removals()).containsExactly(new Message.Remove(attempt, "ml", false));
    }
}
