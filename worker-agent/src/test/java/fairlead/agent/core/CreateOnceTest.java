package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.api.Attempt;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CreateOnceTest extends AgentHarness {
    @Test
    void createsALabelledCopyUnderTheJobsOwnName() {
        assign();
        var create = expect(Verb.CREATE);
        assertThat(phase()).isEqualTo(Phase.CREATING);

        answer(create, new Reply.Ok(copy()));

        assertThat(create.request().key()).isEqualTo(TRAIN);
        assertThat(Attempt.of(Meta.of(create.request().body()).labels(), "hub-1"))
                .contains(ATTEMPT);
        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void aCopyWhoseInjectionTheWorkerPrunedIsRejected() {
        assign();

        answer(Verb.CREATE, new Reply.Ok(changed(copy(), "spec: {template: {metadata: null}}")));

        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).contains("its operator drops the fields");
    }

    @Test
    void aCopyThatIsFoundSaysWhereItCameFromWhileItRunsAndOnceItHasEnded() {
        var found = copy();
        found.withObject("/metadata/annotations").put("fairlead.dev/provenance", "stated");

        see(JobKinds.BUILT_IN.ofObject(found).orElseThrow().type(), found);
        assertThat(report().provenance()).isEqualTo("stated");

        see(JobKinds.BUILT_IN.ofObject(found).orElseThrow().type(), completed(found));
        assertThat(phase()).isEqualTo(Phase.ENDED);
        assertThat(report().provenance()).isEqualTo("stated");
    }

    @Test
    void aRepeatedAssignmentCreatesNothingButIsAnswered() {
        running();
        var told = report();

        assign();

        assertThat(calls()).isEmpty();
        assertThat(core.takeDelta().orElseThrow().attempts()).containsExactly(told);
    }

    @Test
    void anAssignmentRepeatedDuringTheCreateSendsNoSecondOne() {
        assign();
        expect(Verb.CREATE);

        assign();

        assertThat(calls()).isEmpty();
    }

    @Test
    void aRestartedAgentAdoptsTheCopyThatItFinds() {
        see(JOB.type(), copy());
        assertThat(core.takeInventory().attempts())
                .extracting(AttemptReport::attempt, AttemptReport::phase)
                .containsExactly(tuple(ATTEMPT, Phase.RUNNING));

        assign();

        assertThat(calls()).isEmpty();
    }

    @Test
    void aCopyThatSomeoneDeletedIsNeverCreatedAgain() {
        seeDeleted(JOB.type(), running());

        assign();
        pass(Duration.ofMinutes(1));

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.INTERRUPTED);
    }

    @Test
    void aCopyThatSomeoneSuspendedIsInterrupted() {
        see(JOB.type(), changed(running(), "spec: {suspend: true}"));

        assertThat(phase()).isEqualTo(Phase.INTERRUPTED);
    }

    @Test
    void aTakenNameIsARejection() {
        assign();
        answer(Verb.CREATE, CONFLICT);
        answer(Verb.GET, new Reply.Ok(changed(prepared(), "metadata: {uid: theirs}")));

        assertThat(report())
                .isEqualTo(AttemptReport.of(
                        ATTEMPT,
                        TRAIN,
                        Phase.REJECTED,
                        "it already has a Job named ml/train. Delete that one, or give this one another name."));
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 403, 404, 422})
    void aDenialIsPassedOnAndNotRetried(int code) {
        assign();
        answer(Verb.CREATE, new Reply.Refused(code, "the worker's own words"));
        pass(Duration.ofMinutes(1));

        assertThat(calls()).isEmpty();
        assertThat(report()).isEqualTo(AttemptReport.of(ATTEMPT, TRAIN, Phase.REJECTED, "the worker's own words"));
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 429})
    void aTransientRefusalIsRetriedAfterAPause(int code) {
        assign();
        answer(Verb.CREATE, new Reply.Refused(code, "not now"));
        assertThat(calls()).isEmpty();
        assertThat(report()).isEqualTo(AttemptReport.of(ATTEMPT, TRAIN, Phase.CREATING, "not now"));

        pass(Duration.ofSeconds(1));

        expect(Verb.CREATE);
    }

    @Test
    void aCreateThatLandedWithoutAnAnswerIsRecognisedAsOurOwn() {
        assign();
        answer(Verb.CREATE, NO_ANSWER);
        pass(REQUEST_TIMEOUT);
        answer(Verb.GET, new Reply.Ok(copy()));

        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void aWorkerThatNeverAnswersCreatesIsGivenUpOn() {
        assign();
        for (int second = 0; second < 60; second++) {
            for (var call : calls()) {
                Reply nothingThere = call.request().verb() == Verb.LIST ? listOf() : NOT_FOUND;
                answer(call, call.request().writes() ? NO_ANSWER : nothingThere);
            }
            pass(Duration.ofSeconds(1));
        }

        assertThat(report()).isEqualTo(AttemptReport.of(ATTEMPT, TRAIN, Phase.REJECTED, "timed out"));
    }

    @Test
    void aLateAnswerDoesNotUndoWhatTheWatchHasShown() {
        assign();
        var create = expect(Verb.CREATE);
        var created = copy();
        see(JOB.type(), changed(created, "status: {active: 3}"));

        answer(create, new Reply.Ok(created));

        assertThat(report().status()).isEqualTo(yaml("{active: 3}"));
    }

    @Test
    void aCopyThatTheWatchNeverShowsIsLookedUp() {
        assign();
        answer(Verb.CREATE, new Reply.Ok(copy()));

        pass(Duration.ofMinutes(1));
        answer(Verb.GET, NOT_FOUND);

        assertThat(phase()).isEqualTo(Phase.INTERRUPTED);
    }

    @Test
    void anUnknownKindIsRejected() {
        core.obey(new Message.Assign(ATTEMPT, prepared().put("kind", "Novelty"), Progress.NONE));

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).isEqualTo("it does not serve this kind of job. Install its CRD there.");
    }

    @Test
    void aBurstOfAssignmentsIsSentAFewAtATime() {
        IntStream.range(0, 100)
                .forEach(i -> core.obey(new Message.Assign(new Attempt("uid-" + i, 1), prepared(), Progress.NONE)));
        var first = calls();
        assertThat(first).hasSize(16);
        assertThat(calls()).isEmpty();

        answer(first.get(0), new Reply.Refused(403, "no"));

        expect(Verb.CREATE);
    }
}
