package fairlead.agent.core;

import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.api.Attempt;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import org.junit.jupiter.api.Test;

class OnlyOurOwnTest extends AgentHarness {
    @Test
    void anotherHubsCopyIsNeitherReportedNorDeletedEvenUnderTheSameAttempt() {
        see(JOB.type(), copyOf("hub-2"));
        see(POD, podOf("hub-2", "theirs", "n1"));
        assertThat(core.takeInventory().attempts()).isEmpty();

        remove(false);
        answer(findNoChildJobs(), listOf());

        assertThat(phase()).isEqualTo(Phase.GONE);
        assertThat(calls()).isEmpty();
    }

    @Test
    void anotherHubsCopyThatHoldsTheNameSurvivesTheCleanUp() {
        assign();
        answer(Verb.CREATE, CONFLICT);
        answer(Verb.GET, new Reply.Ok(copyOf("hub-2")));
        assertThat(phase()).isEqualTo(Phase.REJECTED);

        remove(false);
        answer(Verb.LIST, listOf());

        assertThat(phase()).isEqualTo(Phase.GONE);
        assertThat(calls()).isEmpty();
    }

    @Test
    void aJobThatTookTheCopysNameMeanwhileIsLeftAlone() {
        running();

        remove(true);
        answer(Verb.DELETE, CONFLICT);
        answer(Verb.GET, new Reply.Ok(changed(prepared(), "metadata: {uid: theirs}")));
        answer(Verb.LIST, listOf());

        assertThat(phase()).isEqualTo(Phase.GONE);
    }

    @Test
    void aCloneWithTheCopysLabelsDoesNotSpeakForTheAttempt() {
        see(JOB.type(), completed(changed(running(), "metadata: {name: clone, uid: clone-uid}")));

        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void anOrderForAnEarlierAttemptLeavesTheLaterOneRunning() {
        var later = new Attempt(ATTEMPT.workloadUid(), 2);
        see(
                JOB.type(),
                changed(Copies.withAttemptLabels(JOB, prepared(), "hub-1", later), "metadata: {uid: later-uid}"));

        remove(false);
        answer(findNoChildJobs(), listOf());

        assertThat(core.takeInventory().attempts())
                .extracting(AttemptReport::attempt, AttemptReport::phase)
                .containsExactlyInAnyOrder(tuple(ATTEMPT, Phase.GONE), tuple(later, Phase.RUNNING));
    }
}
