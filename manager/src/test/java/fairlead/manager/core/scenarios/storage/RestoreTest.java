package fairlead.manager.core.scenarios.storage;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.lifecycle.model.HubWorkload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The hub's objects come back from a backup into another cluster, with new UIDs and no status. */
class RestoreTest extends CoreFixture {
    private FakeAgent first;
    private Attempt attempt;
    private String provenance;
    private List<Change.Stored> whileQueued;

    @BeforeEach
    void startAJobOnWorker1() {
        first = connect("worker1");
        connect("worker2");
        editQueue("spec: {stopPolicy: Hold}");
        attempt = submit(gang("train", 1, 8));
        pass(Duration.ofSeconds(5));
        whileQueued = backup();
        editQueue("spec: {stopPolicy: None}");
        provenance = Meta.of(first.copy()).annotations().get(Names.PROVENANCE_ANNOTATION);
        first.say(copy(attempt, Phase.RUNNING));
    }

    @Test
    void aRunningCopyIsAdoptedWithItsQuotaAndEndsTheJob() {
        var admission = workload().at("/status/admission");
        restore(backup());
        var other = connect("worker2");
        var withCopy = connect("worker1", copy(attempt, Phase.RUNNING));

        assertThat(withCopy.received).contains(new Message.Welcome("hub-1", 7, true));
        assertThat(Meta.of(workload()).uid()).isNotEqualTo(attempt.workloadUid());
        assertThat(clusterOf("train")).isEqualTo("worker1");
        assertThat(workload().at("/status/admission")).isEqualTo(admission);
        assertThat(Conditions.of(statusOf("worker1")).has("UnknownCopies")).isFalse();
        assertThat(withCopy.removals()).isEmpty();

        withCopy.say(copy(attempt, Phase.ENDED));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(withCopy.assigned()).isEmpty();
        assertThat(other.assigned()).isEmpty();
    }

    @Test
    void aJobThatWasQueuedAtTheBackupWaitsForEveryWorkerAndThenGetsItsResult() {
        restore(whileQueued);
        editQueue("spec: {stopPolicy: None}");
        var other = connect("worker2");
        pass(Duration.ofMinutes(20));
        restartManager();
        var again = connect("worker2");

        assertThat(whyWaits("train").reason()).isEqualTo("HubRestored");
        assertThat(whyWaits("train").message()).contains("worker1", "fairlead give-up");

        connect("worker1", copy(attempt, Phase.ENDED));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(other.assigned()).isEmpty();
        assertThat(again.assigned()).isEmpty();
    }

    @Test
    void aJobThatNeverStartedRunsOnceTheSilentWorkerIsGivenUp() {
        restore(whileQueued);
        editQueue("spec: {stopPolicy: None}");
        connect("worker2");

        editWorker("worker1", "spec: {givenUp: true}");
        pass(Duration.ofSeconds(1));

        assertThat(clusterOf("train")).isEqualTo("worker2");
    }

    @Test
    void aWorkerThatHasReportedSinceTheRestoreHoldsNobodyUpWhenItGoesAway() {
        restore(backup());
        connect("worker2");
        connect("worker1", copy(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));
        restartManager();
        connect("worker2");

        submit(gang("other", 1, 1));

        assertThat(clusterOf("other")).isEqualTo("worker2");
    }

    @Test
    void aJobThatHadStartedAndHasNoCopyIsHeldUntilAPersonSaysToRunIt() {
        restore(backup());
        connect("worker1");
        connect("worker2");

        assertThat(whyWaits("train").reason()).isEqualTo("EarlierAttemptUnknown");

        editJob("metadata: {annotations: {%s: null}}".formatted(Names.LAST_ATTEMPT_ANNOTATION));

        assertThat(clusterOf("train")).isNotEmpty();
    }

    @Test
    void theIdentityMayBeRestoredAfterTheWorkersWhichAreRefusedUntilThen() {
        var backup = backup();
        Predicate<Change.Stored> isIdentity = stored -> stored.type().equals(HubIdentity.TYPE);
        restore(backup.stream().filter(isIdentity.negate()).toList());

        assertThat(dial("worker2", Link.AGENT, hello("agent-1", "worker2-uid")).goodbyes())
                .containsExactly("OriginChanged");
        assertThat(Conditions.of(statusOf("worker2")).message("Ready")).contains("hub-1", "fairlead-identity");

        storeAll(backup.stream().filter(isIdentity).map(RestoreTest::bare).toList());
        connect("worker1", copy(attempt, Phase.RUNNING));

        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    @Test
    void anOriginThatIsChangedUnderRunningJobsIsRefused() {
        var objects = backup();
        replaceHub("hub-1", Optional.of("another"));
        storeAll(objects);

        assertThat(dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid")).goodbyes())
                .containsExactly("OriginChanged");
        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    @Test
    void theLatestAttemptIsAdoptedAndLaterOnesCountOnFromIt() {
        var third = next(next(attempt));
        restore(backup());
        var withCopy = connect("worker2", copy(third, Phase.RUNNING));
        var former = connect("worker1", copy(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(1));

        assertThat(clusterOf("train")).isEqualTo("worker2");
        assertThat(former.removals()).extracting(Message.Remove::attempt).containsExactly(attempt);

        withCopy.say(report(third, Phase.GONE));

        assertThat(HubWorkload.parse(workload()).attempt()).isEqualTo(next(third));
    }

    @Test
    void aCopyOfAnotherSpecIsNotAdopted() {
        restore(whileQueued);
        editJob("spec: {parallelism: 2}");
        editQueue("spec: {stopPolicy: None}");
        connect("worker2");
        var withCopy = connect("worker1", copy(attempt, Phase.RUNNING));

        assertThat(whyWaits("train").message()).contains("cannot be proved", "fairlead discard worker1 ml/train");
        assertThat(withCopy.removals()).isEmpty();
    }

    @Test
    void aCopyThatDoesNotSayWhatItWasChargedIsAdoptedWithTheChargeOfItsJob() {
        var admission = workload().at("/status/admission");
        restore(backup());
        var other = connect("worker2");
        var withCopy = connect("worker1", report(attempt, Phase.RUNNING));

        assertThat(workload().at("/status/admission")).isEqualTo(admission);
        withCopy.say(report(attempt, Phase.ENDED));
        pass(Duration.ofSeconds(1));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(other.assigned()).isEmpty();
    }

    @Test
    void aCopyHoldsItsQuotaAlsoWhileItsJobIsMissing() {
        restoreWithoutJobs(backup());
        setQuota(8);
        connect("worker2");
        var withCopy = connect("worker1", copy(attempt, Phase.RUNNING));
        submit(gang("other", 1, 1));

        assertThat(whyWaits("other").reason()).isEqualTo("WaitingForQuota");

        withCopy.say(copy(attempt, Phase.ENDED));
        pass(Duration.ofSeconds(2));

        assertThat(clusterOf("other")).isNotEmpty();
    }

    @Test
    void aSecondRestoreAdoptsTheCopyAgain() {
        restore(backup());
        connect("worker1", copy(attempt, Phase.RUNNING));
        var objects = backup();
        replaceHub("hub-3", Optional.empty());
        storeAll(objects.stream().map(RestoreTest::bare).toList());

        var withCopy = connect("worker1", copy(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(1));

        assertThat(HubWorkload.parse(workload()).attempt()).isEqualTo(attempt);
        assertThat(withCopy.removals()).extracting(Message.Remove::attempt).doesNotContain(attempt);
    }

    @Test
    void aDeactivatedJobStaysDeactivated() {
        editWorkload("spec: {active: false}");
        first.say(report(attempt, Phase.GONE));
        restore(backup());
        connect("worker1");
        connect("worker2");

        assertThat(whyWaits("train").reason()).isEqualTo("Deactivated");

        editWorkload("spec: {active: true}");

        assertThat(clusterOf("train")).isNotEmpty();
    }

    @Test
    void aWorkloadThatIsDeletedByForceIsReplacedByOneThatAdoptsTheCopy() {
        delete(HubTypes.WORKLOAD, ObjectKey.of(workload()));

        assertThat(HubWorkload.parse(workload()).attempt()).isEqualTo(attempt);
        assertThat(clusterOf("train")).isEqualTo("worker1");
        assertThat(first.assigned()).containsExactly(attempt);
        assertThat(first.removals()).isEmpty();
    }

    @Test
    void aJobWhoseWorkloadIsDeletedByForceWaitsForItsWorkerToReport() {
        restartManager();
        connect("worker2");
        delete(HubTypes.WORKLOAD, ObjectKey.of(workload()));

        assertThat(whyWaits("train").message()).contains("was started on cluster worker1");

        connect("worker1");
        pass(Duration.ofSeconds(3));

        assertThat(clusterOf("train")).isNotEmpty();
    }

    @Test
    void aJobThatIsCreatedAgainOnTheSameHubDoesNotTakeTheEarlierJobsResult() {
        var objects = backup();
        replaceHub("hub-1", Optional.empty());
        storeAll(objects.stream().map(RestoreTest::bare).toList());

        connect("worker1", copy(attempt, Phase.ENDED));

        assertThat(workloadConditions().isTrue("Finished")).isFalse();
        assertThat(HubWorkload.parse(workload()).attempt().workloadUid()).isNotEqualTo(attempt.workloadUid());
    }

    @Test
    void aFinishedCopyThatCannotBeProvedToBeItsOwnHoldsTheJob() {
        restore(whileQueued);
        editQueue("spec: {stopPolicy: None}");
        connect("worker2");
        connect("worker1", report(attempt, Phase.ENDED));

        assertThat(whyWaits("train").message()).contains("cannot be proved");
    }

    @Test
    void aWorkerWithUnknownCopiesIsAwaitedByEachNewManagerUntilItHasReportedOnce() {
        restoreWithoutJobs(whileQueued);
        editQueue("spec: {stopPolicy: None}");
        connect("worker2");
        var withCopy = connect("worker1", copy(attempt, Phase.ENDED));
        pass(Duration.ofSeconds(5));
        withCopy.hangUp();
        submit(gang("other", 1, 0));
        assertThat(clusterOf("other")).isEqualTo("worker2");

        restartManager();
        connect("worker2");
        submit(gang("train", 1, 8));
        assertThat(whyWaits("train").reason()).isEqualTo("HubRestored");

        connect("worker1", copy(attempt, Phase.ENDED));
        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
    }

    @Test
    void anUnknownCopyKeepsItsClusterQueueFromBeingDeleted() {
        restoreWithoutJobs(backup());
        connect("worker1", copy(attempt, Phase.RUNNING));

        editQueue("metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}");
        pass(Duration.ofSeconds(5));
        restartManager();
        pass(Duration.ofSeconds(5));
        connect("worker2");
        connect("worker1", copy(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));

        var queue = Meta.of(get(HubTypes.CLUSTER_QUEUE, ObjectKey.cluster("fleet")));
        assertThat(queue.finalizers()).contains(Names.FINALIZER);
    }

    @Test
    void afterASnapshotOfEtcdAJobWhoseCopyHasGoneIsHeldUntilAPersonSaysToRunIt() {
        restoreSnapshot();
        var other = connect("worker2");
        connect("worker1").say(report(attempt, Phase.GONE));

        assertThat(whyWaits("train").message()).contains("it may have ended", "spec.active");
        assertThat(other.assigned()).isEmpty();

        editWorkload("spec: {active: true}");
        assertThat(clusterOf("train")).isNotEmpty();
    }

    @Test
    void afterASnapshotOfEtcdALaterAttemptOnAWorkerThatReportsLateIsAdopted() {
        restoreSnapshot();
        var former = connect("worker1");
        pass(Duration.ofMinutes(1));
        var withCopy = connect("worker2", copy(next(attempt), Phase.RUNNING));
        former.say(report(attempt, Phase.GONE));
        pass(Duration.ofSeconds(2));

        assertThat(clusterOf("train")).isEqualTo("worker2");
        assertThat(withCopy.removals()).isEmpty();
        assertThat(former.assigned()).isEmpty();
    }

    @Test
    void aWorkerThatLeavesWithOnlyFinishedUnknownCopiesHoldsNobodyUp() {
        restoreWithoutJobs(backup());
        connect("worker2");
        connect("worker1", copy(attempt, Phase.ENDED));
        pass(Duration.ofSeconds(5));

        unregister("worker1");
        pass(Duration.ofSeconds(5));
        restartManager();
        connect("worker2");
        submit(gang("other", 1, 1));

        assertThat(clusterOf("other")).isEqualTo("worker2");
    }

    private void restoreSnapshot() {
        restartManager();
        edit(HubIdentity.TYPE, new ObjectKey("fairlead-system", HubIdentity.NAME), "data: {snapshot: monday}");
    }

    private AttemptReport copy(Attempt which, Phase phase) {
        return report(which, phase).withProvenance(provenance);
    }

    private void restore(List<Change.Stored> backup) {
        replaceHub("hub-2", Optional.empty());
        storeAll(backup.stream().map(RestoreTest::bare).toList());
    }

    private void restoreWithoutJobs(List<Change.Stored> backup) {
        Predicate<Change.Stored> isJob = stored -> stored.type().kind().equals("Job");
        restore(backup.stream().filter(isJob.negate()).toList());
    }

    private static Change.Stored bare(Change.Stored stored) {
        ObjectNode object = Json.object().setAll(stored.object().deepCopy());
        object.remove("status");
        object.withObjectProperty("metadata").remove(List.of("uid", "ownerReferences", "creationTimestamp"));
        return new Change.Stored(stored.type(), object);
    }
}
