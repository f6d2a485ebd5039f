package fairlead.agent.core;

import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.PodHealth;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A Job's progress is handed to the hub when its copy stops, and given to the next copy before that starts. */
class CarriedProgressTest extends AgentHarness {
    private static final Progress DONE = new Progress(83, 2, "0-82", "");
    private static final String DONE_STATUS = "succeeded: 83, failed: 2, completedIndexes: 0-82";
    private static final Reply FORBIDDEN = new Reply.Refused(403, "cannot patch jobs");

    @Test
    void aCopyIsResumedOnlyOnceItsStatusHoldsTheProgress() {
        var created = createWaiting();
        assertThat(created.at("/spec/suspend").asBoolean()).isTrue();

        var restored = changed(created, "status: {%s}".formatted(DONE_STATUS));
        assertThat(answer(Verb.PATCH_STATUS, new Reply.Ok(restored)).body().path("status"))
                .isEqualTo(restored.path("status"));
        assertThat(phase()).isEqualTo(Phase.CREATING);

        var resume = answer(Verb.PATCH, new Reply.Ok(changed(restored, "spec: {suspend: false}")))
                .body();
        assertThat(resume.path("spec")).isEqualTo(yaml("suspend: false"));
        assertThat(resume.at("/metadata/annotations"))
                .isEqualTo(Json.object().putNull(Names.AWAITS_PROGRESS_ANNOTATION));
        assertThat(phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void anEarlierOrderThatIsRepeatedDoesNotMakeTheCopyWaitForTheHubAgain() {
        see(JOB.type(), changed(running(), "{spec: {suspend: true}, status: {%s}}".formatted(DONE_STATUS)));
        findNoPods();

        core.obey(new Message.Remove(ATTEMPT, "ml", true, DONE));
        core.obey(new Message.Remove(ATTEMPT, "ml", true, Progress.NONE));

        expect(Verb.DELETE);
    }

    @Test
    void aStatusThatTheControllerHasWrittenMeanwhileIsReadAgain() {
        var created = createWaiting();

        answer(Verb.PATCH_STATUS, CONFLICT);
        answer(Verb.GET, new Reply.Ok(changed(created, "status: {ready: 0}")));

        assertThat(expect(Verb.PATCH_STATUS).request().body().path("status")).isEqualTo(DONE.toStatus());
    }

    @Test
    void anAgentThatHasRestartedAsksForTheProgressAndGoesOnWhereTheCopyStands() {
        var found = changed(
                Copies.withAttemptLabels(JOB, waiting(), "hub-1", ATTEMPT),
                "{metadata: {uid: copy-uid}, status: {%s}}".formatted(DONE_STATUS));
        see(JOB.type(), found);
        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.CREATING);
        assertThat(report().note()).contains("waits for the job's progress");

        core.obey(new Message.Assign(ATTEMPT, waiting(), DONE));

        assertThat(expect(Verb.PATCH).request().body().path("spec")).isEqualTo(yaml("suspend: false"));
    }

    @Test
    void aCopyWhoseStatusMayNotBeWrittenNeverStarts() {
        createWaiting();

        answer(Verb.PATCH_STATUS, FORBIDDEN);
        pass(Duration.ofSeconds(20));

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
        assertThat(report().note()).contains("cannot patch jobs");
    }

    @Test
    void aCopyWhoseStatusLosesPartOfTheProgressNeverStarts() {
        var created = createWaiting();

        answer(Verb.PATCH_STATUS, new Reply.Ok(changed(created, "status: {succeeded: 83}")));

        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.REJECTED);
    }

    @Test
    void aCopyThatContinuesAndGetsNoPodIsStalled() {
        see(
                JOB.type(),
                changed(
                        createWaiting(),
                        "{spec: {suspend: false, completions: 200}, status: {%s}}".formatted(DONE_STATUS)));

        assertThat(report().stalled()).isTrue();
    }

    @Test
    void aCopyIsSuspendedAndStaysUntilTheHubHasStoredItsLastCount() {
        var copy = working();
        see(POD, ownPod("a", "n1"));

        stop(DONE);
        var suspended = changed(copy, "spec: {suspend: true}");
        assertThat(answer(Verb.PATCH, new Reply.Ok(suspended)).body().path("spec"))
                .isEqualTo(yaml("suspend: true"));
        assertThat(calls()).isEmpty();

        see(POD, terminating(ownPod("a", "n1")));
        see(JOB.type(), changed(suspended, """
                status: {active: 0, succeeded: 84, completedIndexes: 0-83, conditions: [{type: Suspended, status: 'True'}]}"""));
        assertThat(calls()).isEmpty();
        assertThat(phase()).isEqualTo(Phase.INTERRUPTED);
        var last = JOB.progressIn(report().status());
        assertThat(last).isEqualTo(new Progress(84, 2, "0-83", ""));

        stop(last);
        assertThat(expect(Verb.DELETE).request().key()).isEqualTo(TRAIN);
    }

    @Test
    void aCopyThatMayNotBeSuspendedIsDeletedOnceItsProgressIsStored() {
        working();

        stop(Progress.NONE);
        answer(Verb.PATCH, FORBIDDEN);
        assertThat(calls()).isEmpty();

        stop(DONE);
        assertThat(expect(Verb.DELETE).request().key()).isEqualTo(TRAIN);
    }

    @Test
    void theProgressOfACopyThatSomeoneDeletesIsKeptWithoutThePodsThatThisKills() {
        var dying = changed(
                terminating(working()),
                "status: {succeeded: 84, completedIndexes: 0-83, failed: 5, failedIndexes: 84-86}");
        see(JOB.type(), dying);
        seeDeleted(JOB.type(), dying);

        stop(DONE);
        assertThat(calls()).isEmpty();
        assertThat(JOB.progressIn(report().status())).isEqualTo(new Progress(84, 2, "0-83", ""));

        stop(new Progress(84, 2, "0-83", ""));
        answer(Verb.LIST, listOf());
        assertThat(phase()).isEqualTo(Phase.GONE);
    }

    @Test
    void aManagerThatDoesNotAskForTheProgressIsNotWaitedFor() {
        working();

        core.obey(new Message.Remove(ATTEMPT, "ml", true, null));

        assertThat(expect(Verb.DELETE).request().key()).isEqualTo(TRAIN);
    }

    @Test
    void aRunningCopyIsReportedWithThePodsThatAreUnwell() {
        running();

        see(POD, changed(ownPod("a", "n1"), "status: {conditions: [{type: Ready, status: 'True'}]}"));
        see(POD, ownPod("b", "n1"));
        see(POD, terminating(ownPod("c", "n1")));

        assertThat(report().health()).isEqualTo(new PodHealth(1, List.of("b")));
    }

    @Test
    void jobsAreOfferedAsResumableOnceTheAgentMayPatchThem() {
        var served = KindSupport.serving(JobKinds.BUILT_IN.names());
        assertThat(core.takeInventory().kinds().resumable()).isEmpty();

        core.setPatchable(Set.of(JOB.type(), JOB_SET.type()));

        assertThat(core.setSupport(served)).isTrue();
        assertThat(core.takeInventory().kinds().resumable()).containsExactly("batch/job");
        assertThat(core.setSupport(served)).isFalse();
    }

    private void stop(Progress stored) {
        core.obey(new Message.Remove(ATTEMPT, "ml", true, stored));
    }

    private ObjectNode working() {
        var copy =
                changed(running(), "status: {startTime: '2030-01-01T11:00:00Z', active: 3, %s}".formatted(DONE_STATUS));
        see(JOB.type(), copy);
        findNoPods();
        return copy;
    }

    private ObjectNode createWaiting() {
        core.obey(new Message.Assign(ATTEMPT, waiting(), DONE));
        Call create = expect(Verb.CREATE);
        var created = changed(create.request().body(), "metadata: {uid: copy-uid}");
        answer(create, new Reply.Ok(created));
        return created;
    }

    private static ObjectNode waiting() {
        var job = prepared();
        Copies.awaitProgress(JOB, job, DONE);
        return job;
    }
}
