package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport.Phase;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A job is created again while the finished copy of its predecessor is still on the worker. */
class NameConflictTest extends AgentHarness {
    @Test
    void theNewCopyWaitsForTheOldCopyToGo() {
        assign();
        collideWithCopyOf("hub-1");
        assertThat(phase()).isEqualTo(Phase.CREATING);

        pass(Duration.ofSeconds(1));
        answer(Verb.CREATE, new Reply.Ok(copy()));

        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void theNewCopyIsRejectedIfTheOldCopyStays() {
        assign();
        collideWithCopyOf("hub-1");

        pass(Duration.ofSeconds(30));
        collideWithCopyOf("hub-1");

        assertThat(phase()).isEqualTo(Phase.REJECTED);
    }

    @Test
    void theNewCopyDoesNotWaitForAnotherHubsCopy() {
        assign();

        collideWithCopyOf("hub-2");

        assertThat(phase()).isEqualTo(Phase.REJECTED);
    }

    private void collideWithCopyOf(String origin) {
        answer(Verb.CREATE, CONFLICT);
        answer(
                Verb.GET,
                new Reply.Ok(completed(Copies.withAttemptLabels(JOB, prepared(), origin, new Attempt("earlier", 1)))));
    }
}
